"""Applying a stored model to new input."""
