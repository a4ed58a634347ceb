"""Every key of a recipe, by task. Validating one also builds and checks its plugins."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    PositiveFloat,
    field_validator,
    model_validator,
)

from ..base.errors import InputError
from ..corpus.labels import Labels
from ..features.pooled import Pooled
from ..host import defaults
from ..host.description import describe
from ..host.protocols import (
    Augmenter,
    Code,
    Decoder,
    Extractor,
    FrameExtractor,
    FrameTransform,
    GivenCode,
    Learner,
    RowTransform,
    SegmentExtractor,
    SpeakerTransform,
    Study,
    Transform,
    UtteranceExtractor,
)
from ..host.registry import registry
from .sections import (
    AugmentSection,
    CorpusSection,
    EvaluationSection,
    FramesSection,
    Section,
    named_by_key,
    one_or_more,
)

NEEDS_TASK = {
    FrameTransform: 'works on sequences, so it needs task = "frames"',
    SpeakerTransform: "normalises by speaker, which only a segments recipe can",
}


class BaseRecipe(Section):
    description: str = ""
    afterword: str = ""
    task: str
    corpus: CorpusSection = CorpusSection()

    def resolved(self) -> dict[str, Any]:
        """The recipe with every default written out, as a file that runs the same again."""
        return dict(describe(dict(self)))


class StudyRecipe(BaseRecipe):
    study: Study


class Recipe(BaseRecipe):
    """What every recipe has that trains a model."""

    own_transforms: ClassVar[type[Transform]] = RowTransform
    """Which sort it takes beside row transforms."""

    code: Annotated[tuple[Code, ...], Field(min_length=1)]
    decoder: Annotated[tuple[Decoder, ...], BeforeValidator(one_or_more), Field(min_length=1)]
    calibrate: bool = True
    labels: Annotated[Labels, PlainValidator(Labels.from_options)] = Labels()
    transforms: Annotated[dict[str, Transform], BeforeValidator(named_by_key)] = Field(default={})
    learner: Learner
    priors: dict[str, PositiveFloat] | Literal["uniform"] | None = None
    costs: dict[str, dict[str, Annotated[float, Field(ge=0)]]] | None = None
    search: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default={})
    evaluation: EvaluationSection = EvaluationSection()

    @field_validator("code", mode="before")
    @classmethod
    def _one_code_or_several(cls, value: Any) -> Any:
        several = isinstance(value, list | tuple)
        is_matrix = several and all(isinstance(row, list | tuple) for row in value)
        return value if several and not is_matrix else [value]

    @model_validator(mode="after")
    def _stages_suit_each_other(self) -> Self:
        for key, transform in self.transforms.items():
            for sort, problem in NEEDS_TASK.items():
                if isinstance(transform, sort) and sort is not self.own_transforms:
                    raise InputError(f"transforms.{key} {problem}")
        if not (self.calibrate or all(decoder.probabilistic for decoder in self.decoder)):
            raise InputError(
                "a model outputs probabilities: set calibrate = true, or use a probabilistic "
                "decoder such as coupling"
            )
        return self

    @property
    def gate_learner(self) -> Learner | None:
        """What tells its classes from everything else."""
        return None

    @property
    def augmenters(self) -> list[Augmenter]:
        return []

    @property
    def front_end(self) -> list[object]:
        """The plugins that make its rows. Recipes that agree in them share a dataset."""
        return []

    def resolved(self) -> dict[str, Any]:
        plain = super().resolved()
        plain["code"] = [
            each["rows"] if isinstance(code, GivenCode) else each
            for code, each in zip(self.code, plain["code"], strict=True)
        ]
        return plain | {key: plain[key][0] for key in ("code", "decoder") if len(plain[key]) == 1}


class AudioRecipe(Recipe):
    default_known: ClassVar[Mapping[str, Any]]

    sample_rate: int = Field(default=16000, ge=4000, le=96000)
    features: Mapping[str, Extractor] = Field(default={})
    augment: AugmentSection = AugmentSection()
    known: Learner | Literal[False] = Field(default=True, validate_default=True)  # type: ignore[assignment]

    @field_validator("known", mode="plain")
    @classmethod
    def _a_learner_or_none(cls, value: Any) -> Learner | Literal[False]:
        if value is True:
            return Learner.coerce(cls.default_known)
        if isinstance(value, Mapping) and "name" not in value:
            return Learner.coerce({**cls.default_known, **value})
        return value is not False and Learner.coerce(value)

    @property
    def gate_learner(self) -> Learner | None:
        return self.known or None

    @property
    def augmenters(self) -> list[Augmenter]:
        return self.augment.augmenters()

    @model_validator(mode="after")
    def _has_features(self) -> Self:
        if not self.features:
            raise InputError(f"a {self.task} recipe needs at least one [features.NAME] table")
        return self

    @property
    def front_end(self) -> list[object]:
        return [self.features]


class SegmentRecipe(AudioRecipe):
    own_transforms: ClassVar[type[Transform]] = SpeakerTransform
    default_known: ClassVar[Mapping[str, Any]] = defaults.KNOWN_SEGMENTS

    features: dict[str, Pooled] = Field(default={})

    @field_validator("features", mode="before")
    @classmethod
    def _each_pooled(cls, tables: Any) -> Any:
        if not isinstance(tables, Mapping):
            return tables
        return {key: _pooled(table) for key, table in named_by_key(tables).items()}

    @model_validator(mode="after")
    def _normalises_once(self) -> Self:
        if sum(isinstance(each, SpeakerTransform) for each in self.transforms.values()) > 1:
            raise InputError("a recipe can normalise by speaker only once")
        return self

    @property
    def normalises_speakers(self) -> bool:
        return any(isinstance(each, SpeakerTransform) for each in self.transforms.values())

    def resolved(self) -> dict[str, Any]:
        plain = super().resolved()
        for key, pooled in self.features.items():
            table, keys = plain["features"][key], _pooling_keys(type(pooled.extractor))
            plain["features"][key] = table["extractor"] | {k: table[k] for k in keys if k in table}
        return plain


class FrameRecipe(AudioRecipe):
    own_transforms: ClassVar[type[Transform]] = FrameTransform
    default_known: ClassVar[Mapping[str, Any]] = defaults.KNOWN_FRAMES

    features: Annotated[dict[str, Extractor], BeforeValidator(named_by_key)] = Field(default={})
    frames: FramesSection = FramesSection()

    @model_validator(mode="after")
    def _stages_work_on_frames(self) -> Self:
        for key, extractor in self.features.items():
            if extractor not in self.extractors:
                raise InputError(f"features.{key} describes whole segments, not frames")
        if tuple(self.transforms.values())[: len(self.frame_transforms)] != self.frame_transforms:
            raise InputError("transforms of frame sequences must come before the others")
        return self

    @property
    def extractors(self) -> tuple[FrameExtractor | UtteranceExtractor, ...]:
        each = self.features.values()
        return tuple(e for e in each if isinstance(e, FrameExtractor | UtteranceExtractor))

    @property
    def frame_transforms(self) -> tuple[FrameTransform, ...]:
        return tuple(each for each in self.transforms.values() if isinstance(each, FrameTransform))

    @property
    def front_end(self) -> list[object]:
        return [self.features, self.frame_transforms]


SCHEMAS: dict[str, type[BaseRecipe]] = {
    "segments": SegmentRecipe,
    "frames": FrameRecipe,
    "table": Recipe,
    "study": StudyRecipe,
}


def _pooling_keys(extractor: type) -> tuple[str, ...]:
    """The keys of a features table that are the host's, not the extractor's."""
    return ("pool",) if issubclass(extractor, SegmentExtractor) else ("points", "pool")


def _pooled(table: Any) -> Pooled:
    if isinstance(table, Pooled):
        return table
    pooling = {}
    if isinstance(table, Mapping):
        keys = _pooling_keys(registry().find("extractor", table["name"]).load())
        pooling = {key: table[key] for key in keys if key in table}
        table = {key: value for key, value in table.items() if key not in keys}
    extractor = Extractor.coerce(table)
    if not isinstance(extractor, SegmentExtractor) and not pooling:
        pooling = {"pool": defaults.POOLING}
    return Pooled.from_options({"extractor": extractor, **pooling})
