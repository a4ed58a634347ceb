"""``speechecoc evaluate``."""

from pathlib import Path
from typing import Annotated

import typer

from .options import (
    Jobs,
    Map,
    OutFolder,
    Overwrite,
    PluginFiles,
    ReaderName,
    ReaderSettings,
    Select,
    parse_map,
    parse_selection,
    reader_options,
)
from .results import print_result


def evaluate(
    model: Annotated[Path, typer.Argument(help="A model.onnx.")],
    corpus: Annotated[Path, typer.Argument(help="A labelled corpus or table.")],
    out: OutFolder = None,
    select: Select = None,
    mapping: Map = None,
    reader: ReaderName = None,
    settings: ReaderSettings = None,
    jobs: Jobs = None,
    overwrite: Overwrite = False,
    plugin: PluginFiles = None,
) -> None:
    """Test a stored model on another labelled corpus."""
    from ..evaluation.evaluating import Test
    from ..tasks.job import Job

    job = Job(model, jobs, select and parse_selection(select), parse_map(mapping))
    print_result(Test(job, corpus, *reader_options(reader, settings)).saved(out, overwrite))
