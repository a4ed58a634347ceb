import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import speechecoc as se

COMMIT = "c0ffee" * 6 + "abcd"
PROVENANCE = """
import json, sys, speechecoc as se
for model in sys.argv[1:]:
    try:
        print(json.dumps(se.make("extractor", "whisper", model=model).provenance()))
    except se.InputError as error:
        print(json.dumps(str(error)))
"""


def encode(model, audio, layers=2):
    extractor = se.make("extractor", "whisper", model=str(model), layers=layers)
    return extractor.utterance(se.NUMPY, audio, 16000)


def digest(folder):
    return hashlib.sha256((folder / "model.safetensors").read_bytes()).hexdigest()


def edit_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), encoding="utf-8")


def test_a_folder_gives_its_weights_digest_and_licence(checkpoint, speech):
    np.testing.assert_array_equal(encode(checkpoint, speech), encode("untrained", speech))
    found = se.make("extractor", "whisper", model=str(checkpoint)).provenance()
    assert found["model"] == "small-whisper" and found["licence"] == "mit"
    assert found["sha256"] == digest(checkpoint)


def test_later_layers_are_not_read(checkpoint, speech):
    path = checkpoint / "model.safetensors"
    save_file({k: v for k, v in load_file(path).items() if "layers.2." not in k}, path)
    np.testing.assert_array_equal(encode(checkpoint, speech), encode("untrained", speech))
    with pytest.raises(se.InputError, match=r"no tensor 'encoder\.layers\.2\."):
        encode(checkpoint, speech, layers=3)


def test_changed_files_change_the_frames_and_the_provenance(checkpoint, speech):
    extractor = se.make("extractor", "whisper", model=str(checkpoint))
    frames, first = encode(checkpoint, speech), extractor.provenance()
    path = checkpoint / "model.safetensors"
    save_file({name: 2 * values for name, values in load_file(path).items()}, path)
    assert not np.allclose(encode(checkpoint, speech), frames)
    second = extractor.provenance()
    edit_config(checkpoint, encoder_attention_heads=4)
    assert first != second != extractor.provenance()


def test_weights_too_large_for_float16_keep_their_value(checkpoint, speech):
    path, name = checkpoint / "model.safetensors", "model.encoder.embed_positions.weight"
    tensors = load_file(path)
    save_file(tensors | {name: np.full_like(tensors[name], 1e6)}, path)
    np.testing.assert_allclose(encode(checkpoint, speech, layers=0), 1e6, rtol=1e-4)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "Only safetensors"),
        (lambda f: (f / "config.json").unlink(), "has no config.json"),
        (lambda f: (f / "config.json").write_bytes(b"<html>"), "not a JSON table"),
        (lambda f: os.truncate(f / "model.safetensors", 9000), "damaged or incomplete"),
        (lambda f: edit_config(f, model_type="hubert"), "is a 'hubert' model"),
        (lambda f: edit_config(f, encoder_layers=1), "has layers 0 to 1, not 2"),
        (lambda f: edit_config(f, d_model=32), "must come from the same model"),
        (lambda f: (f / "config.json").write_bytes(b'{"model_type": "whisper"}'), "lacks the key"),
    ],
)
def test_a_bad_folder_is_refused_with_its_cause(checkpoint, speech, spoil, message):
    spoil(checkpoint)
    with pytest.raises(se.InputError, match=message):
        encode(checkpoint, speech)


def test_a_missing_folder_is_not_taken_for_a_name(tmp_path, speech):
    with pytest.raises(se.InputError, match="neither a folder nor"):
        encode(tmp_path / "absent", speech)


@pytest.fixture
def hub(checkpoint):
    """A stand-in for Hugging Face. It has ``lab/whisper``, and ``lab/pickled`` without weights."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            model, _, rest = self.path[1:].partition("/resolve/")
            file = checkpoint / rest.rpartition("/")[2]
            content, status, headers = b"", 404, {"X-Repo-Commit": COMMIT}
            if model not in ("lab/whisper", "lab/pickled"):
                headers = {"X-Error-Code": "RepoNotFound"}
            elif not file.is_file() or (model, file.suffix) == ("lab/pickled", ".safetensors"):
                headers["X-Error-Code"] = "EntryNotFound"
            else:
                content, status = file.read_bytes(), 200
                headers["ETag"] = f'"{hashlib.sha256(content).hexdigest()}"'
            self.send_response(status)
            for key, value in (headers | {"Content-Length": str(len(content))}).items():
                self.send_header(key, value)
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def provenance(hub, tmp_path):
    """Of each model, or the message about it, in a new process that knows only the stand-in."""
    own = {key: value for key, value in os.environ.items() if not key.startswith("HF_")}
    own |= {"HF_HOME": str(tmp_path / "hf"), "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}"}

    def ask(*models, **environment):
        command = [sys.executable, "-c", PROVENANCE, *models]
        done = subprocess.run(command, env=own | environment, capture_output=True, check=True)
        return [json.loads(line) for line in done.stdout.splitlines()]

    return ask


def test_a_model_is_downloaded_by_name_once(hub, provenance, checkpoint):
    expected = {"model": "lab/whisper", "revision": COMMIT, "licence": "mit"}
    expected["sha256"] = digest(checkpoint)
    assert provenance("lab/whisper") == [expected]
    hub.requests.clear()
    assert provenance("lab/whisper") == [expected]
    assert hub.requests == []


def test_a_wrong_name_and_a_model_without_safetensors_are_told_apart(provenance):
    unknown, pickled = provenance("lab/wisper", "lab/pickled")
    assert "no such model" in unknown and "Only safetensors" in pickled


@pytest.mark.parametrize("offline", ["0", "1"])
def test_without_a_network_the_message_says_what_to_fetch(hub, provenance, offline):
    hub.shutdown()
    hub.server_close()
    (message,) = provenance("lab/whisper", HF_HUB_OFFLINE=offline)
    for part in ("model.safetensors", "huggingface.co/lab/whisper", "features.whisper.model"):
        assert part in message
