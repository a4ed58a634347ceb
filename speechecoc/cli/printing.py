"""Tables and lists on the terminal. Users' text is never taken as markup."""

from collections.abc import Sequence
from typing import Any

import typer

from ..base.errors import listed
from ..base.text import encodable

SHOWN_SKIPS = 10
SHOWN_ITEMS = 120


def print_table(caption: str, rows: Sequence[Sequence[Any]]) -> None:
    """The first row is the header."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*map(str, rows[0]), box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows[1:]:
        table.add_row(*(inline(str(cell)) for cell in row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    for column in table.columns:
        column.overflow = "fold"
    typer.echo(f"\n{caption}" if caption else "", nl=bool(caption))
    console.print(table)


def print_skipped(items: Sequence[dict[str, Any]], rest: str | None = None) -> None:
    """On standard error. Given where the ``rest`` can be found, only the first few."""
    shown = items[:SHOWN_SKIPS] if rest else items
    if items:
        typer.echo(f"Skipped {len(items):,}:", err=True)
    for item in shown:
        time = "" if item["start"] is None else f" at {item['start']:.3f} s"
        typer.echo(inline(f"  {item['file']}{time}: {item['cause']}"), err=True)
    if len(shown) < len(items):
        typer.echo(f"  and {len(items) - len(shown):,} more, listed in {rest}", err=True)


def inline(value: Any) -> str:
    """One line, with control characters spelled out so that a label cannot drive the terminal."""
    if isinstance(value, dict):
        value = [
            f"{key} ({inline(inner)})" if isinstance(inner, dict | list) else f"{key} {inner}"
            for key, inner in value.items()
        ]
    if isinstance(value, list):
        return listed(list(map(inline, value)), SHOWN_ITEMS)
    text = f"{value:,}" if type(value) in (int, float) else encodable(str(value))
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
