"""What a test says beside its error: a baseline, doubtful labels, and each speaker's error."""

import numpy as np

from ..base.arrays import Floats, Ints
from ..base.columns import Block, named
from ..base.groups import group_means, members
from ..tasks.rows import Tested
from .statistics import error_interval

LEAST_PROBABILITY = 1e-12
MOST_SUSPECTS = 10_000


def majority_error(y: Ints) -> float:
    """The error of always guessing the commonest class."""
    return float(1 - np.bincount(y).max() / len(y))


def suspects_table(tested: Tested) -> tuple[list[str], list[Block]]:
    """The labels that a model which never saw them finds least likely, the worst first.

    The frames of one segment count together. A class that training lacked is no one's mistake.
    """
    corpus = tested.corpus
    _, first, item = np.unique(tested.item, return_index=True, return_inverse=True)
    shares = group_means(tested.probabilities, item)
    y, likeliest = tested.y[first], shares.argmax(axis=1)
    own, best = shares[np.arange(len(y)), y], shares.max(axis=1)
    trained = np.array([np.isin(corpus.classes, facts["labels"]) for facts in tested.models])
    wrong = np.flatnonzero((likeliest != y) & trained[tested.model[first], y])
    odds = np.maximum(own[wrong], LEAST_PROBABILITY) / best[wrong]
    worst = wrong[np.argsort(odds, kind="stable")[:MOST_SUSPECTS]]
    rows = tested.rows[first[worst]]
    header = [*corpus.place_header, "label", "predicted", "speaker", "p_label", "p_predicted"]
    if not len(rows):
        return header, []
    block: Block = [
        *corpus.places(rows),
        named(corpus.classes, y[worst]),
        named(corpus.classes, likeliest[worst]),
        named(corpus.items.speakers, corpus.item[rows]),
        np.column_stack([own[worst], best[worst]]).round(6),
    ]
    return header, [block]


def speaker_table(tested: Tested) -> tuple[dict[str, float], list[list[object]]]:
    """Each named speaker's likely error, and a table of them with the worst first."""
    names, of_item = np.unique([s or "" for s in tested.corpus.items.speakers], return_inverse=True)
    speaker, wrong = of_item[tested.item], tested.predicted != tested.y
    rates, intervals, tokens = {}, {}, {}
    for own in members(speaker):
        if name := str(names[speaker[own[0]]]):
            rates[name] = float(wrong[own].mean())
            intervals[name] = error_interval(wrong[own], tested.item[own])
            tokens[name] = len(np.unique(tested.item[own])), len(own)
    likely = shrunk(np.array([*rates.values()]), np.array([n for n, _ in tokens.values()]))
    estimates = dict(zip(rates, likely.tolist(), strict=True))
    table: list[list[object]] = [["Speaker", "Tested", "Error", "95% interval", "Likely error"]]
    for name in sorted(rates, key=lambda name: (estimates[name], rates[name]), reverse=True):
        interval = "{:.0%} to {:.0%}".format(*intervals[name])
        table.append(
            [name, tokens[name][1], f"{rates[name]:.1%}", interval, f"{estimates[name]:.1%}"]
        )
    return estimates, table


def shrunk(rates: Floats, counts: Ints) -> Floats:
    """Each rate, drawn towards the mean by as much as chance explains their spread.

    This is the posterior mean under a beta prior whose variance is fitted by moments.
    """
    mean, total = np.average(rates, weights=counts), counts.sum()
    chance = mean * (1 - mean)
    if len(rates) == 1 or chance == 0:
        return rates
    excess = counts @ (rates - mean) ** 2 - (len(rates) - 1) * chance
    room = total - counts @ counts / total - (len(rates) - 1)
    correlation = np.clip(excess / (chance * max(room, 1)), 0, 1)
    trust = counts * correlation / (1 + (counts - 1) * correlation)
    return np.asarray(mean + trust * (rates - mean))
