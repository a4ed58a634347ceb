"""Whole recordings, labelled by the names of their files or folders."""

import re
from pathlib import Path
from typing import ClassVar

import speechecoc as se

# Names that leave no doubt which part is the label: those of the Free Spoken Digit Dataset and
# AudioMNIST, and those of Speech Commands.
KNOWN = {
    "{label}_{speaker}_{take}": re.compile(r"\d_[^\W_]+_\d+"),
    "{label}/{speaker}_nohash_{take}": re.compile(r"[0-9a-f]{8}_nohash_\d+"),
}
_LABEL_SUFFIXES = (".textgrid", ".lab", ".phn", ".ctm", ".mlf", ".scp")


class Names(se.Reader):
    """Audio files whose path gives the label and, optionally, the speaker."""

    last_resort: ClassVar[bool] = True

    pattern: str | None = None
    """The end of each path, as in "{label}_{speaker}_{take}" or "{speaker}/{label}/*"."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return path.is_dir() and known_pattern(path) is not None

    def read(self, path: Path) -> se.Corpus:
        files = se.reading.find_files(path, se.reading.AUDIO_SUFFIXES)
        if not files:
            raise se.InputError(f"{path}: no audio files")
        pattern = self.pattern or known_pattern(path)
        if pattern is None or not re.search(r"\{label[:}]", pattern):
            example = se.reading.shown(files[0], se.reading.root_of(path))
            raise se.InputError(
                f"{path}: the option 'pattern' must say where the label is in a name such as "
                f"'{example}', as in \"{{label}}_{{speaker}}_*\""
            )
        corpus = se.Corpus([])
        if self.pattern is None:
            corpus.notes.append(f"File names are read as {pattern}.")
        root = se.reading.root_of(path)
        names = [se.reading.shown(file, root) for file in files]
        # One file's own folders may hold fields too.
        matched = names if path.is_dir() else [path.absolute().as_posix()]
        for file, name, fields in zip(
            files, names, se.reading.path_fields(matched, pattern), strict=True
        ):
            if fields is None:
                corpus.skipped.append(se.Skipped(name, f"the name does not match '{pattern}'"))
                continue
            corpus.segments.append(
                se.Segment(
                    se.Recording(file, name),
                    label=fields.pop("label"),
                    speaker=fields.pop("speaker", None),
                    fold=fields.pop("fold", None),
                    split=se.reading.split_named(fields.pop("split", ""), str(file)),
                    extra=fields or None,
                )
            )
        return corpus


def known_pattern(folder: Path) -> str | None:
    """The published pattern that nearly all the audio follows, if there are no label files."""
    names = [file.name.lower() for file in se.reading.first_files(folder, ("",), None)]
    if any(name.endswith(_LABEL_SUFFIXES) for name in names):
        return None
    audio = [name for name in names if name.endswith(se.reading.AUDIO_SUFFIXES)]
    stems = [Path(name).stem for name in audio[:: max(1, len(audio) // 200)]]
    for pattern, form in KNOWN.items():
        if sum(bool(form.fullmatch(stem)) for stem in stems) > 0.9 * len(stems):
            return pattern
    return None
