"""A stored model on another labelled corpus."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError, listed
from ..base.staging import Staging
from ..corpus.labels import Labels
from ..host.registry import registry
from ..report.metrics import NAMED_CLASSES, compute_metrics
from ..report.result import TEST_FILES, Result, TestResult, save_result
from ..tasks.job import Job
from ..tasks.named import TASKS
from ..tasks.rows import Answers, Tested

LACKING = -1


def evaluate(
    model: str | PathLike[str],
    corpus: str | PathLike[str],
    out: str | PathLike[str] | None = None,
    *,
    select: str | list[str] | None = None,
    map: str | Mapping[str, str] | None = None,
    reader: str | None = None,
    options: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    overwrite: bool = False,
) -> Result:
    """Test a model file on a labelled corpus or table. Files are written only if ``out`` is given.

    Labels are chosen as in training, unless ``select`` or ``map`` says otherwise. ``reader`` and
    its ``options`` are needed only for a layout that is not recognised.
    """
    plan = Test(Job(Path(model), jobs, select, map), Path(corpus), reader, options or {})
    return plan.carry_out(None) if out is None else plan.saved(Path(out), overwrite)


class Test:
    """A model and the corpus to try it on."""

    def __init__(
        self, job: Job, path: Path, reader: str | None, options: Mapping[str, Any]
    ) -> None:
        self._job, self._path, self._reader, self._options = job, path, reader, options
        self._task = TASKS[job.facts["task"]]
        self._inputs = [job.path, path, *registry().files]

    def saved(self, out: Path | None, overwrite: bool) -> Result:
        """Without ``out``, in a new folder of ``runs``."""
        return save_result(
            self.carry_out,
            out,
            name="evaluation",
            files=TEST_FILES,
            inputs=self._inputs,
            overwrite=overwrite,
        )

    def carry_out(self, staging: Staging | None) -> Result:
        job, path = self._job, self._path
        source = self._task.read_for_model(job, [path], self._reader, self._options)
        inputs = self._task.files(source)
        if staging is not None:
            staging.add_inputs(inputs)
        try:
            answers = self._task.answers(job, source)
            tested, lacking = _in_model_classes(answers, _folded(job), job.facts)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        caveats = _lacking_caveats(lacking, tested)
        metrics = compute_metrics(tested, f"all of {path.name}", caveats)
        metrics |= {"unknown_labels": lacking, "plugins": job.facts["plugins"]}
        title = f"{job.path.name} on {path.name}"
        return TestResult(
            title=title, metrics=metrics, inputs=self._inputs + inputs, tested=tested, jobs=job.jobs
        )


def _folded(job: Job) -> list[str]:
    """What each of the model's classes counts as. A named folding applies to both sides."""
    # The foldings are of ARPAbet, and would join the S and s of another alphabet.
    if not isinstance(job.map, str) or job.rules.alphabet != "arpabet":
        return job.model.labels
    folding = Labels.from_options({"map": job.map})
    return [folding.classify(name) or name for name in job.model.labels]


def _in_model_classes(
    answers: Answers, folded: list[str], facts: Mapping[str, Any]
) -> tuple[Tested, dict[str, int]]:
    """The rows whose class the model has, and the number of rows of each class that it lacks."""
    corpus, predicted, probabilities, known = answers
    classes = sorted(set(folded)) if folded != facts["labels"] else folded
    numbers = {name: index for index, name in enumerate(classes)}
    y = np.array([numbers.get(name, LACKING) for name in corpus.classes])[corpus.y]
    lacking = Counter(np.array(corpus.classes)[corpus.y[y == LACKING]].tolist())
    rows = np.flatnonzero(y != LACKING)
    if not len(rows):
        raise InputError(
            f"the model has none of its labels ({listed(corpus.classes, NAMED_CLASSES)}). Its "
            f"classes are {listed(classes, 2 * NAMED_CLASSES)}: give --map LABEL=CLASS for each"
        )
    if classes != facts["labels"]:
        joins = np.eye(len(classes), dtype=np.float32)[[numbers[name] for name in folded]]
        probabilities = probabilities @ joins
        predicted, facts = probabilities.argmax(axis=1), _folded_facts(facts, classes, joins)
    tested = Tested(
        corpus=replace(corpus, classes=classes, y=y),
        rows=rows,
        predicted=predicted[rows],
        probabilities=probabilities[rows],
        known=None if known is None else known[rows],
        fold=np.zeros(len(rows), np.int64),
        fold_names=["test"],
        model=np.zeros(len(rows), np.int64),
        models=[facts],
    )
    return tested, dict(sorted(lacking.items()))


def _folded_facts(facts: Mapping[str, Any], classes: list[str], joins: Floats) -> dict[str, Any]:
    """``joins`` ``[model's classes, classes]`` has a 1 for what each counts as."""
    priors = np.array(facts["priors"])
    folded = {**facts, "labels": classes, "priors": priors @ joins}
    if "log_transitions" in facts:
        pairs = joins.T @ (priors[:, None] * np.exp(facts["log_transitions"])) @ joins
        folded["log_transitions"] = np.log(pairs / pairs.sum(axis=1, keepdims=True))
    return folded


def _lacking_caveats(lacking: dict[str, int], tested: Tested) -> list[str]:
    if not lacking:
        return []
    total, labels = sum(lacking.values()), " ".join(f"{k} ({n:,})" for k, n in lacking.items())
    return [
        f"The model has no class for {total:,} {tested.corpus.unit} "
        f"({total / len(tested.corpus):.1%}), which are not in the error: {labels}. "
        "--map LABEL=CLASS gives a label one of its classes."
    ]
