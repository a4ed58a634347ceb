"""Predictions as Praat TextGrids, in the long text form."""

from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

import speechecoc as se


class TextGrid(se.Writer):
    """A TextGrid for each recording. Several fill a folder that is named after the output."""

    def paths(self, out: Path, predictions: se.Predictions) -> list[Path]:
        if len(predictions.recordings) == 1:
            return [out]
        folder = out.with_suffix("")
        return [folder / f"{name}.TextGrid" for name in predictions.recordings.values()]

    def write(self, predictions: se.Predictions, out: Path, files: Mapping[Path, Path]) -> None:
        paths = dict(zip(predictions.recordings, self.paths(out, predictions), strict=True))
        for recording, own in groupby(predictions.utterances(), lambda each: each.recording):
            segments = (segment for utterance in own for segment in utterance.segments)
            intervals = [se.Interval(s.start, s.start + s.seconds, s.label or "") for s in segments]
            seconds = se.audio_info(recording.path).seconds
            text = se.textgrid_text([se.Tier("phones", intervals)], seconds)
            files[paths[recording]].write_text(text, encoding="utf-8", newline="\n")
