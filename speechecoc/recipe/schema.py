"""Every key of a recipe. Validating one also builds its plugins, so their options are checked."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    PositiveFloat,
    field_validator,
    model_validator,
)

from ..base.errors import InputError
from ..corpus.labels import Labels
from ..features.pooled import Pooled
from ..host.description import describe
from ..host.protocols import (
    Code,
    Decoder,
    Extractor,
    FrameExtractor,
    FrameTransform,
    Learner,
    Reader,
    SpeakerTransform,
    Study,
    Transform,
)
from ..host.registry import registry


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


class CorpusSection(Section):
    reader: Reader | None = None
    path: Path | None = None
    url: str | None = None
    sha256: str | None = None

    @model_validator(mode="after")
    def _download_is_pinned(self) -> Self:
        if self.url and not self.sha256:
            raise InputError("a url needs its sha256")
        return self


class FramesSection(Section):
    hop_seconds: float = Field(default=0.01, ge=0.001, le=1)
    window_seconds: float = Field(default=0.025, ge=0.001, le=1)
    offsets: tuple[Annotated[int, Field(ge=-500, le=500)], ...] = Field(default=(0,), min_length=1)
    acoustic_scale: PositiveFloat = 0.5


class AugmentSection(Section):
    speeds: tuple[Annotated[float, Field(ge=0.5, le=2)], ...] = ()
    up_to_hours: PositiveFloat = 2.0


class EvaluationSection(Section):
    folds: int = Field(default=5, ge=2)
    cross_validate: bool = True
    test_speakers: Annotated[tuple[str, ...], BeforeValidator(_listed)] = ()
    search_folds: int = Field(default=3, ge=2)


class Recipe(Section):
    description: str = ""
    afterword: str = ""
    task: Literal["segments", "frames", "table", "study"] = "segments"
    sample_rate: int = Field(default=16000, ge=4000, le=96000)
    code: Annotated[tuple[Code, ...], Field(min_length=1)]
    decoder: Annotated[tuple[Decoder, ...], BeforeValidator(_listed), Field(min_length=1)]
    calibrate: bool = True
    corpus: CorpusSection = CorpusSection()
    labels: Annotated[Labels, PlainValidator(Labels.from_options)] = Labels()
    features: dict[str, Extractor] = {}
    frames: FramesSection = FramesSection()
    augment: AugmentSection = AugmentSection()
    transforms: dict[str, Transform] = {}
    learner: Learner
    priors: dict[str, PositiveFloat] | Literal["uniform"] | None = None
    costs: dict[str, dict[str, Annotated[float, Field(ge=0)]]] | None = None
    search: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    evaluation: EvaluationSection = EvaluationSection()
    study: Study | None = None

    @field_validator("code", mode="before")
    @classmethod
    def _one_code_or_several(cls, value: Any) -> Any:
        several = isinstance(value, list | tuple)
        is_matrix = several and all(isinstance(row, list | tuple) for row in value)
        return value if several and not is_matrix else [value]

    @field_validator("transforms", mode="before")
    @classmethod
    def _named_by_key(cls, tables: Any) -> Any:
        if not isinstance(tables, Mapping):
            return tables
        return {
            key: {"name": key, **table} if isinstance(table, Mapping) else table
            for key, table in tables.items()
            if table is not False
        }

    @field_validator("features", mode="before")
    @classmethod
    def _pooled_for_segments(cls, tables: Any, info: Any) -> Any:
        tables = cls._named_by_key(tables)
        if info.data.get("task") != "segments" or not isinstance(tables, Mapping):
            return tables
        return {key: _pooled(table) for key, table in tables.items()}

    @model_validator(mode="after")
    def _stages_suit_the_task(self) -> Self:
        if (self.task == "study") != (self.study is not None):
            raise InputError('task = "study" and a [study] table go together')
        if (self.task in ("segments", "frames")) != bool(self.features):
            needs = "takes no" if self.features else "needs at least one"
            raise InputError(f"a {self.task} recipe {needs} [features.NAME] table")
        for key, extractor in self.features.items():
            if self.task == "frames" and not isinstance(extractor, FrameExtractor):
                raise InputError(f"features.{key} describes whole segments, not frames")
        by_frame = [isinstance(each, FrameTransform) for each in self.transforms.values()]
        if any(by_frame) and self.task != "frames":
            key = list(self.transforms)[by_frame.index(True)]
            raise InputError(f'transforms.{key} works on sequences, so it needs task = "frames"')
        if by_frame != sorted(by_frame, reverse=True):
            raise InputError("transforms of frame sequences must come before the others")
        by_speaker = sum(isinstance(each, SpeakerTransform) for each in self.transforms.values())
        if by_speaker > (self.task == "segments"):
            raise InputError("only a segments recipe can normalise by speaker, and only once")
        if not (self.calibrate or all(decoder.probabilistic for decoder in self.decoder)):
            raise InputError(
                "a model outputs probabilities: set calibrate = true, or use a probabilistic "
                "decoder such as coupling"
            )
        return self

    def resolved(self) -> dict[str, Any]:
        """The recipe with every default written out, as a file that runs the same again."""
        unused = {
            "segments": {"frames"},
            "frames": set(),
            "table": {"frames", "features", "augment", "sample_rate"},
            "study": set(type(self).model_fields) - {"description", "task", "corpus", "study"},
        }[self.task]
        plain = describe({key: value for key, value in self if key not in unused})
        for key in {"code", "decoder"} - unused:
            choices = [each["rows"] if each["name"] == "GivenCode" else each for each in plain[key]]
            plain[key] = choices if len(choices) > 1 else choices[0]
        if self.task == "segments":
            for key, pooled in self.features.items():
                assert isinstance(pooled, Pooled)
                table, keys = plain["features"][key], _pooling_keys(type(pooled.extractor))
                plain["features"][key] = table["extractor"] | {
                    k: table[k] for k in keys if k in table
                }
        return plain


def _pooling_keys(extractor: type) -> tuple[str, ...]:
    """The keys of a features table that are the host's, not the extractor's."""
    return ("points", "pool") if issubclass(extractor, FrameExtractor) else ("pool",)


def _pooled(table: Any) -> Pooled:
    if isinstance(table, Pooled):
        return table
    pooling = {}
    if isinstance(table, Mapping):
        keys = _pooling_keys(registry().find("extractor", table["name"]).load())
        pooling = {key: table[key] for key in keys if key in table}
        table = {key: value for key, value in table.items() if key not in keys}
    extractor = Extractor.coerce(table)
    if isinstance(extractor, FrameExtractor) and not pooling:
        pooling = {"pool": "parts"}
    return Pooled.from_options({"extractor": extractor, **pooling})
