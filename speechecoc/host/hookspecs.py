"""Every hook that a plugin module may implement.

Each receives ``register(name, plugin)``. ``plugin`` is a class, or ``"module:Class"`` so that the
module is imported only when that name is used.
"""

from collections.abc import Callable
from typing import TypeAlias

import pluggy

hookspec = pluggy.HookspecMarker("speechecoc")
hookimpl = pluggy.HookimplMarker("speechecoc")

Register: TypeAlias = Callable[[str, type | str], None]

KINDS = (
    "reader",
    "augmenter",
    "extractor",
    "pooling",
    "transform",
    "learner",
    "code",
    "decoder",
    "writer",
    "lexicon",
    "study",
)
"""In the order of the flow. Each has a hook below, and a base class of its name."""


@hookspec
def register_readers(register: Register) -> None:
    """Corpus layouts and file formats: subclasses of ``Reader``."""


@hookspec
def register_augmenters(register: Register) -> None:
    """Changed copies of the training audio: subclasses of ``Augmenter``."""


@hookspec
def register_extractors(register: Register) -> None:
    """Features from audio: ``FrameExtractor``, ``SegmentExtractor`` or ``UtteranceExtractor``."""


@hookspec
def register_poolings(register: Register) -> None:
    """Summaries of a segment's frames: subclasses of ``Pooling``."""


@hookspec
def register_transforms(register: Register) -> None:
    """Subclasses of ``RowTransform``, ``FrameTransform`` or ``SpeakerTransform``."""


@hookspec
def register_learners(register: Register) -> None:
    """Binary learners: subclasses of ``Learner``."""


@hookspec
def register_codes(register: Register) -> None:
    """Code matrices: subclasses of ``Code``."""


@hookspec
def register_decoders(register: Register) -> None:
    """From binary scores to classes: subclasses of ``Decoder``."""


@hookspec
def register_writers(register: Register) -> None:
    """Output formats of ``predict``, each named after its suffix: subclasses of ``Writer``."""


@hookspec
def register_lexicons(register: Register) -> None:
    """Pronunciations for ``align``: subclasses of ``Lexicon``."""


@hookspec
def register_studies(register: Register) -> None:
    """Whole experiments with their own tables and figures: subclasses of ``Study``."""
