"""``speechecoc run``."""

import itertools
import logging
from pathlib import Path
from typing import Annotated

import typer

from .options import Jobs, Overwrite, PluginFiles, parse_settings
from .printing import print_skipped, print_table


def run(
    recipe: Annotated[str, typer.Argument(help="A shipped recipe's name, or a TOML file.")],
    data: Annotated[Path | None, typer.Option(help="The corpus: a folder or a file.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a recipe key.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The output folder.", show_default="a new one in runs/")
    ] = None,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    overwrite: Overwrite = False,
    plugin: PluginFiles = None,
) -> None:
    """Train a recipe, test it on unheard speakers, and export the model."""
    from ..experiment import running
    from ..experiment.result import Experiment
    from ..report.summary import summary_section

    log = logging.getLogger("speechecoc")
    log.handlers, log.level = [logging.StreamHandler()], logging.INFO
    if out is None:
        name = Path(recipe).stem
        folders = (Path("runs", name if n == 1 else f"{name}-{n}") for n in itertools.count(1))
        out = next(folder for folder in folders if overwrite or not folder.exists())
    result = running.run(
        recipe,
        data,
        settings=parse_settings(settings),
        out=out,
        overwrite=overwrite,
        jobs=jobs,
        scheduler=scheduler,
    )
    if isinstance(result, Experiment):
        print_skipped(result.metrics["skipped_items"], rest="metrics.json")
        summary = summary_section(result.metrics, result.recipe.task)
    else:
        summary = result.sections[0]
    for caption, rows in summary.tables.items():
        print_table(caption, rows)
    for note in summary.notes:
        typer.echo(note)
    typer.echo(f"Report: {out / 'report.html'}")
    if (out / "model.onnx").exists():
        typer.echo(f"Model:  {out / 'model.onnx'}")
    if result.recipe.afterword:
        typer.echo(f"\n{result.recipe.afterword.strip()}")
