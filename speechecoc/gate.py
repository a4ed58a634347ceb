"""Whether a row of features is any of a model's classes at all."""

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


@dataclass(frozen=True)
class Scaling:
    mean: Floats
    factor: Floats

    def apply(self, xp: Namespace, x: Array) -> Array:
        scaled = (x - xp.constant(self.mean, like=x)) * xp.constant(self.factor, like=x)
        return xp.clip(scaled, -FARTHEST, FARTHEST)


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
        scaling = Scaling(members.x.mean(axis=0), 1 / (members.x.std(axis=0) + 1e-6))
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
