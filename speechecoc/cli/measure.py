"""The ``measure`` command."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..base.errors import InputError
from .conditions import Classes, Speakers, Where, parse_classes, parse_where
from .options import (
    Jobs,
    Overwrite,
    PluginFiles,
    ReaderName,
    ReaderSettings,
    parse_selection,
    reader_options,
)
from .printing import inline, print_skipped


def measure(
    corpus: Annotated[Path, typer.Argument(help="A folder of labelled audio, or a manifest.")],
    out: Annotated[
        Path, typer.Option(metavar="FILE.csv", help="The table. FILE.html is the report.")
    ],
    at: Annotated[
        str | None,
        typer.Option(metavar="PERCENT,...", help="Where in each segment.", show_default="20,50,80"),
    ] = None,
    tracks: Annotated[bool, typer.Option("--tracks", help="Whole tracks: every 5%.")] = False,
    select: Annotated[
        str,
        typer.Option(help="vowels, all, labels with commas between, or a regular expression."),
    ] = "vowels",
    fold_stress: Annotated[
        bool, typer.Option("--fold-stress", help="Give AA0 and AA1, or ˈa and a, one label.")
    ] = False,
    alphabet: Annotated[
        str, typer.Option(help="Such as arpabet, ipa, sampa or pinyin; a wrong name lists all.")
    ] = "auto",
    where: Where = None,
    classes: Classes = None,
    speakers: Speakers = None,
    ceiling: Annotated[
        float | None,
        typer.Option(metavar="HZ", help="A fixed formant ceiling.", show_default="per token"),
    ] = None,
    pitch_floor: Annotated[
        float | None,
        typer.Option(metavar="HZ", help="The lowest F0, as for creak.", show_default="per speaker"),
    ] = None,
    pitch_ceiling: Annotated[
        float | None,
        typer.Option(
            metavar="HZ", help="The highest F0, as for falsetto.", show_default="per speaker"
        ),
    ] = None,
    corrections: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="The choices saved from the report.")
    ] = None,
    tracker: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="An extractor that is a formant tracker."),
    ] = None,
    reader: ReaderName = None,
    settings: ReaderSettings = None,
    report: Annotated[bool, typer.Option(help="Write the report and the charts too.")] = True,
    overwrite: Overwrite = False,
    jobs: Jobs = None,
    plugin: PluginFiles = None,
) -> None:
    """Measure the formants, F0, intensity and duration of a corpus's vowels."""
    from ..corpus.opening import recognise
    from ..measurement.measuring import WHOLE_TRACK
    from ..measurement.measuring import measure as measure_corpus

    if tracks and at is not None:
        raise InputError("give --at or --tracks, not both")
    name, options = reader_options(reader, settings)
    measured = measure_corpus(
        corpus,
        at=WHOLE_TRACK if tracks else _percentages("20,50,80" if at is None else at),
        select=parse_selection(select),
        fold_stress=fold_stress,
        alphabet=alphabet,
        where=parse_where(where),
        classes=parse_classes(classes),
        speakers=speakers,
        ceiling_hz=ceiling,
        pitch_floor_hz=pitch_floor,
        pitch_ceiling_hz=pitch_ceiling,
        corrections=corrections,
        tracker=tracker,
        reader={"name": name or recognise(corpus).name, **options} if name or options else None,
        out=out,
        report=report,
        overwrite=overwrite,
        jobs=jobs,
    )
    page = str(out.with_suffix(".html")) if report else None
    for note in measured.notes:
        typer.echo(f"Note: {inline(note)}", err=True)
    print_skipped([asdict(item) for item in measured.skipped], page)
    for warning in measured.warnings:
        typer.echo(f"Warning: {inline(warning)}", err=True)
    typer.echo(
        f"Measured {len(measured.segments):,} tokens and flagged {measured.flag.sum():,}. "
        f"Wrote {inline(out)}{f' and {inline(page)}' if page else ''}"
    )


def _percentages(text: str) -> list[float]:
    try:
        return [float(part.strip().removesuffix("%")) for part in text.split(",")]
    except ValueError:
        raise InputError(f"--at takes percentages such as 20,50,80, not '{text}'") from None
