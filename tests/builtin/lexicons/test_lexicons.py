import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from rapidfuzz.distance import Levenshtein

import speechecoc as se
from speechecoc_builtin.lexicons.analogy import Analogy
from speechecoc_builtin.lexicons.dictionary import read_dictionary


def said(lexicon, word):
    return [" ".join(phones) for phones in lexicon.pronounce([word])[0].variants]


def dictionary(tmp_path, text):
    (tmp_path / "x.dict").write_text(text, encoding="utf-8")
    return se.make("lexicon", "dictionary", path=tmp_path / "x.dict")


@pytest.mark.parametrize(
    "text",
    [
        ";;; CMUdict\nREAD  R IY D\nREAD(1)  R EH D\n",
        "read R IY D # verb\nread(2) R EH D\n",
        "read\t0.99\t0.1\t1.0\t1.2\tR IY D\r\nread\t1\t0.1\t1.0\t1.2\tR EH D\r\n",
        "\ufeffread 1.0 R IY D\n\nread 0.5 R EH D\nread 0.5 R EH D\n",
        "READ [read] R IY D\nREAD [read] R EH D\n",
        "read,R IY D\nread,R EH D\n",
    ],
)
def test_the_usual_forms_of_dictionary(tmp_path, text):
    assert said(dictionary(tmp_path, text), "Read") == ["R IY D", "R EH D"]


def test_case_counts_where_the_dictionary_has_both(tmp_path):
    lexicon = dictionary(tmp_path, "Weg v e: k\nweg v E k\ner 6\n<unk> spn\n")
    found = [said(lexicon, word) for word in ("Weg", "weg", "WEG", "er", "<unk>")]
    assert found == [["v e: k"], ["v E k"], ["v E k"], ["6"], []]


def test_a_list_of_words_is_no_dictionary(tmp_path):
    with pytest.raises(se.InputError, match="not a pronouncing dictionary"):
        said(dictionary(tmp_path, "one\ntwo\n"), "one")


def test_digits_are_read_in_the_language_of_the_dictionary(tmp_path):
    german = dictionary(tmp_path, "eins aI n s\nzwei ts v aI\ndrei d r aI\nzwölf ts v 9 l f\n")
    assert said(german, "12") == ["ts v 9 l f", "aI n s ts v aI"]
    english = dictionary(tmp_path, "one 1a\ntwo 2a\nnineteen 19a\ntwelve 12a\nsecond 2b\n")
    assert "19a 12a" in said(english, "1912")
    assert said(english, "2nd") == ["2b"]
    assert dictionary(tmp_path, "ka k a\n").pronounce(["12"]) == [se.Pronounced((), True)]


def test_guesses_come_close_to_entries_that_were_held_out(data):
    entries = read_dictionary(data / "lexicons" / "cmudict.dict")
    plain = {word: tuple(p.rstrip("012") for p in found[0]) for word, found in entries.items()}
    held = {word: plain.pop(word) for word in list(plain)[::500]}
    analogy = Analogy(plain)
    edits = sum(Levenshtein.distance(analogy.guess(word), held[word]) for word in held)
    assert edits / sum(map(len, held.values())) < 0.11


def test_cmudict_is_fetched_once_by_its_digest(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    content = b"see S IY1\n"
    (tmp_path / "cmudict.dict").write_bytes(content)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/cmudict.dict"
        pinned = {"url": url, "sha256": hashlib.sha256(content).hexdigest()}
        assert said(se.make("lexicon", "cmudict", **pinned), "see") == ["S IY1"]
        (tmp_path / "cmudict.dict").unlink()
        assert said(se.make("lexicon", "cmudict", **pinned), "see") == ["S IY1"]
        with pytest.raises(se.InputError, match="pass --lexicon FILE"):
            said(se.make("lexicon", "cmudict", url=url, sha256="0" * 64), "see")
        server.shutdown()


def test_letters_keep_their_accents():
    letters = se.make("lexicon", "letters")
    assert [said(letters, word) for word in ("Ne\u0301'e", "tʰa", "b52")] == [
        ["n é e"],
        ["tʰ a"],
        [],
    ]


def test_espeak():
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
    german = se.make("lexicon", "espeak", language="de")
    found = german.pronounce(["SCHUH", "ja. nein, ja", "11"])
    assert [found[0].variants, found[2].variants] == [(("ʃ", "uː"),), (("ɛ", "l", "f"),)]
    with pytest.raises(se.InputError, match="lists its languages"):
        said(se.make("lexicon", "espeak", language="xx"), "a")


def test_espeak_that_is_not_installed(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(se.InputError, match="espeak-ng is not installed"):
        said(se.make("lexicon", "espeak"), "a")


def test_the_kit_finds_a_lexicon_that_drops_words():
    class Dropping(se.Lexicon):
        def pronounce(self, words):
            return [se.Pronounced((tuple(word),)) for word in words if word.isascii()]

    assert [problem.rule for problem in se.testing.check_plugin(Dropping)] == ["shape"]
