"""A recipe from start to end."""

import logging
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from ..base.errors import InputError
from ..base.outputs import refuse_existing
from ..features.cache import cache_folder
from ..host.parallel import cluster, job_count
from ..host.protocols import FrameTransform
from ..host.records import Corpus, Table
from ..recipe.loading import load_recipe
from ..recipe.schema import Recipe
from .dataset import Dataset
from .evaluation import evaluate
from .exporting import export_obstacle
from .frame_source import frame_dataset
from .metrics import compute_metrics, plugins_used
from .result import Experiment, Result, StudyOutcome, refuse_used_folder
from .search import Candidate
from .sources import read_source, segment_dataset, table_dataset
from .splits import make_splits

log = logging.getLogger("speechecoc")


def run(
    recipe: str | PathLike[str],
    data: str | PathLike[str] | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Any:
    """Train and evaluate a recipe. Returns an ``Experiment``, or for a study a ``Result``.

    ``recipe`` is a shipped name or a TOML file. ``settings`` override its dotted keys, and may be
    plugin objects. Files are written only if ``out`` is given. ``scheduler`` is the address of a
    Dask cluster whose workers see the same files.
    """
    folder = None if out is None else Path(out)
    options, variants = load_recipe(recipe, settings)
    if folder is not None:
        refuse_used_folder(folder, overwrite)
    path = _corpus_path(options, data, folder, overwrite)
    if path is not None and scheduler is not None:
        path = path.absolute()  # A cluster's workers have their own working folders.
    result: Result
    with cluster(scheduler):
        if options.study is not None:
            study = options.study.run(path, job_count(jobs))
            metrics = study.metrics | {"plugins": plugins_used(options)}
            result = StudyOutcome(study.title, options, metrics, study)
        elif path is None:
            raise InputError(f"{recipe} needs a corpus: pass --data PATH")
        else:
            title = f"{Path(recipe).stem} on {path.name}"
            result = _experiment(
                title, options, variants, path, job_count(jobs), folder is not None
            )
    if folder is not None:
        result.save(folder, overwrite=True)
    return result


def _corpus_path(
    recipe: Recipe, data: str | PathLike[str] | None, out: Path | None, overwrite: bool
) -> Path | None:
    corpus = recipe.corpus
    if corpus.reader is not None and corpus.reader.generates:
        if data is not None:
            raise InputError("this recipe makes its own data; for a corpus, run 'vowels' instead")
        if out is None:
            return cache_folder() / "generated" / joblib.hash(corpus.reader) / "synthetic"
        refuse_existing([out / "synthetic"], overwrite)
        return out / "synthetic"
    if data is not None:
        corpus.path, corpus.url, corpus.sha256 = Path(data), None, None
    if corpus.path is not None:
        corpus.path = corpus.path.absolute()  # The resolved recipe is written elsewhere.
        return Path(data or corpus.path)
    if corpus.url and corpus.sha256:
        from ..corpus.fetching import fetch

        return fetch(corpus.url, corpus.sha256)
    return None


def _experiment(
    title: str,
    recipe: Recipe,
    variants: list[tuple[dict[str, Any], Recipe]],
    path: Path,
    jobs: int,
    saving: bool,
) -> Experiment:
    obstacle = next(filter(None, (export_obstacle(variant) for _, variant in variants)), None)
    if obstacle and saving:
        log.warning("There will be no model file: %s", obstacle)
    source = read_source(recipe, path)
    build = _datasets(source, path, jobs)
    datasets = [build(variant) for _, variant in variants]
    dataset = datasets[0]
    if not all(np.array_equal(other.item, dataset.item) for other in datasets):
        raise InputError("the searched features are not defined on the same segments")
    splits = make_splits(dataset, recipe.evaluation)
    log.info(
        "%s rows of %d features in %d classes; testing on %s.",
        f"{dataset.recorded:,}",
        dataset.examples.x.shape[1],
        len(dataset.classes),
        splits.method,
    )
    candidates = [
        Candidate(settings, variant, own.examples)
        for (settings, variant), own in zip(variants, datasets, strict=True)
    ]
    evaluation = evaluate(candidates, splits, dataset.classes, jobs)
    if not len(evaluation.rows):
        raise InputError("no test speaker has enough tokens, of enough classes, to be normalised")
    dataset = datasets[evaluation.final.candidate]
    metrics = compute_metrics(recipe, dataset, splits, evaluation)
    if obstacle:
        metrics["notes"].append(f"There is no model file: {obstacle}")
    return Experiment(title, recipe, metrics, dataset, splits, evaluation, obstacle, jobs)


def _datasets(source: Corpus | Table, path: Path, jobs: int) -> Callable[[Recipe], Dataset]:
    """A function that builds a recipe's dataset, once for each distinct front end."""
    built: list[tuple[Any, Dataset]] = []

    def build(recipe: Recipe) -> Dataset:
        front = (
            recipe.features,
            [t for t in recipe.transforms.values() if isinstance(t, FrameTransform)],
        )
        for other, dataset in built:
            if other == front:
                return dataset
        try:
            if isinstance(source, Table):
                dataset = table_dataset(recipe, source)
            else:
                make = frame_dataset if recipe.task == "frames" else segment_dataset
                dataset = make(recipe, source, jobs)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        built.append((front, dataset))
        return dataset

    return build
