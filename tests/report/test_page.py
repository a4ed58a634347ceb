import base64
import io
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from matplotlib.figure import Figure

from speechecoc.report.page import Section, Sound, write_page
from speechecoc.report.vowel_chart import draw_vowel_chart

# Counts what the browser could decode. The page's own policy forbids scripts, so it is lifted.
PROBE = """<script>addEventListener("load", () => { document.title = "images " +
[...document.images].filter(image => image.naturalWidth > 100).length + " sounds " +
[...document.querySelectorAll("audio")].filter(sound => sound.duration > 0.1).length })</script>"""


def test_labels_stay_text_in_the_page_and_its_figures(tmp_path):
    labels, figure = ["<script>x</script>", r"$\oops$"], Figure()
    axes = figure.subplots()
    draw_vowel_chart(axes, [300, 700], [2200, 1200], labels)
    axes.set_title(labels[1])
    section = Section(labels[0], labels, {labels[0]: [labels, labels]}, {"../Chart": figure})
    write_page(tmp_path / "page.html", labels[0], [section], tmp_path / "figures")
    assert "<script" not in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert [path.name for path in (tmp_path / "figures").iterdir()] == ["chart.svg"]
    assert axes.xaxis_inverted() and axes.yaxis_inverted()


def test_a_log_axis_shows_powers_and_not_their_markup(tmp_path):
    figure = Figure()
    figure.subplots().loglog([1, 1000], [0.02, 0.5])
    write_page(tmp_path / "page.html", "", [Section("", figures={"log": figure})], tmp_path)
    dollar_glyph = re.compile(r'href="#DejaVuSans-(24|7)"')
    assert not dollar_glyph.search((tmp_path / "log.svg").read_text(encoding="utf-8"))
    figure.axes[0].set_xlabel("$x$")
    write_page(tmp_path / "page.html", "", [Section("", figures={"log": figure})], tmp_path)
    assert dollar_glyph.search((tmp_path / "log.svg").read_text(encoding="utf-8"))


def test_a_name_that_is_not_utf_8_is_drawn_and_written(tmp_path):
    name, figure = "caf\udce9", Figure(layout="constrained")
    axes = figure.subplots()
    axes.bar([0, 1], [1, 2], tick_label=[name, "$x"], label=name)
    axes.legend()
    write_page(tmp_path / "page.html", name, [Section(name, figures={"bars": figure})], tmp_path)
    assert "<h1>caf%E9</h1>" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert (tmp_path / "bars.svg").read_text(encoding="utf-8").count("<!-- caf%E9 -->") == 2


@pytest.fixture
def decoded(needs, tmp_path):
    """How many of a page's figures and sounds a browser decodes. The page gets a script."""
    browser = needs(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom"
    command = [browser, *(f"--{flag}" for flag in flags.split())]
    command.append(f"--user-data-dir={tmp_path / 'profile'}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")

    def count(path):
        page = path.read_text(encoding="utf-8")
        page = page.replace("default-src 'none'", "default-src 'none'; script-src 'unsafe-inline'")
        path.write_text(page + PROBE, encoding="utf-8")
        shown = subprocess.run([*command, path.as_uri()], capture_output=True, timeout=300)
        return tuple(
            map(int, re.search(rb"<title>images (\d+) sounds (\d+)", shown.stdout).groups())
        )

    return count


def test_a_browser_shows_every_figure_and_sound_offline(segment_run, frame_run, decoded, tmp_path):
    for run, expected in ((segment_run, "Vowel chart"), (frame_run, "Posteriors")):
        page = (run / "report.html").read_text(encoding="utf-8")
        assert expected in page and "Theorem 1" in page
        assert "http" not in re.sub(r'"data:[^"]*"|http-equiv', "", page)
        figures, sounds = len(list(run.glob("figures/*.svg"))), page.count("<audio")
        assert figures == 5 and sounds == len(list(run.glob("report-audio/*.wav"))) > 0
        moved = shutil.copytree(run, tmp_path / run.name)
        assert decoded(moved / "report.html") == (figures, sounds)


def test_the_page_alone_holds_no_voice_and_still_shows(decoded, tmp_path):
    wav, figure = io.BytesIO(), Figure()
    soundfile.write(wav, np.sin(np.arange(4000)), 8000, format="wav")
    figure.subplots().plot([1, 2])
    section = Section("", tables={"": [["Sound"], [Sound(wav.getvalue())]]}, figures={"x": figure})
    write_page(path := tmp_path / "out" / "ə #1?.html", "", [section])
    page = path.read_text(encoding="utf-8")
    assert "in the folder <code>ə #1?-audio</code> beside it" in page
    embedded = re.findall(r'"data:[^,]*,([^"]*)"', page)
    assert [base64.b64decode(content)[:5] for content in embedded] == [b"<?xml"]
    shutil.copy(path, tmp_path / "shared.html")
    assert decoded(path) == (1, 1)
    assert decoded(tmp_path / "shared.html") == (1, 0)
