"""The memory that `phone-frames-pretrained` needs for ten hours. It takes 15 GB of disk."""

import tempfile
from pathlib import Path

from .commands import command
from .pretrained import RECIPE
from .scale import HOURS, write_corpora
from .timing import print_table


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_corpora(Path(scratch))
        corpus, out = Path(scratch, f"long-{HOURS}.csv"), Path(scratch, "run")
        seconds, peak = command("run", RECIPE, "--data", corpus, "--out", out, "--jobs", 2)
    print_table(["hours", "seconds", "peak memory, GB"], [[HOURS, seconds, peak]])
