"""What a recipe gives: a study's findings, or a tested model."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import tomli_w

from ..base.outputs import write_text
from ..ecoc.bounds import bounds_table
from ..ecoc.distortion import HammingDecoder
from ..host.protocols import StudyResult
from ..recipe.schema import BaseRecipe, Recipe
from ..report.page import Section
from ..report.result import RUN_FILES, Result, TestResult
from ..tasks.dataset import Dataset
from .drivers import drivers_section
from .exporting import export_model
from .fitting import Evaluation
from .splits import Splits


@dataclass(kw_only=True)
class StudyOutcome(Result):
    recipe: BaseRecipe
    study: StudyResult

    @property
    def sections(self) -> list[Section]:
        return [Section("Results", self.study.notes, dict(self.study.tables), self.study.figures)]

    def _write_own(self, folder: Path) -> None:
        _write_recipe(folder, self.recipe)


@dataclass(kw_only=True)
class Experiment(TestResult):
    recipe: Recipe
    dataset: Dataset
    splits: Splits
    evaluation: Evaluation
    export_obstacle: str | None

    @property
    def files(self) -> tuple[str, ...]:
        return RUN_FILES

    @cached_property
    def model(self) -> bytes | None:
        if self.export_obstacle:
            return None
        final = self.evaluation.final
        content, self.metrics["export_difference"] = export_model(
            final.recipe, self.dataset, final.pipeline, self.splits.final()
        )
        return content

    def _write_own(self, folder: Path) -> None:
        _write_recipe(folder, self.recipe)
        super()._write_own(folder)
        if self.model is not None:
            (folder / "model.onnx").write_bytes(self.model)

    def _own_sections(self) -> list[Section]:
        from ..report import figures

        first, final = self.evaluation.cells[0], self.evaluation.final
        assert first.column_errors is not None and final.training_scores is not None
        fold, model = self.splits.folds.names[0], final.pipeline.model
        caption = f"Code matrix: with each column's error on the test rows of fold '{fold}'"
        code = first.pipeline.model.code
        figure = figures.code_matrix(code, first.pipeline.classes, first.column_errors)
        section = Section("Code", figures={caption: figure})
        # The bounds are about distance decoders; beside another, show Hamming decoding too.
        decoders = {"the recipe's decoder": model.decoder}
        if model.decoder.probabilistic:
            decoders["Hamming decoding of the same classifiers"] = HammingDecoder()
        for name, decoder in decoders.items():
            caption = (
                f"Bounds on the training error (Klautau, Jevtić and Orlitsky, 2002) with {name}"
            )
            section.tables[caption] = bounds_table(model.code, decoder, final.training_scores)
        drivers = drivers_section(self.dataset, self.splits, self.evaluation)
        return [drivers, section] if drivers else [section]


def _write_recipe(folder: Path, recipe: BaseRecipe) -> None:
    write_text(folder / "recipe.toml", tomli_w.dumps(recipe.resolved()))
