"""Praat TextGrids, with the tier names of MFA, FAVE and MAUS."""

import re
from pathlib import Path
from typing import ClassVar

import speechecoc as se

from .origins import origin_of
from .praat import read_all_tiers
from .tiers import TieredReader


class TextGrids(TieredReader):
    """Praat TextGrids and their audio: a folder, or one file."""

    suffixes: ClassVar[tuple[str, ...]] = (".textgrid",)

    @classmethod
    def recognises(cls, path: Path) -> bool:
        if se.reading.first_files(path, cls.suffixes, 1):
            return True
        return path.is_file() and bool(
            re.match(r'[^\n]*"ooTextFile.*\s.*"TextGrid"', se.reading.peek(path, 256))
        )

    def parse(self, file: Path, corpus: se.Corpus) -> list[se.reading.Annotation]:
        tiers, points = read_all_tiers(file)
        audio, fields = origin_of(file)
        audio = audio if self.audio is None else None
        return [se.reading.Annotation(file, tiers, audio=audio, points=points, fields=fields)]
