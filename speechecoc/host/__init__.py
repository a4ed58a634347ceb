"""The plugin host: what a plugin is, how it registers, and how it is found."""
