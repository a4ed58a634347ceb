"""``speechecoc align``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from .options import Jobs, Overwrite, PluginFiles, ReaderName, ReaderSettings, reader_options
from .printing import inline, print_skipped


def align(
    corpus: Annotated[Path, typer.Argument(help="Recordings with transcripts, or just one.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the TextGrids.")],
    lexicon: Annotated[
        str | None,
        typer.Option(
            help="A dictionary file, espeak:LANGUAGE, cmudict, letters or phones.",
            show_default="letters, or cmudict with the model english",
        ),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(help="A frame model's file, or english.", show_default="train on the corpus"),
    ] = None,
    recipe: Annotated[
        str | None,
        typer.Option(
            help="What to train; align needs no download.", show_default="align-pretrained"
        ),
    ] = None,
    reader: ReaderName = None,
    settings: ReaderSettings = None,
    jobs: Jobs = None,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address.")] = None,
    overwrite: Overwrite = False,
    plugin: PluginFiles = None,
) -> None:
    """Give times to the words and phones of transcribed recordings."""
    from ..alignment.aligning import align as align_corpus
    from ..alignment.outputs import GUESSES, REPORT

    name, options = reader_options(reader, settings)
    result = align_corpus(
        corpus,
        out,
        lexicon=lexicon,
        model=model,
        recipe=recipe,
        reader=name,
        options=options,
        overwrite=overwrite,
        jobs=jobs,
        scheduler=scheduler,
    )
    for note in result.notes:
        typer.echo(f"Note: {inline(note)}", err=True)
    print_skipped([asdict(item) for item in result.skipped], str(out / REPORT))
    if result.guessed:
        typer.echo(f"Guessed how to say {len(result.guessed):,} words: {inline(out / GUESSES)}")
    flagged = sum(bool(each.problems) for each in result.utterances)
    typer.echo(
        f"Aligned {len(result.utterances):,} utterances and flagged {flagged:,}. "
        f"See {inline(out / REPORT)}"
    )
