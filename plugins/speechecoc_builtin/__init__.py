"""The built-in plugins. They use the same entry point and public names as any other."""
