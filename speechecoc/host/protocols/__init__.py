"""What each kind of plugin must do.

A method that takes ``xp`` runs at prediction time. Written over ``xp`` alone, it also exports.
"""

from .augmenters import Augmented as Augmented
from .augmenters import Augmenter as Augmenter
from .codes import Code as Code
from .codes import Decoder as Decoder
from .codes import GivenCode as GivenCode
from .extractors import Extractor as Extractor
from .extractors import FrameExtractor as FrameExtractor
from .extractors import Pooling as Pooling
from .extractors import SegmentExtractor as SegmentExtractor
from .extractors import Timing as Timing
from .extractors import UtteranceExtractor as UtteranceExtractor
from .learners import EstimatorLearner as EstimatorLearner
from .learners import Learner as Learner
from .learners import Scorer as Scorer
from .lexicons import Lexicon as Lexicon
from .lexicons import Pronounced as Pronounced
from .readers import Reader as Reader
from .studies import Study as Study
from .studies import StudyResult as StudyResult
from .trackers import FormantTracker as FormantTracker
from .transforms import FrameTransform as FrameTransform
from .transforms import Mapping as Mapping
from .transforms import RowTransform as RowTransform
from .transforms import SpeakerMapping as SpeakerMapping
from .transforms import SpeakerTransform as SpeakerTransform
from .transforms import Transform as Transform
from .writers import Predictions as Predictions
from .writers import Writer as Writer
