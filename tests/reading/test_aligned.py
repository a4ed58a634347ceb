import re
from pathlib import Path

import numpy as np
import soundfile

import speechecoc as se
from speechecoc.corpus.opening import open_corpus

PAGE = (Path(__file__).parents[2] / "docs/readers.md").read_text(encoding="utf-8")


def test_the_manual_s_reader_gets_audio_speakers_text_and_files(tmp_path):
    names = {}
    exec(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    for who in ("anna", "ben"):
        (tmp_path / who).mkdir()
        soundfile.write(tmp_path / who / "a.wav", np.zeros(8000), 8000)
        (tmp_path / who / "a.txt").write_text("die", "utf-8")
        (tmp_path / who / "a.par").write_text(
            "LHD: Partitur 1.3\nSAM: 8000\nLBD:\nMAU:\t0\t1999\t0\td\nMAU:\t2000\t5999\t0\ti:\n"
        )
    corpus = open_corpus(tmp_path, names["Partitur"]())
    assert [(s.start, s.end, s.label, s.speaker) for s in corpus.segments[2:]] == [
        (0, 0.25, "d", "ben"),
        (0.25, 1, "i:", "ben"),
    ]
    assert [utterance.text for utterance in corpus.utterances] == ["die", "die"]
    assert sorted(file.name for file in corpus.files) == ["a.par", "a.par", "a.txt", "a.txt"]


def test_every_name_of_the_toolkit_is_in_the_manual():
    assert [name for name in se.reading.__all__ if f"`{name}" not in PAGE] == []
