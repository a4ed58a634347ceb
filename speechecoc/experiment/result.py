"""What a run returns, and the files that it writes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.columns import Block, blocks_of, data_frame, named, write_csv
from ..base.outputs import atomic, refuse_existing, write_text
from ..export.fronts import FrameFront, TableFront
from ..host.protocols import StudyResult
from ..recipe.schema import Recipe
from ..report.page import Section, write_page
from .dataset import Dataset
from .evaluation import Evaluation
from .exporting import export_model
from .splits import Splits

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure

FILES = ("metrics.json", "predictions.csv", "report.html", "recipe.toml", "model.onnx", "figures")


def refuse_used_folder(out: Path, overwrite: bool) -> None:
    refuse_existing((out / name for name in FILES), overwrite)


@dataclass
class Result:
    """The outcome of a recipe. Figures and the model file are made when first asked for."""

    title: str
    recipe: Recipe
    metrics: dict[str, Any]

    @property
    def sections(self) -> list[Section]:
        """The report."""
        raise NotImplementedError

    @property
    def figures(self) -> dict[str, "Figure"]:
        """Every plot of the report, by caption."""
        return {name: figure for part in self.sections for name, figure in part.figures.items()}

    def save(self, out: str | PathLike[str], overwrite: bool = False) -> None:
        import tomli_w

        folder = Path(out)
        refuse_used_folder(folder, overwrite)
        write_text(folder / "recipe.toml", tomli_w.dumps(self.recipe.resolved()))
        try:
            self._save_own(folder)
        finally:  # A failed export must not cost the evaluation.
            text = json.dumps(self.metrics, indent=1, ensure_ascii=False)
            write_text(folder / "metrics.json", text + "\n")
            write_page(folder / "report.html", self.title, self.sections, folder / "figures")

    def _save_own(self, folder: Path) -> None:
        for name in ("predictions.csv", "model.onnx"):  # An overwritten run's would mislead.
            (folder / name).unlink(missing_ok=True)


@dataclass
class StudyOutcome(Result):
    study: StudyResult

    @property
    def sections(self) -> list[Section]:
        return [Section("Results", self.study.notes, dict(self.study.tables), self.study.figures)]


@dataclass
class Experiment(Result):
    dataset: Dataset
    splits: Splits
    evaluation: Evaluation
    export_obstacle: str | None
    jobs: int

    @cached_property
    def sections(self) -> list[Section]:
        from ..report.sections import experiment_sections

        return experiment_sections(self)

    @cached_property
    def model(self) -> bytes | None:
        """The ONNX file, or ``None`` if a plugin cannot be exported."""
        if self.export_obstacle:
            return None
        pipeline = self.evaluation.final.pipeline
        content, self.metrics["export_difference"] = export_model(
            self.kept_recipe, self.dataset, self.splits, pipeline
        )
        return content

    @property
    def kept_recipe(self) -> Recipe:
        """The recipe with what the search chose for the kept model."""
        return self.evaluation.final.recipe

    @cached_property
    def predictions(self) -> "pandas.DataFrame":
        """A row for each tested segment, table row or frame."""
        return data_frame(self._prediction_header(), self._prediction_blocks())

    def _save_own(self, folder: Path) -> None:
        super()._save_own(folder)
        write_csv(folder / "predictions.csv", self._prediction_header(), self._prediction_blocks())
        if self.model is not None:
            with atomic(folder / "model.onnx") as temporary:
                temporary.write_bytes(self.model)

    def _prediction_header(self) -> list[str]:
        front = self.dataset.front
        where = ["row"] if isinstance(front, TableFront) else ["audio", "start", "end"]
        shares = [f"p_{name}" for name in self.dataset.classes]
        last = ["probability"] if isinstance(front, FrameFront) else shares
        return [*where, "label", "predicted", "speaker", "fold", *last]

    def _prediction_blocks(self) -> Iterator[Block]:
        dataset, evaluation = self.dataset, self.evaluation
        places = self.places(evaluation.rows)
        for part in blocks_of(len(evaluation.rows)):
            rows, shares = evaluation.rows[part], evaluation.probabilities[part]
            if isinstance(dataset.front, FrameFront):
                shares = shares.max(axis=1)  # Every class's, for every frame, would be gigabytes.
            yield [
                *(column[part] for column in places),
                named(dataset.classes, dataset.examples.y[rows]),
                named(dataset.classes, evaluation.predicted[0, part]),
                named(dataset.items.speakers, dataset.item[rows]),
                named(self.splits.names, self.splits.fold[rows]),
                shares.astype(float).round(6),
            ]

    def places(self, rows: Any) -> Block:
        """The rows' numbers in the table, or their recordings, starts and ends."""
        front, utterances = self.dataset.front, self.dataset.utterances
        if isinstance(front, TableFront):
            return [front.rows[rows] + 1]
        if isinstance(front, FrameFront) and utterances is not None:
            frames = np.flatnonzero(utterances.rows >= 0)[rows]
            segments = utterances.segments
            owners = np.searchsorted(utterances.edges, frames, side="right") - 1
            hop, size, rate = front.features.hop, front.features.size, front.features.rate
            offsets = ((frames - utterances.edges[owners]) * hop + (size - hop) / 2) / rate
            starts = np.array([segment.start for segment in segments])[owners] + offsets
            times = np.round([starts, starts + hop / rate], 4)
        else:
            segments, owners = self.dataset.items.segments or [], self.dataset.item[rows]
            times = np.array([(s.start, s.end) for s in segments], float)[owners].T
        return [named([segment.recording.name for segment in segments], owners), *times]
