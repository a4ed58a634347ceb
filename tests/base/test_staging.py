import itertools
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest

from speechecoc import InputError
from speechecoc.base.outputs import write_text
from speechecoc.base.scratch import sweep
from speechecoc.base.staging import result_folder, staged_files

NAMES = {"name": "words", "files": ["metrics", "model", "page"], "folders": ["figures"]}
OLD = {"metrics": "old", "model": "old", "figures/a": "old", "figures/b": "old"}
NEW = {"metrics": "new", "page": "new", "figures/a": "new", "figures/deep/c": "new"}
USERS = {"notes": "mine", "figures/mine": "mine"}


def fill(folder, files):
    for name, text in files.items():
        write_text(folder / name, text)


def save(out, files, **options):
    with result_folder(out, **NAMES, **{"overwrite": True, **options}) as staging:
        fill(staging.folder, files)
    return staging.out


def seen(folder):
    """What a user reads there."""
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {
        name: path.read_text(encoding="utf-8")
        for name, path in files.items()
        if path.is_file() and not name.startswith(".") and "/." not in name
    }


def litter(folder):
    return [p for p in folder.rglob("*") if p.name.startswith(".speechecoc") or p.is_symlink()]


@pytest.fixture
def used(tmp_path):
    out = save(tmp_path / "out", OLD)
    fill(out, USERS)
    return out


@pytest.mark.parametrize("spelling", ["plain", "dot", "link"])
def test_stale_files_go_and_the_users_own_stay(used, tmp_path, monkeypatch, spelling):
    (tmp_path / "link").symlink_to(used)
    monkeypatch.chdir(used)
    save({"plain": used, "dot": Path(), "link": Path("../link")}[spelling], NEW)
    assert seen(Path()) == NEW | USERS
    assert not litter(used)


# Each child is forked from one small process, and stops at its nth change to the file system.
STOPPING = f"""
import errno, os, signal, sys
from pathlib import Path
import filelock
from speechecoc.base.staging import result_folder

def refuse(*args, **kwargs):
    raise OSError(errno.EPERM, "no links here")

def attempt(out, step, how):
    def hook(event, args):
        nonlocal step
        if event in ("os.rename", "os.link", "os.symlink", "os.remove", "os.mkdir", "os.rmdir"):
            step -= 1
            if step == 0 and how == "fail":
                raise OSError(errno.ENOSPC, "full")
            if step == 0:
                os.kill(os.getpid(), signal.SIGKILL)
    if how == "kill without links":
        os.symlink = os.link = refuse
    sys.addaudithook(hook)
    try:
        with result_folder(out, **{NAMES}, overwrite=True) as staging:
            for name, text in {NEW}.items():
                staging.path(out / name).write_text(text)
    finally:
        os._exit(int(step <= 0))

for line in sys.stdin:
    step, out = line.rstrip().split(" ", 1)
    if not os.fork():
        attempt(Path(out), int(step), sys.argv[1])
    print(os.wait()[1], flush=True)
"""


@pytest.mark.parametrize("how", ["kill", "fail", "kill without links"])
def test_a_stop_at_any_step_leaves_the_old_result_or_the_new(tmp_path, how):
    outcomes = []
    command = [sys.executable, "-c", STOPPING, how]
    with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as child:
        for step in itertools.count(1):
            out = save(tmp_path / str(step), OLD)
            fill(out, USERS)
            print(step, out, file=child.stdin, flush=True)
            stopped = int(child.stdout.readline())
            before = seen(out)
            sweep(out)
            outcomes.append(seen(out))
            assert outcomes[-1] in (OLD | USERS, NEW | USERS), step
            if how == "kill without links":
                assert before.items() <= outcomes[-1].items(), step
            elif how == "kill":
                assert before == outcomes[-1], step
            assert not {"old", "new"} <= set(before.values()), step
            assert not litter(out), step
            if not stopped:
                break
    assert OLD | USERS in outcomes and outcomes[-3:] == [NEW | USERS] * 3


def test_a_failed_write_names_the_final_file_and_changes_nothing(used):
    with pytest.raises(OSError) as caught, result_folder(used, **NAMES, overwrite=True) as staging:
        fill(staging.folder, NEW)
        raise OSError(28, "No space left on device", str(staging.folder / "model"))
    assert caught.value.filename == str(used / "model")
    assert seen(used) == OLD | USERS and not litter(used)


def test_a_failed_run_leaves_no_folder(tmp_path):
    with pytest.raises(KeyError), result_folder(tmp_path / "a" / "b", **NAMES, overwrite=False):
        raise KeyError
    assert not list(tmp_path.iterdir())


def test_an_old_result_needs_overwrite(used):
    with pytest.raises(InputError, match=r"metrics exists.*--overwrite"):
        save(used, NEW, overwrite=False)


def test_a_file_that_appears_meanwhile_needs_overwrite_too(tmp_path):
    refused = pytest.raises(InputError, match="page exists")
    with refused, result_folder(tmp_path, **NAMES, overwrite=False) as staging:
        fill(staging.folder, NEW)
        fill(tmp_path, {"page": "mine"})
    assert seen(tmp_path) == {"page": "mine"}


@pytest.mark.parametrize("name", ["metrics", "model", "figures/b"])
def test_an_input_is_neither_replaced_nor_removed_as_stale(used, name):
    with pytest.raises(InputError, match=f"{name} is an input"):
        save(used, NEW, inputs=[used / name], overwrite=False)
    refused = pytest.raises(InputError, match=f"{name} is an input")
    with refused, result_folder(used, **NAMES, overwrite=True) as staging:
        staging.add_inputs([used / "notes", used / name])
        pytest.fail("the work began")
    assert seen(used) == OLD | USERS


def test_an_input_is_safe_from_a_file_whose_name_was_not_known(used):
    with pytest.raises(InputError, match="mine is an input"):
        save(used, {"figures/mine": "new"}, inputs=[used / "figures/mine"])
    assert seen(used) == OLD | USERS


def test_an_unwritable_place_is_found_on_entering(used):
    refused = pytest.raises(InputError, match="notes is not a folder")
    with refused, result_folder(used / "notes" / "out", **NAMES, overwrite=True):
        pytest.fail("the work began")


HOLDING = f"""
import sys
from speechecoc.base.staging import result_folder
with result_folder(None, **{NAMES}, overwrite=False) as staging:
    (staging.folder / "model").write_text("half")
    print(staging.out, flush=True)
    sys.stdin.read()
"""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_folder_is_held_for_as_long_as_its_run_lives(tmp_path, monkeypatch, stop):
    monkeypatch.chdir(tmp_path)
    first = Path("runs/words")
    with subprocess.Popen([sys.executable, "-c", HOLDING], stdin=-1, stdout=-1, text=True) as child:
        assert child.stdout.readline() == f"{first}\n"
        with pytest.raises(InputError, match="being written by another run"):
            save(first, NEW)
        assert save(None, NEW, overwrite=False) == Path("runs/words-2")
        assert len(list(first.rglob("model"))) == 1
        os.kill(child.pid, stop)
        child.wait()
    assert save(None, NEW, overwrite=False) == first
    assert seen(first) == NEW and not litter(tmp_path)
    assert save(None, OLD, overwrite=False) == Path("runs/words-3")
    assert save(None, OLD, overwrite=True) == first


def test_runs_that_start_together_get_a_folder_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    barrier = Barrier(8)

    def run(number):
        barrier.wait()
        return save(None, {"metrics": str(number)}, overwrite=False)

    with ThreadPoolExecutor(8) as pool:
        folders = list(pool.map(run, range(8)))
    assert [seen(folder) for folder in folders] == [{"metrics": str(n)} for n in range(8)]


def test_a_set_of_files_appears_together_or_not_at_all(tmp_path):
    files = [tmp_path / "grids" / name for name in ("a/x.TextGrid", "b/x.TextGrid")]
    with pytest.raises(KeyError), staged_files(files, inputs=[], overwrite=False) as staging:
        write_text(staging.path(files[0]), "one")
        raise KeyError
    assert not list(tmp_path.iterdir())
    with staged_files(files, inputs=[], overwrite=False) as staging:
        for file in files:
            write_text(staging.path(file), "one")
        assert not seen(tmp_path)
    assert seen(tmp_path) == {"grids/a/x.TextGrid": "one", "grids/b/x.TextGrid": "one"}


def test_only_the_same_files_are_held_against_a_second_command(tmp_path):
    def write(name):
        with staged_files([tmp_path / name], inputs=[], overwrite=True) as staging:
            write_text(staging.path(tmp_path / name), name)

    with staged_files([tmp_path / "a.csv"], inputs=[], overwrite=True):
        write("b.csv")
        with pytest.raises(InputError, match=r"a\.csv is being written"):
            write("a.csv")
    assert seen(tmp_path) == {"b.csv": "b.csv"}
