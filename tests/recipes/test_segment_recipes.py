"""The shipped vowel and word recipes on real speech, each on one held-out set of speakers."""

import pytest

import speechecoc as se

ONE_SPLIT = {"evaluation.cross_validate": False}


@pytest.mark.parametrize(
    ("recipe", "most_error"),
    [("vowels", 0.06), ("vowels-formants", 0.08), ("vowels-normalized", 0.025)],
)
def test_vowel_recipes_classify_new_talkers_and_export(data, recipe, most_error):
    experiment = se.run(recipe, data / "hillenbrand" / "segments.csv", settings=ONE_SPLIT)
    assert experiment.metrics["error"] < most_error
    assert experiment.model
    assert experiment.metrics["export_difference"] < 1e-4


def test_words_recognises_digits_of_new_speakers_and_exports(data):
    settings = {"evaluation.test_speakers": ["theo", "yweweler"]}
    experiment = se.run("words", data / "fsdd", settings=settings)
    assert experiment.metrics["error"] < 0.1
    assert experiment.model
    assert experiment.metrics["export_difference"] < 1e-4
