"""``speechecoc recipes``."""

from typing import Annotated

import typer

from .printing import print_table


def recipes(
    name: Annotated[str | None, typer.Argument(help="The recipe to print.")] = None,
) -> None:
    """List the shipped recipes, or print one to copy."""
    from ..recipe.loading import read_toml, recipe_file, shipped

    if name is not None:
        typer.echo(recipe_file(name).read_text(encoding="utf-8"), nl=False)
        return
    rows = [[name, read_toml(file)["description"]] for name, file in shipped().items()]
    print_table("", [["Recipe", "What it does"], *rows])
