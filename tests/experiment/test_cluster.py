import os
import subprocess
import sys

import numpy as np

import speechecoc as se

# Ends its worker process, once, in the middle of extraction.
FATAL = """
import os, pathlib
import speechecoc as se

class Fatal(se.SegmentExtractor):
    def segments(self, xp, audio, segments, rate):
        flag = pathlib.Path(__file__).with_name("armed")
        if isinstance(rate, int) and type(audio).__module__ == "numpy" and len(segments) > 20:
            try:
                flag.unlink()
                os._exit(1)
            except FileNotFoundError:
                pass
        return xp.astype(segments[:, 1:] - segments[:, :1], xp.float32)

@se.hookimpl
def register_extractors(register):
    register("fatal", Fatal)
"""

ON_CLUSTER = """
import os, pathlib, sys
import distributed
import speechecoc as se

if __name__ == "__main__":
    recipe, manifest, folder = sys.argv[1], sys.argv[2], pathlib.Path(sys.argv[3])
    se.load_plugin(folder / "fatal.py")
    settings = {"features.fatal": {}, "search.learner.C": [1, 10], "augment.speeds": [1.05]}
    local = se.run(recipe, manifest, settings=settings)
    (folder / "armed").touch()
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        os.chdir(pathlib.Path(manifest).parent)
        manifest = pathlib.Path(manifest).name
        remote = se.run(recipe, manifest, settings=settings, scheduler=cluster.scheduler_address)
    assert not (folder / "armed").exists(), "no worker died"
    assert remote.predictions.equals(local.predictions)
    assert remote.metrics["search"] == local.metrics["search"]
"""


def test_a_cluster_that_loses_a_worker_gives_the_local_result(quick_recipe, talkers, tmp_path):
    (tmp_path / "fatal.py").write_text(FATAL, encoding="utf-8")
    (tmp_path / "script.py").write_text(ON_CLUSTER, encoding="utf-8")
    (tmp_path / "limit-gb.txt").write_text("0", encoding="utf-8")
    done = subprocess.run(
        [sys.executable, tmp_path / "script.py", quick_recipe, talkers, tmp_path],
        env=os.environ | {"SPEECHECOC_CACHE": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr[-3000:]


def test_two_runs_at_once_share_a_cache(quick_recipe, talkers, tmp_path, monkeypatch):
    from concurrent.futures import ThreadPoolExecutor

    monkeypatch.setenv("SPEECHECOC_CACHE", str(tmp_path))
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda _: se.run(quick_recipe, talkers, jobs=1), range(2)))
    for run in runs:
        cached = se.run(quick_recipe, talkers).dataset.examples.x
        np.testing.assert_allclose(cached, run.dataset.examples.x, atol=1e-3)
    # Each recording, and four copies of non-speech in its place.
    assert len(list(tmp_path.glob("*.features"))) == 6 * 5
