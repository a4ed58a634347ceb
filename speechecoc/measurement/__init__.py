"""Formants, F0 and intensity of a corpus's vowels, as a table and a report."""
