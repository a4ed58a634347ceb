from types import SimpleNamespace

import psutil
import pytest

from speechecoc.base import memory

MACHINE = 10**10
V2_STAT = "anon 200\nfile 110\nshmem 10\nactive_file 40\ninactive_file 60\n"
V1_STAT = "active_file 1\ntotal_active_file 40\ntotal_inactive_file 60\n"


def version_2(folder, limit):
    files = {"memory.max": limit, "memory.current": 300, "memory.stat": V2_STAT}
    return {f"{folder}/{name}": value for name, value in files.items()}


def version_1(folder, limit):
    files = {"memory.limit_in_bytes": limit, "memory.usage_in_bytes": 300, "memory.stat": V1_STAT}
    return {f"memory/{folder}/{name}": value for name, value in files.items()}


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        (None, {}, MACHINE),
        ("0::/", version_2(".", "max"), MACHINE),
        ("0::/", version_2(".", 1000), 800),
        ("0::/", version_2(".", 100), 0),
        ("0::/job/step", version_2("job", 700) | version_2("job/step", "max"), 500),
        ("4:memory:/docker/1f\n1:cpu,cpuacct:/\n0::/", version_1(".", 1000), 800),
        ("4:memory:/job", version_1(".", 2**63 - 4096) | version_1("job", 600), 400),
        ("4:memory:/", version_1(".", 2**63 - 4096), MACHINE),
    ],
)
def test_the_tightest_limit_counts_and_the_file_cache_is_free(
    membership, files, expected, tmp_path, monkeypatch
):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=MACHINE))
    monkeypatch.setattr(memory, "MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "CONTROL_GROUPS", tmp_path)
    if membership:
        files = files | {"cgroup": membership}
    for name, value in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}".rstrip() + "\n", "ascii")
    assert memory.available_bytes() == expected
