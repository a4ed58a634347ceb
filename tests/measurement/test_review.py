"""The review in the report, in a browser. A script beside the page plays the reviewer."""

import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

import speechecoc as se
from speechecoc.measurement import review

REVIEWER = """
const part = (name) => document.getElementById(`review-${name}`);
const status = () => part("status").textContent;
const changed = () =>
  new Promise((done) => new MutationObserver(done).observe(part("status"), {childList: true}));
const after = (act) => { const later = changed(); act(); return later; };
const press = (key) =>
  after(() => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})));
const pick = (name, value) => after(() => { part(name).value = value; part(name).onchange(); });
let saved;
URL.createObjectURL = (blob) => "#";
Blob = class { constructor(parts) { saved = parts.join(""); } };
HTMLAnchorElement.prototype.click = () => {};
(async () => {
  if (!status()) await changed();
  const seen = {};
  STEPS
  document.title = JSON.stringify(seen);
})();
"""


@pytest.fixture
def browse(needs, tmp_path):
    browser = needs(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom virtual-time-budget=20000"
    command = [browser, *(f"--{flag}" for flag in flags.split())]
    command.append(f"--user-data-dir={tmp_path / 'profile'}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")

    def run(page, steps):
        page.with_name("reviewer.js").write_text(REVIEWER.replace("STEPS", steps), "utf-8")
        page.write_text(page.read_text("utf-8") + '<script src="reviewer.js"></script>', "utf-8")
        shown = subprocess.run([*command, page.as_uri()], capture_output=True, timeout=300)
        return json.loads(
            html.unescape(re.search("<title>(.*?)</title>", shown.stdout.decode())[1])
        )

    return run


def test_choices_made_with_keys_reach_the_next_table(browse, tmp_path, monkeypatch):
    monkeypatch.setattr(review, "TOKENS_IN_FILE", 3)
    corpus = se.make("reader", "synthetic", talkers=1, repeats=2).read(tmp_path / "corpus")
    word = "</script><b>&"
    corpus.segments[5] = replace(corpus.segments[5], extra={"word": word})
    before = se.measure(corpus, out=tmp_path / "v #1.csv").tokens()
    page = tmp_path / "v #1.html"
    sound = re.search('"sound":"(.{200})', (tmp_path / "v #1-audio" / "1.js").read_text("utf-8"))
    assert sound[1] not in page.read_text("utf-8")
    seen = browse(
        page,
        f"""
        await pick("show", "all");
        await pick("word", {json.dumps(word.upper())});
        seen.status = status();
        const {{ width, height }} = part("picture");
        const pen = part("picture").getContext("2d");
        const column = pen.getImageData(0.45 * width, 0, 1, height).data;
        seen.ink = [...column].filter((_, i) => i % 4 === 3).reverse();
        seen.second = part("candidates").children[1].textContent;
        const source = AudioBufferSourceNode.prototype;
        source.start = function () {{ seen.seconds = this.buffer.duration; }};
        press("p");
        await press("2");
        await pick("word", "");
        await pick("label", "i");
        await press("r"); await press("r"); await press("u"); await press("s");
        seen.saved = saved;
        """,
    )
    assert seen["status"].startswith(f"1 of 1 · {before.label[5]} · {word} · talker01")
    assert seen["seconds"] == pytest.approx(before.duration[5] + 0.1, abs=0.001)

    def ink(hz):
        return seen["ink"][round(hz / 5500 * len(seen["ink"]))]

    assert ink(before.F2[5]) > ink((before.F2[5] + before.F3[5]) / 2) + 30
    (tmp_path / "mine.csv").write_text(seen["saved"], "utf-8")
    after = se.measure(corpus, corrections=tmp_path / "mine.csv").tokens()
    offered = [int(hz) for hz in seen["second"].split()[1:3]]
    assert after.loc[5, ["F1", "F2"]].tolist() == pytest.approx(offered, abs=0.6)
    assert after.label[after.correction == "reject"].tolist() == ["i"]
