"""Folders of audio with a metadata file, as Hugging Face's datasets lays them out."""

from pathlib import Path
from typing import ClassVar

import speechecoc as se

from .manifest import Manifest
from .parts import joined, label_single_words, set_splits

METADATA = ("metadata.csv", "metadata.tsv", "metadata.jsonl")


class AudioFolder(Manifest):
    """A folder, or train and test folders, of audio that a metadata.csv or .jsonl describes."""

    more_names: ClassVar[dict[str, tuple[str, ...]]] = Manifest.more_names | {
        "audio": ("audio_file_name",),
        "label": (
            *("labels", "label_name", "class_name", "class_label", "category", "target"),
            *("keyword", "command", "word", "digit"),
        ),
    }

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return path.is_dir() and any(map(_names_audio, _tables(path)))

    def read(self, path: Path) -> se.Corpus:
        tables = [table for table in _tables(path) if _names_audio(table)] or _tables(path)
        if not tables:
            raise se.InputError(f"{path}: no {' or '.join(METADATA)}")
        root, parts = se.reading.root_of(path), {}
        for table in tables:
            folder = se.reading.shown(table, root).rpartition("/")[0]
            if folder in parts:
                raise se.InputError(
                    f"{table}: a second metadata file; give the path of one of them"
                )
            parts[folder] = self.read_table(table, root, folder)
        corpus = joined(path, parts)
        # One table for all may still name files in train/ and test/.
        recordings = list(dict.fromkeys(segment.recording for segment in corpus.segments))
        fields = se.reading.path_fields([recording.name for recording in recordings])
        splits = {
            each: (said or {}).get("split") for each, said in zip(recordings, fields, strict=True)
        }
        set_splits(corpus, splits)
        listed = {recording.path for recording in recordings}
        audio = se.reading.find_files(path, se.reading.AUDIO_SUFFIXES) if path.is_dir() else []
        corpus.skipped += [
            se.Skipped(se.reading.shown(file, root), "not in the metadata")
            for file in audio
            if file not in listed
        ]
        return label_single_words(corpus)


def _tables(path: Path) -> list[Path]:
    """They lie at the top, in train/ or in data/train/."""
    if not path.is_dir():
        return [path]
    found = (file for depth in ("", "*/", "*/*/") for file in path.glob(f"{depth}[Mm]etadata.*"))
    return sorted(file for file in found if file.name.lower() in METADATA)


def _names_audio(table: Path) -> bool:
    """Also if it is not text at all, so that reading it names the damage."""
    start = se.reading.peek(table).lower()
    return not start or "file_name" in start or Manifest.recognises(table)
