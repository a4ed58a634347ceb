import numpy as np
import pytest

from speechecoc.measurement import normalization
from speechecoc_builtin.readers.synthetic import VOWELS_HZ

VOWELS = np.array(list(VOWELS_HZ.values()), np.float32)[:, None, :3]
LABELS = np.array([0, 0, 0, 0, 1, 2, 3, 4, 2, 3, 4, 5, 6, 6, 6, 0, 1, 5, 6, 7])
VOICES = np.repeat([0, 1, 2], [8, 7, 5])


def by_speaker(hz, voices, labels):
    scales = normalization.by_speaker(hz, voices, labels)
    return scales.lobanov(hz, voices), scales.nearey(hz, voices)


def test_speakers_who_differ_only_in_size_get_the_same_values_from_any_mix():
    hz = VOWELS[LABELS] * np.float32([1, 1.2, 0.9])[VOICES, None, None]
    lobanov, nearey = by_speaker(hz, VOICES, LABELS)
    for values in lobanov, nearey:
        first = values[np.unique(LABELS, return_index=True)[1]]
        np.testing.assert_allclose(values, first[LABELS], atol=0.01)


def test_saying_a_vowel_more_often_changes_no_value():
    hz = VOWELS[LABELS] * np.random.default_rng(0).lognormal(0, 0.1, (20, 1, 3)).astype(np.float32)
    more = np.concatenate([np.arange(20), np.tile(np.arange(4), 30)])
    after = by_speaker(hz[more], VOICES[more], LABELS[more])
    np.testing.assert_allclose(np.array(after)[:, :20], by_speaker(hz, VOICES, LABELS), atol=1e-6)


def test_nearey_values_are_those_of_a_regression_on_speaker_and_vowel():
    voices, labels = np.unique([VOICES, LABELS], axis=1)
    noise = np.random.default_rng(0).lognormal(0, 0.1, (len(labels), 1, 3))
    hz = (VOWELS[labels] * noise).astype(np.float32)
    design = np.hstack([np.eye(3)[voices], np.eye(8)[labels]])
    sizes = np.linalg.lstsq(design, np.log(hz).mean(axis=(1, 2)))[0][voices]
    expected = np.log(hz) - sizes[:, None, None]
    np.testing.assert_allclose(
        by_speaker(hz, voices, labels)[1], expected - expected.mean(), atol=1e-4
    )


def test_speakers_who_share_no_vowel_keep_their_own_statistics():
    lobanov = by_speaker(VOWELS, np.repeat([0, 1], 4), np.arange(8))[0]
    for own, hz in zip(np.split(lobanov, 2), np.split(VOWELS, 2), strict=True):
        np.testing.assert_allclose(own, (hz - hz.mean(0)) / hz.std(0, ddof=1), atol=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("f3", [np.nan, 2500])
def test_a_formant_that_is_missing_or_constant_has_no_z_score_and_spoils_no_other(f3):
    hz = VOWELS[LABELS].copy()
    hz[..., 2] = f3
    lobanov, nearey = by_speaker(hz, VOICES, LABELS)
    assert np.isnan(lobanov[..., 2]).all()
    assert np.isfinite([lobanov[..., :2], nearey[..., :2]]).all()
