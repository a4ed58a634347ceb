"""Upper bounds on the training error. Numbers in brackets are the equations of Klautau, Jevtic
and Orlitsky, "Combined binary classifiers with applications to speech recognition" (2002)."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Bools, CodeMatrix, Floats, Ints
from ..host.examples import Examples
from ..host.protocols import Decoder
from ..xp import NUMPY
from .distortion import DistortionDecoder, HammingDecoder, MarginDecoder
from .matrix import is_all_pairs, is_one_vs_all

# Differences smaller than this share of the values compared are rounding.
ROUNDING = 1e-9


@dataclass(frozen=True)
class Bounds:
    """Rates are fractions, and bounds are not capped at 1. ``None`` means "does not apply"."""

    error: float
    """The actual error rate, which the bounds bound."""
    binary_error: float
    """The share of wrong hard decisions, over the columns that each row takes part in: (3)."""
    rho: float
    """The least Hamming distance between two codewords, a zero counting one half."""
    average_distortion: float | None = None
    least_loss: float | None = None
    """``L*``."""
    d1: float | None = None
    d2: float | None = None
    bound_2: float | None = None
    """Allwein, Schapire and Singer's, for a margin-based distortion."""
    bound_4: float | None = None
    """The same for all pairs with Hamming decoding."""
    bound_5: float | None = None
    """Guruswami and Sahai's, for one-vs-all with Hamming decoding."""
    bound_6: float | None = None
    """For all pairs with Hamming decoding."""
    theorem_1: float | None = None
    """For any distortion with ``d2 > d1``."""


def row_distance(code: CodeMatrix) -> float:
    """``rho``: the least Hamming distance between two rows, a zero counting one half."""
    rows = code.astype(np.float32)
    return float(code.shape[1] - (rows @ rows.T)[np.triu_indices(len(code), 1)].max()) / 2


def all_pairs_bounds(
    classes: int | Ints, binary_error: float | Floats
) -> tuple[float | Floats, float | Floats]:
    """Bounds (4) and (6), for numbers or arrays."""
    older = 2 * (classes - 1) * (classes - 2 + 4 * binary_error) / (classes * (classes - 1) + 2)
    return older, (classes - 1) * binary_error


def error_bounds(code: CodeMatrix, decoder: Decoder, scored: Examples) -> Bounds:
    """The bounds for rows whose binary scores are ``scored.x``. Every row counts once."""

    def tally(scores: Floats, y: Ints) -> tuple[Bools, Ints]:
        wrong = decoder.decode(NUMPY, scores, code).argmax(axis=1) != y
        return wrong, np.count_nonzero(code[y] == np.where(scores > 0, -1, 1), axis=1)

    wrong, binary_errors = NUMPY.map_blocks(tally, scored.x, scored.y)
    binary_error = float(binary_errors.sum() / np.count_nonzero(code, axis=1)[scored.y].sum())
    rho = row_distance(code)
    found: dict[str, float] = {}
    if isinstance(decoder, DistortionDecoder):
        found = _distortion_bounds(code, decoder, scored, rho)
    if isinstance(decoder, HammingDecoder):
        if is_all_pairs(code):
            found["bound_4"], found["bound_6"] = map(
                float, all_pairs_bounds(len(code), binary_error)
            )
        if is_one_vs_all(code):
            found["bound_5"] = len(code) * binary_error
    return Bounds(float(wrong.mean()), binary_error, rho, **found)


def _distortion_bounds(
    code: CodeMatrix, decoder: DistortionDecoder, scored: Examples, rho: float
) -> dict[str, float]:
    with np.errstate(over="ignore", invalid="ignore"):
        distortions = NUMPY.map_blocks(
            lambda block: decoder.distortions(NUMPY, block.astype(np.float64), code), scored.x
        )
        average = float(distortions[np.arange(len(scored)), scored.y].mean())
    found = {"average_distortion": average}
    if (least := decoder.least_distortions(code)) is not None:
        d1, d2 = found["d1"], found["d2"] = least
        slack = ROUNDING * max(1.0, abs(d2))
        # A plugin supplies these, and an overestimate would print a false bound.
        refuted = np.any(np.sort(distortions, axis=1)[:, :2] < np.array(least) - slack)
        if d2 - d1 > slack and not refuted:
            found["theorem_1"] = max(average - d1, 0.0) / (d2 - d1)
    if isinstance(decoder, MarginDecoder):
        least_loss, floor = map(float, decoder.least_risk(np.array([0.5, 1.0])))
        if floor >= 0:
            found["least_loss"] = least_loss
            if ROUNDING < least_loss <= decoder.loss_at_zeros() + ROUNDING:
                found["bound_2"] = average / (rho * least_loss)
    return found


def bounds_table(code: CodeMatrix, decoder: Decoder, scored: Examples) -> list[list[str]]:
    """``error_bounds`` as rows of text under a header."""
    bounds = error_bounds(code, decoder, scored)

    def number(value: float | None) -> str:
        return "does not apply" if value is None else f"{value:.6g}"

    def rate(value: float | None) -> str:
        if value is None:
            return number(value)
        return f"{value:.2%}" if value < 1 else "100% or more"

    limits = {
        "Bound (2): any margin loss": bounds.bound_2,
        "Bound (4): all pairs, Hamming": bounds.bound_4,
        "Bound (5): one-vs-all, Hamming": bounds.bound_5,
        "Bound (6): all pairs, Hamming": bounds.bound_6,
        "Theorem 1: any distortion": bounds.theorem_1,
    }
    terms = {
        "Binary error rate": f"{bounds.binary_error:.2%}",
        "Least row distance, rho": number(bounds.rho),
        "Average distortion": number(bounds.average_distortion),
        "L*": number(bounds.least_loss),
        "d1": number(bounds.d1),
        "d2": number(bounds.d2),
    }
    return [
        ["Quantity", "Value", "Actual training error"],
        *([name, rate(value), f"{bounds.error:.2%}"] for name, value in limits.items()),
        *([name, value, ""] for name, value in terms.items()),
    ]
