"""Options that several commands share."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from ..base.errors import InputError


def _load_plugins(files: list[Path] | None) -> list[Path] | None:
    for file in files or []:
        from ..host.local import load_plugin

        load_plugin(file)
    return files


PluginFiles = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE", help="A .py file of plugins.", callback=_load_plugins),
]
ReaderName = Annotated[
    str | None,
    typer.Option("--reader", metavar="NAME", help="The layout.", show_default="recognised"),
]
ReaderSettings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="An option of the reader.")
]
Jobs = Annotated[int | None, typer.Option(min=1, help="Cores to use.", show_default="all")]
OutFolder = Annotated[
    Path | None, typer.Option("--out", help="The output folder.", show_default="a new one in runs/")
]
Select = Annotated[
    str | None,
    typer.Option(
        help="vowels, all, labels with commas between, or a regular expression.",
        show_default="as in training",
    ),
]
Map = Annotated[
    list[str] | None,
    typer.Option(
        "--map",
        metavar="LABEL=CLASS,...",
        help="The class of some labels, or timit39 or timit48.",
        show_default="as in training",
    ),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]


def parse_settings(settings: list[str] | None) -> dict[str, Any]:
    """``KEY=VALUE`` texts as a dict. A value is TOML, but a string needs no quotes."""
    parsed = {}
    for setting in settings or []:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not '{setting}'")
        try:
            parsed[key.strip()] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            # A shell strips the quotes from ["a","b"].
            listed = text.startswith("[") and text.endswith("]")
            parsed[key.strip()] = (
                [part.strip() for part in text[1:-1].split(",")] if listed else text
            )
    return parsed


def parse_selection(text: str) -> str | list[str]:
    """A list, unless there is no comma outside a regular expression's ``{1,2}``."""
    parts = re.split(r",(?!\d*\})", text)
    return [part.strip() for part in parts] if len(parts) > 1 else text


def parse_map(texts: list[str] | None) -> str | dict[str, str] | None:
    """A folding's name, a TOML table as in a recipe, or ``LABEL=CLASS`` pairs."""
    if not texts:
        return None
    if len(texts) == 1:
        value = parse_settings([f"map={texts[0]}"])["map"]
        if isinstance(value, dict) or "=" not in texts[0]:
            return value if isinstance(value, dict) else texts[0]
    # SAMPA marks a syllabic consonant with "=", so the last one divides.
    pairs = [pair.strip().rpartition("=") for text in texts for pair in text.split(",")]
    if wrong := [name for label, _, name in pairs if not label]:
        raise InputError(f"--map takes LABEL=CLASS, not '{wrong[0]}'")
    return {label.strip(): name.strip() for label, _, name in pairs}


def reader_options(
    name: str | None, settings: list[str] | None
) -> tuple[str | None, dict[str, Any]]:
    """The reader and its options, with ``speakers.A=anna`` as a table.

    A recipe's spelling, ``corpus.reader=NAME`` and ``corpus.reader.KEY``, works too.
    """
    given = parse_settings(settings)
    name = given.pop("corpus.reader", name)
    options: dict[str, Any] = {}
    for dotted, value in given.items():
        key, _, inner = dotted.removeprefix("corpus.reader.").partition(".")
        table = options.get(key)
        options[key] = (
            (table if isinstance(table, dict) else {}) | {inner: value} if inner else value
        )
    return name, options
