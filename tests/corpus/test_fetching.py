import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import speechecoc as se

CONTENT = b"label,F1\niy,270\n"
DIGEST = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def address(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEECHECOC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "my vowels.csv").write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_file_is_downloaded_once_and_keeps_its_suffix(address, tmp_path):
    path = se.fetch(f"{address}/my%20vowels.csv?raw=1", DIGEST.upper())
    assert (path.read_bytes(), path.suffix) == (CONTENT, ".csv")
    (tmp_path / "my vowels.csv").unlink()
    assert se.fetch(f"{address}/my%20vowels.csv", DIGEST) == path


def test_a_damaged_copy_is_downloaded_again(address):
    se.fetch(f"{address}/my%20vowels.csv", DIGEST).write_bytes(b"cut")
    assert se.fetch(f"{address}/my%20vowels.csv", DIGEST).read_bytes() == CONTENT


def test_another_file_is_refused_and_not_kept(address, tmp_path):
    with pytest.raises(se.InputError, match=f"not the file that was expected.*{DIGEST}"):
        se.fetch(f"{address}/my%20vowels.csv", "0" * 64)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_failed_download_names_the_address_and_cause(address):
    with pytest.raises(se.InputError, match=r"absent\.csv could not be downloaded: 404"):
        se.fetch(f"{address}/absent.csv", DIGEST)


def test_a_malformed_source_is_refused(address, tmp_path):
    with pytest.raises(se.InputError, match="64 hexadecimal"):
        se.fetch(f"{address}/my%20vowels.csv", "abc")
    with pytest.raises(se.InputError, match="only http"):
        se.fetch((tmp_path / "my vowels.csv").as_uri(), DIGEST)
