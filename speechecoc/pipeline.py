"""Everything that is fitted between a row of features and its class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from .base.arrays import Bools, Floats, Ints
from .base.errors import InputError, did_you_mean
from .base.groups import members
from .corpus.alphabets import is_silence
from .ecoc.matrix import build_code
from .ecoc.model import Columns, Model, check_decoder
from .ecoc.training import check_memory, score_rows
from .features.chain import fit_chain
from .gate import Gate
from .host.examples import Examples, LazyRows
from .host.protocols import (
    Code,
    Decoder,
    Learner,
    Mapping,
    RowTransform,
    SpeakerMapping,
    SpeakerTransform,
)
from .recipe.schema import Recipe
from .xp import NUMPY, Array, Namespace, NumpyNamespace

REFUSED = -1
"""The label of a row whose speaker cannot be normalised."""


class Answer(NamedTuple):
    labels: Ints
    probabilities: Floats
    known: Floats


@dataclass(frozen=True)
class Preparation:
    """The fitted transforms: those before speaker normalisation, if any, and those after it."""

    before: Mapping
    speaker: SpeakerMapping | None
    after: Mapping

    @classmethod
    def fit(cls, recipe: Recipe, examples: Examples) -> tuple[Self, Examples]:
        """Also returns the transformed examples."""
        steps = [
            s for s in recipe.transforms.values() if isinstance(s, RowTransform | SpeakerTransform)
        ]
        split = next(
            (i for i, s in enumerate(steps) if isinstance(s, SpeakerTransform)), len(steps)
        )
        rows: list[Any] = steps
        before, examples = fit_chain(rows[:split], examples)
        speaker = None
        if split < len(steps):
            speaker = rows[split].fit(examples)
            x, accepted = normalise_speakers(speaker, np.asarray(examples.x), examples.voices)
            if not accepted.any():
                raise InputError(
                    "no speaker has enough tokens, of enough classes, to be normalised"
                )
            examples = replace(examples, x=x).take(np.flatnonzero(accepted))
        after, examples = fit_chain(rows[split + 1 :], examples)
        return cls(before, speaker, after), examples

    def apply(self, xp: Namespace, x: Array, statistics: Array = None) -> Array:
        x = self.before.apply(xp, x)
        if self.speaker is not None:
            x = self.speaker.apply(xp, x, statistics)
        return self.after.apply(xp, x)

    def rows(self, x: Floats | LazyRows, voices: Ints | None) -> tuple[LazyRows, Bools]:
        """The transformed rows of any speakers, and which of them could be normalised."""
        prepare, accepted = self.by_row(x, voices)
        return LazyRows(lambda rows: prepare(rows, x[rows]), len(x)), accepted

    def by_row(
        self, x: Floats | LazyRows, voices: Ints | None
    ) -> tuple[Callable[[Ints, Floats], Floats], Bools]:
        """The same, as a function of some indices and ``x`` at them."""
        if self.speaker is None:
            return lambda _, features: self.apply(NUMPY, features), np.ones(len(x), bool)
        before = self.before.apply(NUMPY, np.asarray(x))
        normal, accepted = normalise_speakers(self.speaker, before, voices)
        return lambda rows, _: self.after.apply(NUMPY, normal[rows]), accepted


def speaker_statistics(mapping: SpeakerMapping, x: Floats) -> Floats:
    statistics = np.zeros(mapping.size, np.float32)
    for _ in range(mapping.passes):
        terms = mapping.terms(NUMPY, x, statistics)
        statistics = terms.sum(axis=0, dtype=np.float64).astype(np.float32)
    return statistics


def normalise_speakers(
    mapping: SpeakerMapping, x: Floats, voices: Ints | None
) -> tuple[Floats, Bools]:
    """Each row normalised by its own speaker's rows, and whether those were enough."""
    assert voices is not None
    speakers, parts, accepted = members(voices), [], np.empty(len(x), bool)
    for rows in speakers:
        statistics = speaker_statistics(mapping, x[rows])
        parts.append(mapping.apply(NUMPY, x[rows], statistics))
        accepted[rows] = mapping.sufficiency(NUMPY, statistics).min() >= 1
    return np.concatenate(parts)[np.argsort(np.concatenate(speakers))], accepted


@dataclass(frozen=True)
class Pipeline:
    preparation: Preparation
    model: Model
    classes: list[str]
    indices: Ints
    """Where ``classes`` are among the corpus's, some of which training may have lacked."""
    priors: Floats
    """The class frequencies that the probabilities assume."""
    gate: Gate | None = None
    silence: int | None = None
    """The class, if any, of which the gate has no say: silence is non-speech, and yet known."""

    def decide(
        self, xp: Namespace, x: Array, statistics: Array = None
    ) -> tuple[Array, Array, Array]:
        """One block of features to labels, log probabilities and ``known``."""
        return self._decide(xp, x, self.preparation.apply(xp, x, statistics))

    def _decide(self, xp: Namespace, x: Array, prepared: Array) -> tuple[Array, Array, Array]:
        label, scores = self.model.decide(xp, prepared)
        if self.gate is None:
            return label, scores, xp.astype(label >= 0, xp.float32)
        known = self.gate.known(xp, x)
        if self.silence is not None:
            silent = xp.astype(xp.exp(scores[:, self.silence]), xp.float32)
            known = known + (1 - known) * xp.minimum(2 * silent, 1.0)
        # Of an outsider the model can say no more than how common each class is.
        trust = xp.astype(known, scores.dtype)[:, None]
        blend = trust * xp.exp(scores) + (1 - trust) * xp.constant(self.priors, like=scores)
        return label, xp.log(blend + 1e-30), known

    def transformed(self, x: Floats) -> Floats:
        """What the learner sees of these rows, taken as one speaker's."""
        return np.asarray(self.preparation.rows(x, np.zeros(len(x), np.int64))[0])

    def predict(self, x: Floats | LazyRows, voices: Ints | None, classes: int, jobs: int) -> Answer:
        """In the numbering of the corpus, which has so many classes."""
        xp = NumpyNamespace(jobs)
        prepare, accepted = self.preparation.by_row(x, voices)

        def block(rows: Ints) -> tuple[Array, Array, Array]:
            features = x[rows]
            return self._decide(xp, features, prepare(rows, features))

        label, scores, known = xp.map_blocks(block, np.arange(len(x)))
        probabilities = np.zeros((len(label), classes), np.float32)
        probabilities[:, self.indices] = np.exp(scores)
        return Answer(np.where(accepted, self.indices[label], REFUSED), probabilities, known)

    def gated(self, learner: Learner, members: Examples, outsiders: Examples) -> Self:
        """With a gate. Outsiders from speakers who are not among the members are not used."""
        silence = next((k for k, name in enumerate(self.classes) if is_silence(name)), None)
        if silence is not None:
            members = members.take(np.flatnonzero(members.y != self.indices[silence]))
        theirs = np.isin(np.asarray(outsiders.groups), np.asarray(members.groups))
        if not theirs.any():
            return self
        gate = Gate.fit(learner, members, outsiders.take(np.flatnonzero(theirs)))
        return replace(self, gate=gate, silence=silence)

    def column_errors(self, examples: Examples) -> Floats:
        """Each binary classifier's error rate on the examples of its own classes."""
        known = examples.take(np.flatnonzero(np.isin(examples.y, self.indices)))
        sides = self.model.code[np.searchsorted(self.indices, known.y)]
        if not len(known):
            return np.zeros(sides.shape[1])
        scores = score_rows(self.model.scorer, self.preparation.rows(known.x, known.voices)[0], 1)
        wrong = (sides != 0) & ((scores > 0) != (sides > 0))
        return wrong.sum(axis=0) / np.maximum(np.count_nonzero(sides, axis=0), 1)


@dataclass(frozen=True)
class Trained:
    """Transforms and binary classifiers, which any decoder completes to a pipeline."""

    preparation: Preparation
    columns: Columns
    classes: list[str]
    indices: Ints
    priors: Floats | None
    costs: Floats | None

    @classmethod
    def fit(
        cls, recipe: Recipe, code: Code, examples: Examples, classes: Sequence[str], jobs: int
    ) -> Self:
        preparation, examples = Preparation.fit(recipe, examples)
        indices, y = np.unique(examples.y, return_inverse=True)
        examples, names = replace(examples, y=y), [classes[index] for index in indices]
        matrix = build_code(code, names, examples)
        for decoder in recipe.decoder:
            check_decoder(recipe.learner, decoder, matrix)
        has_gaps = isinstance(examples.x, np.ndarray) and np.isnan(examples.x).any()
        if has_gaps and not recipe.learner.handles_missing:
            raise InputError("some values are missing: add [transforms.impute] to the recipe")
        check_memory(recipe.learner, examples, matrix)
        priors, costs = _priors_and_costs(recipe, classes, names)
        columns = Columns.fit(recipe.learner, examples, matrix, jobs)
        return cls(preparation, columns, names, indices, priors, costs)

    def pipeline(self, decoder: Decoder, calibrate: bool) -> Pipeline:
        priors, costs = self.priors, self.costs
        calibrate = calibrate or priors is not None or costs is not None
        model = self.columns.model(decoder, calibrate, priors=priors, costs=costs)
        shares = np.bincount(self.columns.examples.y) if priors is None else priors
        return Pipeline(self.preparation, model, self.classes, self.indices, shares / shares.sum())

    def can_borrow(self, other: Pipeline) -> bool:
        """Whether the calibration of this pipeline, trained on most of the same data, will do."""
        return self.priors is None and self.costs is None and self.classes == other.classes

    def calibrated_like(self, other: Pipeline, decoder: Decoder) -> Pipeline:
        """This spares the fits on held-out parts that its own calibration and gate would need."""
        own = self.pipeline(decoder, calibrate=False)
        model = replace(own.model, calibration=other.model.calibration)
        return replace(own, model=model, gate=other.gate, silence=other.silence)


def _priors_and_costs(
    recipe: Recipe, known: Sequence[str], classes: list[str]
) -> tuple[Floats | None, Floats | None]:
    """The recipe's tables as arrays over ``classes``. A cost that is not given is 1, or 0."""
    given = dict.fromkeys(known, 1.0) if recipe.priors == "uniform" else recipe.priors
    table = recipe.costs
    named = [
        *(given or ()),
        *(name for true, row in (table or {}).items() for name in (true, *row)),
    ]
    for name in named:
        if name not in known:
            raise InputError(
                f"priors or costs: there is no class '{name}'. {did_you_mean(name, known)}"
            )
    if given is not None and (missing := [name for name in classes if name not in given]):
        raise InputError(f"priors: none is given for {', '.join(missing)}")
    priors = None if given is None else np.array([given[name] for name in classes])
    if table is None:
        return priors, None
    return priors, np.array(
        [[table.get(a, {}).get(b, a != b) for b in classes] for a in classes], float
    )
