"""Where the program keeps its own files."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("SPEECHECOC_CACHE") or platformdirs.user_cache_dir("speechecoc"))
