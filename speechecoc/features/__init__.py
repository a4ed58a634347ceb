"""From audio to rows of features."""
