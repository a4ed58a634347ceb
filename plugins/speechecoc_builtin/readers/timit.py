"""TIMIT, and corpora laid out like it."""

import re
from pathlib import Path
from typing import ClassVar, Literal

import speechecoc as se

from .lines import first_line, numbered_lines, timed_fields

RATE_HZ = 16_000
# Labels that end this close to the end of the audio were made for it.
CLOSE_SECONDS = 0.03
_CORE = """
    fdhc0 felc0 fjlm0 fmgd0 fmld0 fnlp0 fpas0 fpkt0 mbpm0 mcmj0 mdab0 mgrt0
    mjdh0 mjln0 mjmp0 mklt0 mlll0 mlnt0 mnjm0 mpam0 mtas1 mtls0 mwbt0 mwew0
"""
_DEVELOPMENT = """
    fadg0 faks0 fcal1 fcmh0 fdac1 fdms0 fdrw0 fedw0 fgjd0 fjem0 fjmg0 fjsj0 fkms0
    fmah0 fmml0 fnmr0 frew0 fsem0 majc0 mbdg0 mbns0 mbwm0 mcsh0 mdlf0 mdls0 mdvc0
    mers0 mgjf0 mglb0 mgwt0 mjar0 mjfc0 mjsw0 mmdb1 mmdm2 mmjr0 mmwh0 mpdf0 mrcs0
    mreb0 mrjm4 mrjr0 mroa0 mrtk0 mrws1 mtaa0 mtdt0 mteb0 mthc0 mwjg0
"""
TEST_SPEAKERS = {"core": frozenset(_CORE.split()), "dev": frozenset(_DEVELOPMENT.split())}


class Timit(se.reading.AlignedReader):
    """TIMIT's TRAIN and TEST folders of .PHN, .WRD and .WAV files, in either letter case."""

    suffixes: ClassVar[tuple[str, ...]] = (".phn",)

    test_set: Literal["complete", "core", "dev"] = "complete"
    """All of TEST, its 24 core speakers, or the usual 50 for development."""
    sa_sentences: bool = False
    """Whether to keep SA1 and SA2, which everyone reads and which therefore flatter scores."""

    @classmethod
    def recognises(cls, path: Path) -> bool:
        words = [] if path.is_dir() else se.reading.first_files(path, (".wrd",))
        return super().recognises(path) or any(cls.fits(se.reading.peek(file)) for file in words)

    @classmethod
    def fits(cls, start: str) -> bool:
        return bool(re.match(r"\d+\s+\d+\s+\S", first_line(start)))

    def label_files(self, path: Path, corpus: se.Corpus) -> list[Path]:
        files = super().label_files(path, corpus)
        if not path.is_dir():
            return files
        kept = [
            file for file in files if self.sa_sentences or file.stem.lower() not in ("sa1", "sa2")
        ]
        if len(kept) < len(files):
            corpus.notes.append(
                f"{len(files) - len(kept):,} SA sentences are left out (option sa_sentences)."
            )
        if self.test_set == "complete":
            return kept
        tests = {file for file in kept if "test" in se.reading.shown(file, path).lower().split("/")}
        wanted = {f for f in tests if f.parent.name.lower() in TEST_SPEAKERS[self.test_set]}
        if not wanted:
            raise se.InputError(
                f"{path}: no speaker of TIMIT's {self.test_set} test set is in TEST"
            )
        corpus.notes.append(
            f"{len(tests - wanted):,} TEST sentences outside the {self.test_set} set are left out."
        )
        return [file for file in kept if file in wanted or file not in tests]

    def parse(self, file: Path, corpus: se.Corpus) -> list[se.reading.Annotation]:
        phones, words = _samples(file), _sibling(file, ".wrd")
        voice = se.reading.Voice(phones, _samples(words) if words else [])
        return [
            se.reading.Annotation(file, [se.Tier("phones", _seconds(phones, RATE_HZ))], [voice])
        ]

    def voices(
        self, annotation: se.reading.Annotation, audio: Path, corpus: se.Corpus
    ) -> list[se.reading.Voice]:
        """Until here the voice counts samples, whose rate depends on the audio."""
        (voice,) = annotation.voices or []
        is_words = annotation.path.suffix.lower() == ".wrd"
        phones = _sibling(annotation.path, ".phn") if is_words else None
        rate = _rate(_samples(phones) if phones else voice.intervals, audio)
        labels = _seconds(voice.intervals, rate)
        annotation.tiers = [se.Tier("phones", labels)]
        return [se.reading.Voice(labels, _seconds(voice.words, rate))]


def _sibling(file: Path, suffix: str) -> Path | None:
    spellings = (file.with_suffix(suffix), file.with_suffix(suffix.upper()))
    return next((other for other in spellings if other.is_file()), None)


def _samples(file: Path) -> list[se.Interval]:
    rows = (
        se.Interval(*timed_fields(file, *line))
        for line in numbered_lines(se.reading.read_text(file))
    )
    return [row for row in rows if row.label]


def _seconds(samples: list[se.Interval], rate: int) -> list[se.Interval]:
    return [se.Interval(start / rate, end / rate, label) for start, end, label in samples]


def _rate(samples: list[se.Interval], audio: Path) -> int:
    """The audio's own, unless this is a resampled copy of TIMIT that kept its 16 kHz labels."""
    info = se.audio_info(audio)
    if not samples:
        return info.rate
    last = max(samples, key=lambda interval: interval.end)
    own, timit = (last.end / rate - info.seconds for rate in (info.rate, RATE_HZ))
    fits_only_timit = timit <= CLOSE_SECONDS < own
    # A final pause runs to the end of the audio, while other labels may stop anywhere.
    marks_the_end = se.toolkit.is_silence(last.label) or abs(timit) <= CLOSE_SECONDS
    return RATE_HZ if fits_only_timit or (marks_the_end and abs(timit) < abs(own)) else info.rate
