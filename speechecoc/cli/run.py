"""``speechecoc run``."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Jobs, OutFolder, Overwrite, PluginFiles, parse_settings
from .results import print_result


def run(
    recipe: Annotated[str, typer.Argument(help="A shipped recipe's name, or a TOML file.")],
    data: Annotated[Path | None, typer.Option(help="The corpus: a folder or a file.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a recipe key.")
    ] = None,
    out: OutFolder = None,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    overwrite: Overwrite = False,
    plugin: PluginFiles = None,
) -> None:
    """Train a recipe, test it on unheard speakers and sentences, and export the model."""
    from ..experiment.running import Run

    plan = Run(recipe, data, parse_settings(settings), jobs, scheduler)
    print_result(plan.saved(out, overwrite))
    if plan.recipe.afterword:
        typer.echo(f"\n{plan.recipe.afterword.strip()}")
