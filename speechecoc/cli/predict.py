"""``speechecoc predict``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from .conditions import Where, parse_where
from .options import (
    Jobs,
    Map,
    Overwrite,
    PluginFiles,
    ReaderName,
    ReaderSettings,
    Select,
    parse_map,
    parse_selection,
    reader_options,
)
from .printing import print_skipped


def predict(
    model: Annotated[Path, typer.Argument(help="A model.onnx.")],
    inputs: Annotated[list[Path], typer.Argument(help="Recordings, corpora or tables.")],
    out: Annotated[
        Path | None,
        typer.Option(help="A .csv, .TextGrid, .ctm or .ark file.", show_default="CSV, printed"),
    ] = None,
    select: Select = None,
    mapping: Map = None,
    where: Where = None,
    tier: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The new tier of a TextGrid.", show_default="predicted"),
    ] = None,
    reader: ReaderName = None,
    settings: ReaderSettings = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    plugin: PluginFiles = None,
) -> None:
    """Classify with a stored model."""
    from ..prediction import predicting

    name, options = reader_options(reader, settings)
    skipped = predicting.predict(
        model,
        inputs,
        out,
        select=select and parse_selection(select),
        map=parse_map(mapping),
        where=parse_where(where),
        tier=tier,
        reader=name,
        options=options,
        jobs=jobs,
        overwrite=overwrite,
    )
    print_skipped([asdict(entry) for entry in skipped])
