import os
import re
import shutil
import subprocess

from matplotlib.figure import Figure

from speechecoc.report.page import Section, write_page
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


def test_a_browser_shows_every_figure_and_sound_offline(segment_run, frame_run, needs, tmp_path):
    browser = needs(shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")
    for run, expected in ((segment_run, "Vowel chart"), (frame_run, "Posteriors")):
        page = (run / "report.html").read_text(encoding="utf-8")
        assert (
            expected in page
            and "Theorem 1" in page
            and "http" not in re.sub(r'"data:[^"]*"|http-equiv', "", page)
        )
        probed = page.replace(
            "default-src 'none'", "default-src 'none'; script-src 'unsafe-inline'"
        )
        (tmp_path / "page.html").write_text(probed + PROBE, encoding="utf-8")
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
        flags += " disable-component-update disable-sync dump-dom"
        command = [
            browser,
            *(f"--{flag}" for flag in flags.split()),
            f"--user-data-dir={tmp_path / 'profile'}",
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--no-sandbox")
        shown = subprocess.run(
            [*command, (tmp_path / "page.html").as_uri()], capture_output=True, timeout=300
        )
        figures, sounds = len(list((run / "figures").iterdir())), page.count("<audio")
        assert figures == 5 and sounds > 0
        assert f"<title>images {figures} sounds {sounds}</title>".encode() in shown.stdout
