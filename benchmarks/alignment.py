"""``align`` beside MFA and pocketsphinx: boundaries, flags, a phone loop, and an hour at once.

MFA's rows need ``mfa`` on the path. Each command runs on one core, with an empty cache.
"""

import csv
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from rapidfuzz.distance import Levenshtein

import speechecoc as se
from speechecoc.corpus.opening import open_corpus

from . import alignment_peers as peers
from .alignment_truth import RATE, TEST_SPEAKERS, Onsets, Truth, from_phones, onsets_in, timit
from .timing import data_folder, print_table

Aligner = Callable[[Truth, Path], dict[str, Onsets]]
Row = tuple[object, ...]

HEADER = ("aligner", "speakers", "onsets", "mean error, ms", "within 20 ms, %", "CPU seconds")
WRONG_EVERY = 5
UNTRANSCRIBED = slice(100, 110)
"""These sentences of the hour are left out of its transcript."""


def main() -> None:
    data = data_folder()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        english = timit(data, work / "timit")
        others = [from_phones(data / each, work / each) for each in ("emodb", "voxangeles")]
        for truth in (english, *others):
            print(f"{truth.folder.name}:\n")
            print_table(HEADER, boundaries(truth, aligners(truth is english), work))
        print_table(("phone loop", "phone error, %"), phone_loops(english, work))
        print_table(("model", "wrong ones flagged, %", "right ones, %"), flags(english, work))
        print_table(("an hour", ""), hour(data, english.lexicon, work))


def aligners(is_english: bool) -> dict[str, Aligner]:
    found: dict[str, Aligner] = {"align": ours, "no download": partial(ours, recipe="align")}
    if is_english:
        found["english"] = partial(ours, model="english")
        found["pocketsphinx"] = lambda truth, _: peers.pocketsphinx(truth)
    return found | ({"mfa train": peers.mfa} if shutil.which("mfa") else {})


def ours(truth: Truth, out: Path, **options: str) -> dict[str, Onsets]:
    command(truth.folder, out, truth.lexicon, **options)
    return onsets_in(out, truth.folder)


def command(corpus: Path, out: Path, lexicon: Path, **options: str) -> float:
    """The peak memory in GB."""
    words = ["align", corpus, "--out", out, "--lexicon", lexicon, "--jobs", "1"]
    words += [f"--{key}={value}" for key, value in options.items()]
    setting = {"SPEECHECOC_CACHE": f"{out}-cache", "OMP_NUM_THREADS": "1"}
    process = subprocess.Popen(
        [sys.executable, "-m", "speechecoc", *words], env=os.environ | setting, stdout=sys.stderr
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("align failed")
    return usage.ru_maxrss / 1e6


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def boundaries(truth: Truth, chosen: dict[str, Aligner], work: Path) -> Iterator[Row]:
    test = [name for name in truth.onsets if name.startswith(TEST_SPEAKERS)]
    parts = {"all": list(truth.onsets)}
    if test:
        parts |= {"tuning": [name for name in truth.onsets if name not in test], "test": test}
    for number, (title, aligner) in enumerate(chosen.items()):
        start = cpu_seconds()
        found = aligner(truth, work / f"{truth.folder.name}-{number}")
        spent = cpu_seconds() - start
        for part, names in parts.items():
            errors = truth.errors_ms(found, names)
            yield title, part, len(errors), errors.mean(), 100 * np.mean(errors <= 20), spent


def phone_loops(truth: Truth, work: Path) -> Iterator[Row]:
    se.predict("english", [truth.folder], work / "loop.TextGrid", jobs=1)
    heard = {}
    for name in truth.onsets:
        file = work / "loop" / f"{name.replace('/', '_')}.TextGrid"
        (tier,) = se.make("reader", "textgrid").parse(file, se.Corpus())[0].tiers
        heard[name] = [label for *_, label in tier.intervals if not se.toolkit.is_silence(label)]
    for title, found in (("english", heard), ("pocketsphinx", peers.pocketsphinx_loop(truth))):
        true = {name: [phone for _, phone in own] for name, own in truth.onsets.items()}
        edits = sum(Levenshtein.distance(true[n], [*map(truth.spelling, found[n])]) for n in true)
        yield title, 100 * edits / sum(map(len, true.values()))


def flags(truth: Truth, work: Path) -> Iterator[Row]:
    """A fifth of the transcripts are another sentence's, in training too."""
    folder, names = work / f"{truth.folder.name}-mixed", list(truth.texts)
    shutil.copytree(truth.folder, folder)
    rng = np.random.default_rng(0)
    wrong = rng.permutation(names)[::WRONG_EVERY].tolist()
    for name in wrong:
        text = rng.choice(sorted(set(truth.texts.values()) - {truth.texts[name]}))
        (folder / f"{name}.lab").write_text(text, encoding="utf-8")
    for options in ({"recipe": "align-pretrained"}, {"recipe": "align"}, {"model": "english"}):
        result = se.align(folder, lexicon=truth.lexicon, jobs=1, **options)
        flagged = np.array([bool(each.problems) for each in result.utterances])
        is_wrong = np.array([u.utterance.recording.name[:-4] in wrong for u in result.utterances])
        yield *options.values(), 100 * flagged[is_wrong].mean(), 100 * flagged[~is_wrong].mean()


def hour(data: Path, lexicon: Path, work: Path) -> Iterator[Row]:
    """LibriSpeech's sentences end to end, against the same ones aligned one by one."""
    apart, whole, texts, starts = work / "apart", work / "whole", [], []
    apart.mkdir(), whole.mkdir()
    with soundfile.SoundFile(whole / "hour.wav", "w", RATE, 1) as file:
        for number, utterance in enumerate(open_corpus(data / "librispeech").utterances):
            if file.frames >= 3600 * RATE:
                break
            audio = se.read_audio(utterance.recording, RATE)
            starts.append(file.frames / RATE)
            file.write(audio)
            if number not in range(UNTRANSCRIBED.start, UNTRANSCRIBED.stop):
                soundfile.write(apart / f"{number:04}.wav", audio, RATE)
                (apart / f"{number:04}.lab").write_text(utterance.text, encoding="utf-8")
                texts.append(utterance.text)
    (whole / "hour.lab").write_text("\n".join(texts), encoding="utf-8")
    start = cpu_seconds()
    yield "memory, GB", command(whole, work / "whole-out", lexicon, model="english")
    yield "CPU seconds", cpu_seconds() - start
    yield "untranscribed, s", starts[UNTRANSCRIBED.stop] - starts[UNTRANSCRIBED.start]
    command(apart, work / "apart-out", lexicon, model="english")
    wanted = _words(work / "apart-out", lambda name: starts[int(name[:4])])
    yield "word onsets within 20 ms, %", agreement(wanted, _words(work / "whole-out", lambda _: 0))


def agreement(wanted: Onsets, found: Onsets) -> float:
    """A word that was not found counts as wrong."""
    runs = Levenshtein.opcodes([word for _, word in wanted], [word for _, word in found])
    pairs = [
        (wanted[a][0], found[a - run.src_start + run.dest_start][0])
        for run in runs
        if run.tag == "equal"
        for a in range(run.src_start, run.src_end)
    ]
    return 100 * sum(abs(a - b) <= 0.02 for a, b in pairs) / len(wanted)


def _words(out: Path, offset: Callable[[str], float]) -> Onsets:
    with (out / "words.csv").open(encoding="utf-8-sig", newline="") as file:
        return [(offset(r["audio"]) + float(r["start"]), r["word"]) for r in csv.DictReader(file)]
