import importlib
import os
import sys

import pytest

from speechecoc.host.registry import registry


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    """An empty working folder on the import path, and a registry that has loaded nothing yet."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    registry.cache_clear()
    yield tmp_path
    registry.cache_clear()
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)


@pytest.fixture
def install(site):
    """Makes modules look installed: each is ``name=source``, or ``None`` for an existing file."""

    def make(distribution, version="1.2", **modules):
        info = site / f"{distribution.replace('-', '_')}-{version}.dist-info"
        info.mkdir()
        header = f"Metadata-Version: 2.1\nName: {distribution}\nVersion: {version}\n"
        (info / "METADATA").write_text(header, encoding="utf-8")
        points = "".join(f"{name} = {name}\n" for name in modules)
        (info / "entry_points.txt").write_text(f"[speechecoc]\n{points}", encoding="utf-8")
        for name, source in modules.items():
            if source is not None:
                (site / f"{name}.py").write_text(source, encoding="utf-8")
        importlib.invalidate_caches()
        os.utime(site, (0, len(list(site.iterdir()))))  # importlib.metadata caches by this time.
        registry.cache_clear()

    return make
