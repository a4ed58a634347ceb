"""The names of the plugins that stand in where the user names none."""

RECIPE = {"learner": "svm", "code": "all_pairs", "decoder": "hinge"}
KNOWN_SEGMENTS = {"name": "svm", "C": 3}
KNOWN_FRAMES = {"name": "network", "hidden": [32], "epochs": 5}
"""The learners that tell a model's classes from everything else."""
POOLING = "parts"
SPEED_AUGMENTER = "speed"
"""What ``augment.speeds`` is short for."""
TABLE_READER = "table"
TRANSCRIPT_READER = "transcripts"
FILE_LEXICON = "dictionary"
LEXICON = "letters"
MODEL_LEXICONS = {"english": "cmudict"}
"""The shipped models, and the lexicon of each."""
FLAT_START_RECIPE, ALIGNING_RECIPE = "align", "align-pretrained"
BOUNDARY_SPECTRUM = {"name": "log_mel", "window_seconds": 0.015, "bands": 16, "scale": "htk"}
"""In dB. Where it changes quickly, ``align`` expects a boundary."""
