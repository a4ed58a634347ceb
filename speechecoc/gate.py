"""Whether a row of features is any of a model's classes at all."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .base.arrays import Floats
from .ecoc.training import fit_scorer, held_out_scores
from .host.examples import Examples
from .host.protocols import Learner, Scorer
from .xp import NUMPY, Array, Namespace

MEMBERS, NON_SPEECH, UNSELECTED = 0, 1, 2
"""The gate's own classes. Each sort of outsider has a column, against the members."""
LOST_SHARE = {NON_SPEECH: 0.004, UNSELECTED: 0.012}
"""Of the members of other speakers, what each column may turn away."""
MOST_MEMBERS_PER_OUTSIDER = 4
FOLDS = 3
# Where members and outsiders lie far apart, the threshold is at most this share of the way from the
# learner's boundary to the typical member. Speech from elsewhere lies between the two.
HIGHEST_THRESHOLD = 0.3
# The log odds of the typical member.
TYPICAL_LOGIT = 12.0
# In standard deviations. A feature that hardly varies in speech must not outweigh all the others.
FARTHEST = 6.0
WIDEST = 400


@dataclass(frozen=True)
class Scaling:
    """Standard scores. Past ``WIDEST`` features they are added up in groups, with random signs.

    That keeps distances, and keeps an encoder's thousands of features out of the stored model.
    """

    mean: Floats
    factor: Floats

    @classmethod
    def fit(cls, x: Floats) -> Self:
        signs = np.random.default_rng(0).choice([-1, 1], x.shape[1]) if x.shape[1] > WIDEST else 1
        return cls(x.mean(axis=0), signs / (x.std(axis=0) + 1e-6))

    def apply(self, xp: Namespace, x: Array) -> Array:
        scaled = (x - xp.constant(self.mean, like=x)) * xp.constant(self.factor, like=x)
        scaled, width = xp.clip(scaled, -FARTHEST, FARTHEST), len(self.mean)
        if width <= WIDEST:
            return scaled
        together = math.ceil(width / WIDEST)
        order = np.resize(np.random.default_rng(0).permutation(width), together * WIDEST)
        groups = xp.reshape(xp.gather(scaled, order, axis=1), (-1, together, WIDEST))
        return xp.sum(groups, axis=1) / together**0.5


@dataclass(frozen=True)
class Gate:
    """It sees the features before the transforms, which keep only what tells the classes apart."""

    scaling: Scaling
    scorer: Scorer
    thresholds: Floats
    slopes: Floats

    @classmethod
    def fit(cls, learner: Learner, members: Examples, outsiders: Examples) -> Self:
        """``outsiders.y`` is their sort."""
        members = members.sample(MOST_MEMBERS_PER_OUTSIDER * len(outsiders))
        scaling = Scaling.fit(members.x)
        examples, sorts = _together(members, outsiders, scaling)
        code = np.vstack([np.ones(len(sorts)), -np.eye(len(sorts))]).astype(np.int8)
        held = held_out_scores(learner, examples, code, FOLDS, jobs=1)
        scores = held.x[held.y == MEMBERS]
        typical = np.median(scores, axis=0)
        lowest = [
            np.quantile(own, LOST_SHARE[sort]) for own, sort in zip(scores.T, sorts, strict=True)
        ]
        thresholds = np.minimum(lowest, HIGHEST_THRESHOLD * typical)
        slopes = TYPICAL_LOGIT / np.maximum(typical - thresholds, 1e-3)
        return cls(scaling, fit_scorer(learner, examples, code, jobs=1), thresholds, slopes)

    def known(self, xp: Namespace, x: Array) -> Array:
        """``[n]`` from 0 to 1 for ``[n, d]``. Below 0.5 the row is an outsider."""
        scores = self.scorer.scores(xp, self.scaling.apply(xp, x))
        beyond = scores - xp.constant(self.thresholds, like=scores)
        logits = beyond * xp.constant(self.slopes, like=scores)
        return xp.astype(xp.sigmoid(xp.min(logits, axis=1)), xp.float32)


def _together(
    members: Examples, outsiders: Examples, scaling: Scaling
) -> tuple[Examples, list[int]]:
    """Also returns the sorts of outsider, which are classes 1 and up."""
    sorts, y = np.unique(outsiders.y, return_inverse=True)
    own = Examples(members.x, np.full(len(members), MEMBERS), groups=members.groups)
    both = own.joined(replace(outsiders, y=1 + y))
    return replace(both, x=scaling.apply(NUMPY, both.x)), sorts.tolist()
