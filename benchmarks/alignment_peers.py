"""The Montreal Forced Aligner and pocketsphinx on a ``Truth``."""

import os
import re
import subprocess
from pathlib import Path

import soundfile

import speechecoc as se
from speechecoc_builtin.lexicons.dictionary import read_dictionary

from .alignment_truth import Onsets, Truth, onsets_in


def mfa(truth: Truth, work: Path) -> dict[str, Onsets]:
    """``mfa train`` with its defaults, on one core."""
    entries = read_dictionary(truth.lexicon)
    lines = [f"{word}\t{' '.join(phones)}\n" for word in entries for phones in entries[word]]
    work.mkdir()
    (work / "words.dict").write_text("".join(lines), encoding="utf-8")
    command = ["mfa", "train", truth.folder, work / "words.dict", work / "model.zip"]
    command += ["--output_directory", work / "out", "--num_jobs", "1", "--quiet"]
    subprocess.run(command, env=os.environ | {"MFA_ROOT_DIR": str(work)}, check=True)
    return onsets_in(work / "out", truth.folder)


def pocketsphinx(truth: Truth) -> dict[str, Onsets]:
    """With its own model and dictionary. A sentence with a word that it lacks is left out."""
    from pocketsphinx import Decoder

    decoder, found = Decoder(lm=None, bestpath=False, loglevel="FATAL"), {}
    for name, text in truth.texts.items():
        try:
            decoder.set_align_text(" ".join(re.findall("[a-z']+", text.lower())))
            _decode(decoder, truth.folder / f"{name}.wav")
            decoder.set_alignment()
            _decode(decoder, truth.folder / f"{name}.wav")
        except RuntimeError:
            continue
        phones = decoder.get_alignment().phones()
        found[name] = [(p.start / 100, p.name) for p in phones if _is_phone(p.name)]
    return found


def pocketsphinx_loop(truth: Truth) -> dict[str, list[str]]:
    """Its phone recognizer, with its phone language model."""
    from pocketsphinx import Decoder, get_model_path

    model, found = get_model_path("en-us/en-us-phone.lm.bin"), {}
    decoder = Decoder(lm=None, allphone=model, lw=2.0, beam=1e-20, pbeam=1e-20, loglevel="FATAL")
    for name in truth.texts:
        _decode(decoder, truth.folder / f"{name}.wav")
        found[name] = [each.word for each in decoder.seg() if _is_phone(each.word)]
    return found


def _decode(decoder, audio: Path) -> None:
    decoder.start_utt()
    decoder.process_raw(soundfile.read(audio, dtype="int16")[0].tobytes(), full_utt=True)
    decoder.end_utt()


def _is_phone(label: str) -> bool:
    return not se.toolkit.is_silence(label) and not label.startswith("+")
