import io
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

import speechecoc as se
from speechecoc_builtin.studies.klautau import sets


def run(data, *names):
    return se.make("study", "klautau", sets=list(names), seeds=1).run(data, 1)


def differences(row):
    return [abs(row["errors"][c] - n) for c, n in row["published_errors"].items() if c != "ANN"]


def test_table_1_and_the_figures_are_reproduced(data):
    result = run(data / "tables", "vowel", "pbvowelF0-3", "pbvoweluF1-2", "soybean")
    rows = result.metrics["sets"]
    assert sum(off > 2 for row in rows.values() for off in differences(row)) <= 1
    # On vowel the stacked decoder falls short of the paper: see docs/papers.md.
    for name, published in (("pbvowelF0-3", 11.97), ("pbvoweluF1-2", 18.00)):
        assert 100 * rows[name]["errors"]["ANN"] / rows[name]["tested"] <= published + 2
    table = next(iter(result.tables.values()))
    assert table[1][:3] == ["vowel", "46.97 (46.97)", "40.26 (40.26)"]
    assert len(result.figures) == 4
    for figure in result.figures.values():
        figure.savefig(io.BytesIO(), format="png", dpi=20)


@pytest.fixture
def mirror(data, tmp_path, monkeypatch):
    """The public files, from a server on this machine."""

    class Flat(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return super().translate_path(path.rpartition("/")[2])

    handler = partial(Flat, directory=data / "tables" / "original")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(sets, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("SPEECHECOC_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield
        server.shutdown()


def test_without_data_public_sets_are_fetched_and_other_rows_say_what_they_need(mirror):
    result = run(None, "vowel", "e-set")
    assert max(differences(result.metrics["sets"]["vowel"])) == 0
    assert next(iter(result.tables.values()))[2][:2] == ["e-set", "needs a local file (5.37)"]
    assert any("eset.csv.gz" in note for note in result.notes)


@pytest.mark.parametrize("name", ["vowel", "pendigits", "satimage"])
def test_a_fetched_set_equals_the_local_one(mirror, data, name):
    fetched, local = (sets.load(sets.SETS[name], folder) for folder in (None, data / "tables"))
    assert fetched.path.name != local.path.name
    assert (fetched.table.x == local.table.x).all()
    assert (fetched.y == local.y).all()
    assert (fetched.train == local.train).all()


def test_a_wrong_folder_or_set_is_named(tmp_path):
    with pytest.raises(se.InputError, match=r"vowel\.csv"):
        run(tmp_path, "vowel")
    with pytest.raises(se.InputError, match="not a folder"):
        run(tmp_path / "absent", "vowel")
    with pytest.raises(se.InputError, match="Did you mean 'vowel'"):
        run(tmp_path, "vowels")
