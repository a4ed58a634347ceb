"""The ``inspect`` command."""

import json
import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from ..host import defaults
from .options import PluginFiles, ReaderName, ReaderSettings, reader_options
from .printing import inline

SHOWN_PLACES = 5
KEY_WIDTH = 15
COUNTS = ("labels", "speakers", "folds", "splits", "rates", "channels")


def inspect(
    path: Annotated[Path, typer.Argument(help="A corpus, table, label file or model.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print everything, as JSON.")] = False,
    reader: ReaderName = None,
    settings: ReaderSettings = None,
    decode: Annotated[
        bool, typer.Option("--decode", help="Read all audio, not only headers, to find damage.")
    ] = False,
    plugin: PluginFiles = None,
) -> None:
    """Show a corpus's speakers, labels, durations, rates and problems, or a model's metadata."""
    if path.suffix.lower() == ".onnx" or (
        str(path) in defaults.MODEL_LEXICONS and not path.exists()
    ):
        from ..tasks.sessions import open_model

        summary = dict(open_model(path).metadata)
    else:
        from ..corpus.summary import summarise

        name, options = reader_options(reader, settings)
        summary = summarise(path, name, options=options, decode=decode)
    # Plain printing, so that no label is taken for markup.
    print(json.dumps(summary, indent=2) if as_json else "\n".join(_lines(summary)))
    if summary.get("kind") == "corpus" and not summary["usable"]:
        typer.echo(f"{path}: no usable segments: {_first_cause(summary)}", err=True)
        raise typer.Exit(1)


def _first_cause(summary: dict[str, Any]) -> str:
    return inline(next((problem["cause"] for problem in summary["problems"]), "it is empty"))


def _lines(summary: dict[str, Any]) -> Iterator[str]:
    width = max(shutil.get_terminal_size().columns, 60)
    for key, value in summary.items():
        if key in ("problems", "notes") or (not value and key not in ("segments", "usable")):
            continue
        if key == "tiers":
            value = [f"{tier['name']} ({tier['segments']:,})" for tier in value]
        elif key in COUNTS and isinstance(value, dict):
            value = [f"{name} ({count:,})" for name, count in value.items()]
        title = key.replace("_", " ")
        if key in ("labels", "speakers", "columns"):
            title = f"{len(value):,} {title}"
        yield textwrap.fill(
            inline(value).replace(" (", "\0("),  # A count stays on the line of its name.
            width,
            initial_indent=f"{title:<{KEY_WIDTH - 1}} ",
            subsequent_indent=" " * KEY_WIDTH,
            break_long_words=False,
            break_on_hyphens=False,
        ).replace("\0", " ")
    for note in summary.get("notes", ()):
        yield f"Note: {inline(note)}"
    if "problems" in summary:
        yield from _problem_lines(summary["problems"])


def _problem_lines(problems: list[dict[str, Any]]) -> Iterator[str]:
    """Every cause, with the first few places where it occurs."""
    places = defaultdict(list)
    for problem in problems:
        start, end = problem["start"], problem["end"]
        times = f" {start:.3f}-{end:.3f} s" if start is not None and end is not None else ""
        places[problem["cause"]].append(problem["file"] + times)
    yield f"Problems: {len(problems):,}" if problems else "No problems found."
    for cause, where in places.items():
        more = len(where) - SHOWN_PLACES
        rest = f" and {more:,} more (--json lists all)" if more > 0 else ""
        yield f"  {inline(where[:SHOWN_PLACES])}{rest}: {inline(cause)}"
