"""Recipes: TOML files that name a plugin for each stage."""
