import csv
import shutil

import numpy as np
import parselmouth
import pytest
import soundfile
from parselmouth.praat import call

import speechecoc as se
from speechecoc.alignment import long
from speechecoc.alignment.outputs import textgrid_names
from speechecoc.corpus.opening import open_corpus

RATE = 16_000


def onsets_of(aligned):
    return np.array([phone.start for word in aligned.words for phone in word.phones])


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def praat_tiers(path):
    """The labels of each tier, as Praat reads them."""
    grid, tiers = parselmouth.read(str(path)), {}
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        unit = "interval" if call(grid, "Is interval tier", tier) else "point"
        count = call(grid, f"Get number of {unit}s", tier)
        labels = [call(grid, f"Get label of {unit}", tier, n + 1) for n in range(count)]
        tiers[call(grid, "Get tier name", tier)] = list(filter(None, labels))
    return tiers


def test_a_flat_start_finds_the_boundaries(trained):
    _, _, result, onsets = trained
    errors = [onsets_of(u) - onsets[u.utterance.recording.name] for u in result.utterances]
    assert len(errors) == 24
    assert np.abs(np.concatenate(errors)).mean() < 0.008
    assert not any(each.problems for each in result.utterances)


def test_each_recording_has_a_textgrid_and_a_row(trained):
    corpus, out, _, onsets = trained
    words = (corpus / "ben/ben3.lab").read_text(encoding="utf-8").split()
    assert praat_tiers(out / "ben/ben3.TextGrid") == {"words": words, "phones": [*"".join(words)]}
    rows = rows_of(out / "alignment.csv")
    assert list(rows[0])[:5] == ["audio", "start", "end", "confidence", "flag"]
    assert [(row["audio"], row["flag"]) for row in rows] == [(name, "0") for name in onsets]
    seconds = soundfile.info(corpus / rows[0]["audio"]).duration
    assert float(rows[0]["end"]) == pytest.approx(seconds, abs=1e-4)
    assert len(rows_of(out / "words.csv")) == 24 * 6
    assert "24 utterances" in (out / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("part", ["", "ben", "ben/ben3.TextGrid"])
def test_the_output_finds_its_audio_even_when_moved(trained, tmp_path, part):
    corpus, out, _, _ = trained
    shutil.copytree(out, tmp_path / "moved")
    found = open_corpus(tmp_path / "moved" / part)
    assert not found.skipped
    assert (corpus / "ben/ben3.wav", "ben") in {
        (s.recording.path, s.speaker) for s in found.segments
    }


def test_measure_takes_the_output(trained):
    corpus, out, _, _ = trained
    text = "".join(file.read_text(encoding="utf-8") for file in corpus.glob("anna/*.lab"))
    assert len(se.measure(out / "anna", select=["a"], jobs=1).segments) == text.count("a")


def test_the_stored_model_gives_the_same_times_for_one_file(trained, model):
    corpus, _, result, _ = trained
    (alone,) = se.align(corpus / "anna/anna0.wav", model=model, jobs=1).utterances
    assert alone.words == result.utterances[0].words


def test_a_second_recipe_is_trained_on_the_first_alignment(trained, tmp_path):
    recipe = tmp_path / "bands.toml"
    lines = ['task = "frames"', 'code = "one_vs_all"', 'decoder = "specific"']
    lines += ['learner = "discriminant"', "[features.log_mel]", "[frames]", "offsets = [-1, 1]"]
    recipe.write_text("\n".join(lines), encoding="utf-8")
    corpus, _, _, onsets = trained
    first = se.align(corpus, tmp_path / "out", recipe=recipe, jobs=1).utterances[0]
    assert np.abs(onsets_of(first) - onsets["anna/anna0.wav"]).mean() < 0.01
    assert "log_mel" in se.Model(tmp_path / "out/model.onnx").metadata["recipe"]["features"]


def test_only_transcripts_that_do_not_fit_are_flagged(model, talker, tmp_path):
    talker.record(tmp_path / "right.wav", talker.words(8))
    talker.record(tmp_path / "other.wav", talker.words(25), " ".join(talker.words(25)))
    talker.record(tmp_path / "long.wav", ["sa"], " ".join(talker.words(200)))
    words = talker.words(16)
    talker.record(tmp_path / "half.wav", words, " ".join(words[:8]))
    result = se.align(tmp_path, model=model, jobs=1)
    problems = {u.utterance.recording.name: " ".join(u.problems) for u in result.utterances}
    assert problems["right.wav"] == ""
    assert problems["other.wav"]
    confidence = {u.utterance.recording.name: u.confidence for u in result.utterances}
    assert confidence["other.wav"] < 0.6 < 0.9 < confidence["right.wav"]
    assert "does not fit into the audio" in problems["long.wav"]
    assert "of speech are not in the transcript" in problems["half.wav"]


def test_a_wrong_word_has_the_lowest_confidence(model, talker, tmp_path):
    talker.record(tmp_path / "a.wav", ["saki", "tumo", "kasu", "miti"], "saki tumo tomi miti")
    (aligned,) = se.align(tmp_path, model=model, jobs=1).utterances
    assert min(aligned.words, key=lambda word: word.confidence).label == "tomi"


def test_the_variant_that_was_said_is_chosen_and_guesses_are_listed(model, talker, tmp_path):
    lexicon = tmp_path / "words.dict"
    lexicon.write_text("x s a k i\nx t u m o\nkasu k a s u\nmi m i\n", encoding="utf-8")
    talker.record(tmp_path / "in/a.wav", ["tumo", "saki", "misu"], "X, x [cough] misu!")
    se.align(tmp_path / "in", tmp_path / "out", lexicon=lexicon, model=model, jobs=1)
    tiers = praat_tiers(tmp_path / "out/a.TextGrid")
    assert tiers["words"] == ["X", "x", "[cough]", "misu"]
    assert tiers["phones"] == [*"tumosaki", "spn", *"misu"]
    assert (tmp_path / "out/guessed.dict").read_text(encoding="utf-8") == "misu\tm i s u\n"


def test_speakers_get_their_own_tiers_and_the_users_are_kept(model, talker, tmp_path):
    (first, onsets), (second, _) = talker.say(["saki", "tumo"]), talker.say(["kasu", "miti"])
    (tmp_path / "in").mkdir()
    soundfile.write(tmp_path / "in/talk.wav", np.concatenate([second, first]), RATE)
    turn, end = len(second) / RATE, (len(first) + len(second)) / RATE
    grid = call("Create TextGrid", 0, end, "Anna Ben tones", "tones")
    for tier, interval, text in ((1, 2, "saki tumo"), (2, 1, "kasu miti")):
        call(grid, "Insert boundary", tier, turn)
        call(grid, "Set interval text", tier, interval, text)
    call(grid, "Insert point", 3, 0.5, 'H* "x"')
    grid.save(str(tmp_path / "in/talk.TextGrid"))
    result = se.align(tmp_path / "in", tmp_path / "out", model=model, jobs=1)
    tiers = praat_tiers(tmp_path / "out/talk.TextGrid")
    assert tiers["Anna - words"] == ["saki", "tumo"]
    assert tiers["Ben - phones"] == [*"kasumiti"]
    assert (tiers["Anna"], tiers["tones"]) == (["saki tumo"], ['H* "x"'])
    assert np.abs(onsets_of(result.utterances[1]) - turn - onsets).max() < 0.03
    again = open_corpus(tmp_path / "out").segments
    assert [s.label for s in again if s.speaker == "Anna"] == [*"sakitumo"]


def test_aligning_an_alignment_again_keeps_its_tiers_under_other_names(trained, model, tmp_path):
    se.align(trained[1] / "ben/ben3.TextGrid", tmp_path, model=model, jobs=1)
    (file,) = tmp_path.rglob("*.TextGrid")
    tiers = praat_tiers(file)
    assert list(tiers) == ["words", "phones", "words (original)", "phones (original)"]
    assert tiers["phones"] == tiers["phones (original)"]


@pytest.mark.parametrize("band", [long.BAND_STATES, 1000])
def test_a_long_recording_recovers_from_gaps_in_either(model, talker, tmp_path, monkeypatch, band):
    monkeypatch.setattr(long, "BAND_STATES", band)
    said = [talker.words(150), talker.words(40), talker.words(100), talker.words(100)]
    text = " ".join([*said[0], *said[2], *talker.words(30), *said[3]])
    onsets = talker.record(tmp_path / "a.wav", [word for part in said for word in part], text)
    first, skipped = (len("".join(part)) for part in said[:2])
    (aligned,) = se.align(tmp_path, model=model, jobs=1).utterances
    true = np.array(onsets[:first] + onsets[first + skipped :])
    assert np.mean(np.abs(onsets_of(aligned)[:, None] - true).min(axis=0) < 0.02) > 0.97
    assert [word.label for word in aligned.words[-95:]] == said[3][-95:]
    assert aligned.words[-95].start == pytest.approx(onsets[-len("".join(said[3][-95:]))], abs=0.02)
    assert "not in the transcript" in aligned.problems[-2]
    assert "words were not found" in aligned.problems[-1]


def test_files_without_words_or_audio_are_listed(model, talker, tmp_path):
    for name in ("good", "empty", "broken", "bare"):
        talker.record(tmp_path / f"{name}.wav", ["saki"], "..." if name == "empty" else None)
    (tmp_path / "broken.wav").write_bytes(b"no audio")
    (tmp_path / "bare.lab").unlink()
    result = se.align(tmp_path, model=model, jobs=1)
    assert [each.utterance.recording.name for each in result.utterances] == ["good.wav"]
    assert {each.file for each in result.skipped} == {"empty.wav", "broken.wav", "bare.wav"}


def test_refusals_name_the_remedy(trained, model, talker, tmp_path):
    talker.record(tmp_path / "a.wav", ["saki"], "hello wendy")
    with pytest.raises(se.InputError, match=r"too little to train on. Give a model"):
        se.align(tmp_path, recipe="align")
    with pytest.raises(se.InputError, match=r"lacks the lexicon's phones e l .* Give --lexicon"):
        se.align(tmp_path, model=model)
    with pytest.raises(se.InputError, match=r"no such file or lexicon. Did you mean 'letters'"):
        se.align(tmp_path, model=model, lexicon="leters")
    with pytest.raises(se.InputError, match='needs task = "frames"'):
        se.align(tmp_path, recipe="vowels")
    with pytest.raises(se.InputError, match="--overwrite"):
        se.align(trained[0], trained[1], model=model)


def test_textgrids_stay_in_the_folder_and_apart(tmp_path):
    names = ["../../a.wav", "a.wav", "b.wav", "b.flac", "/c/d.wav"]
    found = textgrid_names([se.Recording(tmp_path / str(n), each) for n, each in enumerate(names)])
    stems = [name.removesuffix(".TextGrid") for name in found.values()]
    assert stems == ["a.wav", "a.wav-2", "b.wav", "b.flac", "c/d"]


def test_the_command(cli, trained, model, tmp_path):
    done = cli("align", trained[0] / "anna", "--out", tmp_path, "--model", model, "--jobs", "1")
    assert "Aligned 8 utterances and flagged 0" in done.out
    assert len(rows_of(tmp_path / "alignment.csv")) == 8
    assert not (tmp_path / "model.onnx").exists()


def test_one_long_recording_is_enough_to_train_on(data, tmp_path):
    parts, texts, true, reached = [], [], [], 0
    for file in sorted((data / "timit-sample").glob("dr[1-4]*/*.wrd")):
        words = [line.split() for line in file.read_text(encoding="utf-8").splitlines()]
        texts += [word for _, _, word in words]
        true += [(reached + int(start)) / RATE for start, _, _ in words]
        parts.append(soundfile.read(file.with_suffix(".flac"))[0])
        reached += len(parts[-1])
    soundfile.write(tmp_path / "a.wav", np.concatenate(parts), RATE)
    (tmp_path / "a.txt").write_text(" ".join(texts), encoding="utf-8")
    lexicon = data / "lexicons" / "cmudict.dict"
    (aligned,) = se.align(tmp_path, lexicon=lexicon, recipe="align", jobs=1).utterances
    found = np.array([word.start for word in aligned.words])
    assert np.mean(np.abs(found[:, None] - true).min(axis=0) < 0.05) > 0.85
    assert not aligned.problems
