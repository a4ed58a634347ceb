"""The command line. Commands import what they need when they run, so ``--help`` is quick."""

import gc
import io
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn, TextIO

import typer

from ..base.errors import InputError
from ..base.text import encodable
from .align import align
from .cache import cache
from .evaluate import evaluate
from .inspect import inspect
from .measure import measure
from .plugins import plugins
from .predict import predict
from .recipes import recipes
from .run import run

ALLOCATIONS_PER_COLLECTION = 200_000

app = typer.Typer(
    help="Classify vowels and speech frames, and export the whole pipeline as one ONNX file.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (run, predict, evaluate, align, measure, inspect, recipes, plugins, cache):
    app.command()(command)


def main() -> None:
    excepthook = sys.excepthook  # Typer installs its own.
    with _rare_collections(), _utf8(sys.stdout), _utf8(sys.stderr), _progress_messages():
        try:
            app()
        except InputError as error:
            _fail(str(error))
        except OSError as error:
            _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        finally:
            sys.excepthook = excepthook


def _fail(message: str) -> NoReturn:
    print(f"error: {encodable(message)}", file=sys.stderr)
    sys.exit(1)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """By default the collector keeps walking a large corpus's segments, which are no garbage."""
    thresholds = gc.get_threshold()
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _utf8(stream: TextIO) -> Iterator[None]:
    """IPA must survive a pipe under any locale, and so must a file name that is not UTF-8."""
    if not isinstance(stream, io.TextIOWrapper):
        yield
        return
    encoding, errors = stream.encoding, stream.errors
    stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        yield
    finally:
        with suppress(BrokenPipeError):  # It flushes, and `head` may have left.
            stream.reconfigure(encoding=encoding, errors=errors)


@contextmanager
def _progress_messages() -> Iterator[None]:
    log = logging.getLogger("speechecoc")
    handlers, level = log.handlers, log.level
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.handlers = handlers
        log.setLevel(level)
