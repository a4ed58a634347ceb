"""Corpora: the records that readers yield, their audio, and the choice of labels."""
