import os
import signal
import subprocess
import sys
import time

import pytest

from speechecoc.base.outputs import write_text
from speechecoc.base.scratch import FOREIGN_SECONDS, scratch_folder, sweep

WORKING = """
import platform, sys
from pathlib import Path
from speechecoc.base.outputs import atomic
from speechecoc.base.scratch import scratch_folder

folder = Path(sys.argv[1])
if sys.argv[2:]:
    platform.node = lambda: sys.argv[2]
with scratch_folder(folder) as scratch, atomic(folder / "x.features") as temporary:
    (scratch / "spilled").touch()
    temporary.touch()
    print(flush=True)
    sys.stdin.read()
"""


def working(*arguments):
    child = subprocess.Popen([sys.executable, "-c", WORKING, *arguments], stdin=-1, stdout=-1)
    assert child.stdout.readline()
    return child


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_the_next_write_sweeps_up_after_a_killed_process_but_not_a_live_one(tmp_path, stop):
    with working(tmp_path) as child:
        live = set(tmp_path.rglob("*"))
        sweep(tmp_path)
        assert set(tmp_path.rglob("*")) == live and len(live) == 4
        child.send_signal(stop)
        child.wait()
    write_text(tmp_path / "next", "")
    assert [path.name for path in tmp_path.iterdir()] == ["next"]


def test_another_hosts_files_stay_until_they_are_old_since_its_locks_may_not_show(tmp_path):
    with working(tmp_path, "elsewhere") as child:
        child.kill()
    sweep(tmp_path)
    assert len(list(tmp_path.rglob("spilled"))) == len(list(tmp_path.glob("*.features"))) == 1
    long_ago = time.time() - FOREIGN_SECONDS - 1
    for path in tmp_path.iterdir():
        os.utime(path, (long_ago, long_ago))
    sweep(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_scratch_folder_is_private_and_leaves_only_the_users_files(tmp_path):
    (own := tmp_path / ".speechecoc-notes").touch()
    with pytest.raises(KeyError), scratch_folder(tmp_path) as folder:
        (folder / "file").touch()
        assert folder.stat().st_mode & 0o777 == 0o700
        raise KeyError
    assert list(tmp_path.iterdir()) == [own]
