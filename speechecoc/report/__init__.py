"""Reports: one self-contained page, and its figures."""
