"""A class for each labelled stretch of audio."""
