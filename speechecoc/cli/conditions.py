"""The options that choose tokens by their context."""

from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from ..corpus.conditions import Conditions
from .options import parse_selection

Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=VALUE,...",
        help="Only tokens like this: not_word=the,a or next=N,M or stress=1 or min_duration=0.05.",
    ),
]
Classes = Annotated[
    list[str] | None,
    typer.Option(
        "--class",
        metavar="'NAME KEY=VALUE ...'",
        help="A class for the tokens like this: 'IN label=IH next=N,M,NG'.",
    ),
]
Speakers = Annotated[
    Path | None,
    typer.Option(metavar="FILE.csv", help="A table of speakers, whose columns each token gets."),
]


def parse_where(texts: list[str] | None) -> Conditions | None:
    """An empty text is no condition, which lifts those of a model."""
    if not texts:
        return None
    conditions: Conditions = {}
    for text in filter(None, texts):
        key, equals, value = (part.strip() for part in text.partition("="))
        if not key or not equals:
            raise InputError(f"a condition is KEY=VALUE, such as next=N,M, not '{text}'")
        if key in conditions:
            raise InputError(f"the condition {key} is given twice; put commas between its values")
        wanted = parse_selection(value)
        conditions[key] = wanted if isinstance(wanted, str) else [*wanted]
    return conditions


def parse_classes(texts: list[str] | None) -> dict[str, Conditions] | None:
    classes = {}
    for text in texts or ():
        name, *conditions = text.split() or [""]
        if not name or "=" in name or name in classes:
            raise InputError(
                f"--class takes a new name and conditions, as in 'IN next=N,M', not '{text}'"
            )
        classes[name] = parse_where(conditions) or {}
    return classes or None
