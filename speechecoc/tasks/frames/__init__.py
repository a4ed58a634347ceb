"""A class every hop."""
