import json
import os
import tomllib
from pathlib import Path

import pytest

from speechecoc import InputError
from speechecoc.base.columns import data_frame, write_csv
from speechecoc.base.outputs import atomic, check_outputs, write_text


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "kept.txt"
    path.write_bytes(b"old")
    with pytest.raises(OSError, match="kept") as caught, atomic(path) as temporary:
        temporary.write_bytes(b"half")
        raise OSError(28, "No space left on device")
    assert caught.value.filename == str(path)
    assert [(file.name, file.read_bytes()) for file in tmp_path.iterdir()] == [("kept.txt", b"old")]


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("alias", ["anna.TextGrid", "soft", "hard", "folder/anna.TextGrid"])
def test_an_input_is_refused_by_any_name_and_without_advice_to_overwrite(
    tmp_path, monkeypatch, alias, overwrite
):
    monkeypatch.chdir(tmp_path)
    labels, other = tmp_path / "anna.TextGrid", Path("other")
    labels.touch()
    other.touch()
    Path("soft").symlink_to(labels)
    Path("hard").hardlink_to(labels)
    Path("folder").symlink_to(tmp_path)
    for output, source in [(Path(alias), labels), (labels, Path(alias))]:
        with pytest.raises(InputError, match="is an input") as caught:
            check_outputs([other, output], inputs=[Path("gone"), source], overwrite=overwrite)
        assert "--overwrite" not in str(caught.value)


def test_another_file_needs_overwrite(tmp_path):
    (path := tmp_path / "x.csv").touch()
    check_outputs([path, tmp_path / "new" / "y.csv"], inputs=[tmp_path], overwrite=True)
    with pytest.raises(InputError, match=r"x\.csv exists.*--overwrite"):
        check_outputs([path], inputs=[], overwrite=False)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("file/x.csv", "file is not a folder"),
        ("broken/x.csv", "broken is not a folder"),
        ("folder", "it is a folder"),
        ("pipe", "it is not a file"),
        pytest.param("x" * 300, "too long", id="long"),
    ],
)
def test_an_unwritable_place_is_named_with_its_cause(tmp_path, name, cause):
    (tmp_path / "file").touch()
    (tmp_path / "folder").mkdir()
    (tmp_path / "broken").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match=f"cannot be written: .*{cause}"):
        check_outputs([tmp_path / name], inputs=[], overwrite=True)


def test_a_latin_1_file_name_can_be_written_in_every_format(tmp_path):
    name, shown = b"caf\xe9 \xc9\x99".decode("utf-8", "surrogateescape"), "caf%E9 ə"
    path = tmp_path / "file"
    write_text(path, json.dumps([name], ensure_ascii=False))
    assert json.loads(path.read_bytes()) == [shown]
    write_text(path, f'path = "{name}"')
    assert tomllib.loads(path.read_text(encoding="utf-8")) == {"path": shown}
    write_csv(path, [name], [[[name]]])
    assert path.read_text(encoding="utf-8-sig").splitlines() == [shown, shown]
    assert data_frame([name], [[[name]]]).to_dict("list") == {shown: [shown]}
