import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from speechecoc.tasks.frames.viterbi import best_paths, learn_transitions, runs


@given(st.integers(0, 10**6), st.integers(1, 5))
def test_the_best_path_is_the_best_of_all_paths(seed, frames):
    rng = np.random.default_rng(seed)
    scores, moves = rng.normal(size=(frames, 3)), rng.normal(size=(3, 3))

    def total(path):
        return scores[range(frames), path].sum() + moves[path[:-1], path[1:]].sum()

    assert tuple(best_paths([scores], moves)[0]) == max(
        itertools.product(range(3), repeat=frames), key=total
    )


def test_learned_transitions_smooth_away_a_blip():
    y = np.repeat([0, 1, 0, 1], 20)
    noisy = y.copy()
    noisy[5] = 1
    [path] = best_paths([3 * np.eye(2)[noisy]], learn_transitions(y[:-1], y[1:], 2))
    classes, edges = runs(path)
    assert (classes.tolist(), edges.tolist()) == ([0, 1, 0, 1], [0, 20, 40, 60, 80])


@given(
    st.integers(0, 10**6),
    st.lists(st.integers(1, 400), min_size=1, max_size=4),
    st.sampled_from([0, 3, 1000]),
)
def test_long_utterances_side_by_side_each_get_their_best_path(seed, lengths, stickiness):
    """At the highest stickiness the path never forgets how it began."""
    rng = np.random.default_rng(seed)
    utterances = [rng.normal(size=(length, 4)) for length in lengths]
    moves = rng.normal(size=(4, 4)) - stickiness * (1 - np.eye(4))
    for scores, path in zip(utterances, best_paths(utterances, moves), strict=True):
        best = scores[0]
        for row in scores[1:]:
            best = row + (best[:, None] + moves).max(axis=0)
        total = scores[range(len(path)), path].sum() + moves[path[:-1], path[1:]].sum()
        assert total == pytest.approx(best.max(), abs=1e-3)


def test_no_frames_give_an_empty_path():
    assert [path.tolist() for path in best_paths([np.zeros((0, 2))], np.zeros((2, 2)))] == [[]]
