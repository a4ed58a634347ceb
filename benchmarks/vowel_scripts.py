"""Vowel and word classifiers as one would script them on Parselmouth, librosa and scikit-learn.

``python -m benchmarks.vowel_scripts MANIFEST JOBS [probabilities]`` prints a cross-validated error.
"""

import csv
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from joblib import Parallel, delayed
from numpy.typing import NDArray

Array = NDArray[Any]
Token = tuple[Path, float, float]
MARGIN_SECONDS = 0.04


def vowel_features(audio: Array, rate: int, start: float, end: float) -> Array:
    """Log duration and F0; F1-F3 at 20, 50 and 80%; 13 MFCC over 30, 40 and 30% of the vowel."""
    import parselmouth

    first = max(round((start - MARGIN_SECONDS) * rate), 0)
    piece = audio[first : round((end + MARGIN_SECONDS) * rate)]
    start, end = start - first / rate, end - first / rate
    sound = parselmouth.Sound(np.pad(piece, (0, max(rate // 15 - len(piece), 0))), rate)
    f0 = sound.to_pitch(0.01, 65, 600).selected_array["frequency"]
    tracks = sound.to_formant_burg(0.01, maximum_formant=5500)
    formants = [
        tracks.get_value_at_time(number, start + share * (end - start))
        for number in (1, 2, 3)
        for share in (0.2, 0.5, 0.8)
    ]
    mfcc = _mfcc(piece, rate)
    at = np.linspace(start, end, 21)[1::2] * 100
    points = np.array([np.interp(at, np.arange(len(track)), track) for track in mfcc])
    parts = [part.mean(axis=1) for part in np.split(points, [3, 7], axis=1)]
    pitch = np.median(f0[f0 > 0]) if f0.any() else np.nan
    return np.concatenate([np.log([end - start, pitch, *formants]), *parts])


FORMANT_COLUMNS = np.arange(11)
MFCC_COLUMNS = np.r_[:2, 11:50]


def word_features(audio: Array, rate: int, start: float, end: float) -> Array:
    """Log duration and six cosine terms of each of 13 MFCC, after trimming the silence."""
    import librosa

    size = rate // 40
    word = audio[round(start * rate) : round(end * rate)]
    word, _ = librosa.effects.trim(word, top_db=30, frame_length=size, hop_length=size // 2)
    mfcc = _mfcc(np.pad(word, size), rate)
    centres = (np.arange(mfcc.shape[1]) + 0.5) / mfcc.shape[1]
    terms = mfcc @ np.cos(np.pi * np.outer(centres, np.arange(6))) / len(centres)
    return np.append(terms.ravel()[1:], np.log(len(word) / rate))  # The first term is the gain.


def _mfcc(audio: Array, rate: int) -> Array:
    import librosa

    return librosa.feature.mfcc(
        y=audio, sr=rate, n_mfcc=13, n_fft=rate // 40, hop_length=rate // 100, n_mels=40
    )


def extract(features: Callable[..., Array], tokens: Sequence[Token], jobs: int) -> Array:
    """A row for each token. Each file is read once."""
    by_file = defaultdict(list)
    for index, (path, start, end) in enumerate(tokens):
        by_file[path].append((index, start, end))
    files = Parallel(jobs)(delayed(_file)(features, *item) for item in by_file.items())
    rows = dict(pair for file in files for pair in file)
    return np.array([rows[index] for index in range(len(tokens))])


def _file(features: Callable[..., Array], path: Path, spans: list[Any]) -> list[tuple[int, Array]]:
    audio, rate = soundfile.read(path, dtype="float32")
    return [(index, features(audio, rate, start, end)) for index, start, end in spans]


def classifier(C: float = 10, probabilities: bool = False) -> Any:
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    svc = CalibratedClassifierCV(SVC(C=C), ensemble=False) if probabilities else SVC(C=C)
    return make_pipeline(SimpleImputer(), StandardScaler(), svc)


def cross_validate(model: Any, x: Array, labels: Array, folds: Array, jobs: int = 1) -> Array:
    """Each row's label as predicted from the other folds."""
    from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

    return cross_val_predict(model, x, labels, groups=folds, cv=LeaveOneGroupOut(), n_jobs=jobs)


def z_scores(x: Array, speakers: Array) -> Array:
    """Lobanov's normalisation of every feature."""
    normal = np.empty_like(x)
    for speaker in np.unique(speakers):
        own = x[speakers == speaker]
        normal[speakers == speaker] = (own - np.nanmean(own, 0)) / (np.nanstd(own, 0) + 1e-9)
    return normal


def _experiment(manifest: Path, jobs: int, probabilities: bool) -> float:
    with manifest.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    tokens = [(manifest.parent / r["audio"], float(r["start"]), float(r["end"])) for r in rows]
    labels, folds = (np.array([row[key] for row in rows]) for key in ("label", "fold"))
    x = extract(vowel_features, tokens, jobs)
    predicted = cross_validate(classifier(probabilities=probabilities), x, labels, folds, jobs)
    return float(np.mean(predicted != labels))


if __name__ == "__main__":
    print(_experiment(Path(sys.argv[1]), int(sys.argv[2]), "probabilities" in sys.argv[3:]))
