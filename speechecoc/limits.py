"""Sizes past which input is refused at once. Each is set above what real work needs."""

MAX_CLASSES = 2_000
MAX_COLUMNS = 50_000
MAX_LABEL_FILE_BYTES = 2**28
MAX_TABLE_BYTES = 2**30
MAX_RECORDING_HOURS = 24
MAX_NOMINAL_VALUES = 1_000
