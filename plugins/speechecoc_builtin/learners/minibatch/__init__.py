"""Learners for a million rows, which read them a minibatch at a time."""
