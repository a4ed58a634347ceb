"""Where a pickled ``ECOCClassifier`` of release 0.1 looks for these classes."""

from ..host.protocols.learners import EstimatorLearner as EstimatorLearner
from ..host.protocols.learners import EstimatorScorer as EstimatorScorer
