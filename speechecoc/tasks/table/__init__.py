"""A class for each row of ready-made features."""
