import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from speechecoc.prediction.viterbi import best_path, learn_transitions, runs


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_the_best_path_is_the_best_of_all_paths(seed, frames):
    rng = np.random.default_rng(seed)
    scores, moves = rng.normal(size=(frames, 3)), rng.normal(size=(3, 3))

    def total(path):
        return scores[range(frames), path].sum() + moves[path[:-1], path[1:]].sum()

    assert tuple(best_path(scores, moves)) == max(
        itertools.product(range(3), repeat=frames), key=total
    )


def test_learned_transitions_smooth_away_a_blip():
    y = np.repeat([0, 1, 0, 1], 20)
    noisy = y.copy()
    noisy[5] = 1
    classes, edges = runs(best_path(3 * np.eye(2)[noisy], learn_transitions(y[:-1], y[1:], 2)))
    assert (classes.tolist(), edges.tolist()) == ([0, 1, 0, 1], [0, 20, 40, 60, 80])
