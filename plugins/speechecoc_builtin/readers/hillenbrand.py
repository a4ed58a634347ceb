"""The vowels of Hillenbrand, Getty, Clark and Wheeler (1995), as they published them."""

import re
from pathlib import Path

import speechecoc as se

from .lines import is_time, malformed, numbered_lines, to_time

TIMES = "timedata.dat"
GROUPS = {"m": "man", "w": "woman", "b": "boy", "g": "girl"}
_TOKEN = re.compile(r"([mwbg]\d\d)([a-z]{2})(?!\S)", re.IGNORECASE)


class Hillenbrand(se.Reader):
    """Hillenbrand's men/, women/ and kids/ folders, beside timedata.dat."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return bool(se.reading.first_files(path, (TIMES,), 1))

    def read(self, path: Path) -> se.Corpus:
        tables = se.reading.find_files(path, (TIMES,))
        if len(tables) != 1:
            raise se.InputError(f"{path}: expected one {TIMES}, found {len(tables)}")
        table = tables[0]
        root = path if path.is_dir() else table.parent
        audio = {
            se.reading.stem_key(file): file
            for file in se.reading.find_files(root, se.reading.AUDIO_SUFFIXES)
        }
        corpus, intervals, listed = se.Corpus([]), [], set()
        for number, line in numbered_lines(se.reading.read_text(table)):
            token = _TOKEN.match(line.lower())
            if token is None:
                continue  # Prose stands above the rows.
            times_ms = line.split()[1:3]
            if len(times_ms) < 2 or not all(map(is_time, times_ms)):
                raise malformed(table, number, line, "file start end")
            start, end = (to_time(time) / 1000 for time in times_ms)
            name, speaker, vowel = token[0], token[1], token[2]
            listed.add(name)
            if end == 0:
                corpus.skipped.append(se.Skipped(name, f"{TIMES} gives no times"))
                continue
            intervals.append(se.Interval(start, end, vowel))
            if name not in audio:
                corpus.skipped.append(se.Skipped(name, "no audio of the same name"))
                continue
            recording = se.Recording(audio[name], se.reading.shown(audio[name], root))
            extra = {"group": GROUPS[speaker[0]]}
            corpus.segments.append(se.Segment(recording, start, end, vowel, speaker, extra=extra))
        if not listed:
            raise se.InputError(f"{table}: no rows such as 'm01ae 177.3 500.4'")
        corpus.skipped += [
            se.Skipped(se.reading.shown(file, root), f"not in {TIMES}")
            for name, file in audio.items()
            if name not in listed
        ]
        if table == path:
            corpus.tiers = [se.Tier("vowels", intervals)]
        return corpus
