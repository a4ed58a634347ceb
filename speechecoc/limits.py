"""Sizes past which input is refused at once. Each is set above what real work needs."""

MAX_CLASSES = 2_000
MAX_COLUMNS = 50_000
