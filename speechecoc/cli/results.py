"""What ``run`` and ``evaluate`` print."""

from typing import TYPE_CHECKING

import typer

from .printing import inline, print_skipped, print_table

if TYPE_CHECKING:
    from ..report.result import Result


def print_result(result: "Result") -> None:
    """Of a result that has been saved."""
    assert result.folder is not None
    print_skipped(result.metrics.get("skipped_items", []), rest="metrics.json")
    summary = result.summary
    for caption, rows in summary.tables.items():
        print_table(caption, rows)
    for note in summary.notes:
        typer.echo(inline(note))
    typer.echo(f"Report: {inline(result.folder / 'report.html')}")
    if result.model is not None:
        typer.echo(f"Model:  {inline(result.folder / 'model.onnx')}")
