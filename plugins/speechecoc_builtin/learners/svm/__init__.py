"""The exact support vector machine."""
