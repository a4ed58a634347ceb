"""``speechecoc predict``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from .options import Jobs, Overwrite, PluginFiles, parse_settings
from .printing import print_skipped


def predict(
    model: Annotated[Path, typer.Argument(help="A model.onnx.")],
    inputs: Annotated[list[Path], typer.Argument(help="Recordings, corpora or tables.")],
    out: Annotated[
        Path | None,
        typer.Option(help="A .csv, .TextGrid, .ctm or .ark file.", show_default="CSV, printed"),
    ] = None,
    reader: Annotated[str | None, typer.Option(help="The reader, if not recognised.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A reader's option.")
    ] = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    plugin: PluginFiles = None,
) -> None:
    """Classify with a stored model."""
    from ..prediction import predicting

    skipped = predicting.predict(
        model,
        inputs,
        out,
        reader=reader,
        options=parse_settings(settings),
        jobs=jobs,
        overwrite=overwrite,
    )
    print_skipped([asdict(entry) for entry in skipped])
