"""The command line. Commands import what they need when they run, so ``--help`` is quick."""

import gc
import io
import sys

import typer

from ..base.errors import InputError
from .cache import cache
from .inspect import inspect
from .measure import measure
from .plugins import plugins
from .predict import predict
from .recipes import recipes
from .run import run

app = typer.Typer(
    help="Classify vowels and speech frames, and export the whole pipeline as one ONNX file.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (run, predict, measure, inspect, recipes, plugins, cache):
    app.command()(command)


def main() -> None:
    # At its default the collector keeps walking a large corpus's segments, which are no garbage.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # IPA must survive a pipe under any locale.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except InputError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
