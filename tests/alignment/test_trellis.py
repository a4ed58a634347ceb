"""The compiled searches, against trying every way."""

from itertools import combinations

import numpy as np
import pytest

from speechecoc.alignment.trellis import best_route, edge_chances

FRAMES = 12


def totals_of(seed):
    scores = np.random.default_rng(seed).normal(size=(FRAMES, 4))
    return np.cumulative_sum(scores, axis=0, include_initial=True)


def ways(count):
    return [np.array([0, *inner, FRAMES]) for inner in combinations(range(1, FRAMES), count - 1)]


def heard(totals, columns, edges):
    return (totals[edges[1:], columns] - totals[edges[:-1], columns]).sum()


@pytest.mark.parametrize("seed", range(8))
def test_the_best_route_is_the_best_of_all(seed):
    # Node 1, then 2 or 3, then perhaps 4.
    columns, least = np.array([0, 0, 1, 2, 3, 0]), np.array([0, 2, 3, 1, 2, 0])
    costs, totals = np.array([0, 0, 0, 0.5, 1.0, 0]), totals_of(seed)
    firsts, sources = np.array([0, 0, 1, 2, 3, 5, 8]), np.array([0, 1, 1, 2, 3, 2, 3, 4])
    _, nodes, edges = max(
        (heard(totals, columns[nodes], edges) - costs[nodes].sum(), nodes, edges.tolist())
        for nodes in ([1, 2], [1, 3], [1, 2, 4], [1, 3, 4])
        for edges in ways(len(nodes))
        if (np.diff(edges) >= least[nodes]).all()
    )
    found = best_route(totals, columns, least, costs, firsts, sources)
    assert [part.tolist() for part in found] == [nodes, edges]


def test_edge_chances_sum_over_every_way():
    rng, totals, columns = np.random.default_rng(0), totals_of(0), np.array([2, 0, 1])
    lengths, cues, edges = rng.normal(size=(4, 6)), rng.normal(size=FRAMES + 1), ways(3)[30]
    expected = np.zeros((4, 2 * FRAMES + 1))
    for way in ways(3):
        others = lengths[columns, np.minimum(np.diff(way), 5)].sum() + cues[way].sum()
        expected[np.arange(4), way - edges + FRAMES] += np.exp(heard(totals, columns, way) + others)
    found = edge_chances(totals, columns, edges, lengths, cues, FRAMES)
    np.testing.assert_allclose(found, expected / expected[0].sum(), atol=1e-7)
