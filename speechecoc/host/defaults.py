"""The names of the plugins that stand in where the user names none."""

RECIPE = {"learner": "svm", "code": "all_pairs", "decoder": "hinge"}
POOLING = "parts"
SPEED_AUGMENTER = "speed"
"""What ``augment.speeds`` is short for."""
TABLE_READER = "table"
