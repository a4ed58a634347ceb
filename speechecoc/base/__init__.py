"""Small helpers that know nothing of speech, and import nothing else of the package."""
