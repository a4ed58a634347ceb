"""A recipe from start to end."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from ..base.errors import InputError
from ..base.places import cache_folder
from ..base.staging import Staging
from ..host.description import files_named, plugins_in
from ..host.parallel import cluster, job_count
from ..host.registry import registry
from ..recipe.loading import Variant, load_recipe
from ..recipe.schema import BaseRecipe, Recipe, StudyRecipe
from ..report.result import RUN_FILES, Result, save_result
from ..tasks.dataset import Dataset
from ..tasks.named import TASKS
from .conditions import errors_by_condition
from .exporting import export_obstacle
from .findings import run_metrics, tested_rows
from .fitting import Trainer
from .provenance import plugins_used
from .result import Experiment, StudyOutcome
from .search import Candidate
from .splits import make_splits

log = logging.getLogger("speechecoc")

GENERATED = "synthetic"


def run(
    recipe: str | PathLike[str],
    data: str | PathLike[str] | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Result:
    """Train and test a recipe.

    ``recipe`` is a shipped name or a TOML file. ``settings`` override its dotted keys, and may be
    plugin objects. Files are written only if ``out`` is given. ``scheduler`` is the address of a
    Dask cluster whose workers see the same files.
    """
    plan = Run(recipe, data, settings, jobs, scheduler)
    return plan.unsaved() if out is None else plan.saved(Path(out), overwrite)


class Run:
    """A recipe that has been checked, and can be carried out."""

    def __init__(
        self,
        recipe: str | PathLike[str],
        data: str | PathLike[str] | None,
        settings: Mapping[str, Any] | None,
        jobs: int | None,
        scheduler: str | None,
    ) -> None:
        self.recipe, self._variants = load_recipe(recipe, settings)
        self._name, self._jobs, self._scheduler = Path(recipe).stem, job_count(jobs), scheduler
        reader = self.recipe.corpus.reader
        self._generates = reader is not None and reader.generates
        if self._generates and data is not None:
            raise InputError("this recipe makes its own data; for a corpus, run 'vowels' instead")
        self._path = _corpus_path(self.recipe, data)
        if self._path is None and not self._generates and isinstance(self.recipe, Recipe):
            raise InputError(f"{recipe} needs a corpus: pass --data PATH")
        named = [
            file
            for plugin in plugins_in(self.recipe)
            for file in files_named(plugin, folders=False)
        ]
        self._inputs = [Path(recipe), *filter(None, [self._path]), *registry().files, *named]

    def unsaved(self) -> Result:
        generated = cache_folder() / "generated" / joblib.hash(self.recipe.corpus.reader)
        return self._carry_out(generated / GENERATED if self._generates else self._path, None)

    def saved(self, out: Path | None, overwrite: bool) -> Result:
        """Without ``out``, in a new folder of ``runs``."""

        def make(staging: Staging) -> Result:
            return self._carry_out(
                staging.folder / GENERATED if self._generates else self._path, staging
            )

        folders = [GENERATED] if self._generates else []
        return save_result(
            make,
            out,
            name=self._name,
            files=RUN_FILES,
            folders=folders,
            inputs=self._inputs,
            overwrite=overwrite,
        )

    def _carry_out(self, path: Path | None, staging: Staging | None) -> Result:
        if path is not None and self._scheduler is not None:
            path = path.absolute()  # A cluster's workers have their own working folders.
        with cluster(self._scheduler):
            if isinstance(self.recipe, StudyRecipe):
                study = self.recipe.study.run(path, self._jobs)
                metrics = study.metrics | {"plugins": plugins_used(self.recipe)}
                return StudyOutcome(
                    title=study.title,
                    metrics=metrics,
                    inputs=self._inputs,
                    recipe=self.recipe,
                    study=study,
                )
            assert isinstance(self.recipe, Recipe) and path is not None
            return self._experiment(self.recipe, path, staging)

    def _experiment(self, recipe: Recipe, path: Path, staging: Staging | None) -> Experiment:
        obstacle = next(filter(None, (export_obstacle(each) for _, each in self._variants)), None)
        if obstacle and staging is not None:
            log.warning("There will be no model file: %s", obstacle)
        task = TASKS[recipe.task]
        source = task.read_for_training(path, recipe.corpus.reader)
        inputs = [] if self._generates else task.files(source)
        if staging is not None:
            staging.add_inputs(inputs)
        try:
            datasets = _datasets(
                self._variants, lambda each: task.dataset(each, source, self._jobs)
            )
            splits = make_splits(datasets[0], recipe.evaluation)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        rows, features = datasets[0].rows, datasets[0].examples.x.shape[1]
        log.info(
            "%s rows of %d features in %d classes; testing on %s.",
            *(f"{len(rows):,}", features, len(rows.classes), splits.method),
        )
        candidates = [
            Candidate(settings, variant, replace(own.examples, texts=splits.texts), own.outsiders)
            for (settings, variant), own in zip(self._variants, datasets, strict=True)
        ]
        on_disk = any(dataset.on_disk for dataset in datasets)
        evaluation = Trainer(candidates, splits, rows.classes, self._jobs).evaluate(on_disk)
        if not len(evaluation.rows):
            raise InputError(
                "no test speaker has enough tokens, of enough classes, to be normalised"
            )
        dataset = datasets[evaluation.final.candidate]
        tested = tested_rows(dataset, splits, evaluation)
        metrics = run_metrics(recipe, dataset, splits, evaluation, tested)
        if conditions := errors_by_condition(recipe.augmenters, datasets, evaluation, self._jobs):
            metrics["conditions"] = conditions
        if obstacle:
            metrics["notes"].append(f"There is no model file: {obstacle}")
        return Experiment(
            title=f"{self._name} on {path.name}",
            metrics=metrics,
            inputs=self._inputs + inputs,
            tested=tested,
            jobs=self._jobs,
            recipe=recipe,
            dataset=dataset,
            splits=splits,
            evaluation=evaluation,
            export_obstacle=obstacle,
        )


def _corpus_path(recipe: BaseRecipe, data: str | PathLike[str] | None) -> Path | None:
    corpus = recipe.corpus
    if data is not None:
        corpus.path, corpus.url, corpus.sha256 = Path(data), None, None
    if corpus.path is not None:
        corpus.path = corpus.path.absolute()  # The resolved recipe is written elsewhere.
        return Path(data or corpus.path)
    if corpus.url and corpus.sha256:
        from ..corpus.fetching import fetch

        return fetch(corpus.url, corpus.sha256)
    return None


def _datasets(variants: list[Variant], build: Callable[[Recipe], Dataset]) -> list[Dataset]:
    """One for each variant, built once for each distinct front end."""
    fronts: list[object] = []
    built: list[Dataset] = []
    for _, variant in variants:
        if variant.front_end not in fronts:
            fronts.append(variant.front_end)
            built.append(build(variant))
    if not all(np.array_equal(other.item, built[0].item) for other in built):
        raise InputError("the searched features are not defined on the same segments")
    return [built[fronts.index(variant.front_end)] for _, variant in variants]
