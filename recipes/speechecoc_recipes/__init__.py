"""The shipped recipes: commented TOML files, found by name."""
