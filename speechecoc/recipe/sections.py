"""The tables of a recipe that are not plugins."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    field_validator,
    model_validator,
)

from ..base.errors import InputError, did_you_mean
from ..host import defaults
from ..host.protocols import Augmenter, Reader
from ..host.registry import make, registry


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


def one_or_more(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def named_by_key(tables: Any) -> Any:
    """``[features.mfcc]`` needs no ``name``, and ``features.mfcc = false`` removes it."""
    if not isinstance(tables, Mapping):
        return tables
    return {
        key: {"name": key, **table} if isinstance(table, Mapping) else table
        for key, table in tables.items()
        if table is not False
    }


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
    """Any other key is an augmenter's table."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Augmenter] = Field(init=False)

    speeds: tuple[Annotated[float, Field(ge=0.5, le=2)], ...] = ()
    up_to_hours: PositiveFloat = 2.0

    @model_validator(mode="before")
    @classmethod
    def _augmenters_by_key(cls, tables: Any) -> Any:
        if not isinstance(tables, Mapping):
            return tables
        for key, value in tables.items():
            if key not in cls.model_fields and not isinstance(
                value, Mapping | Augmenter | bool | str
            ):
                known = [*cls.model_fields, *registry().names("augmenter")]
                raise InputError(f"'{key}' is no key or table here. {did_you_mean(key, known)}")
        return named_by_key(tables)

    def augmenters(self) -> list[Augmenter]:
        others = list((self.model_extra or {}).values())
        if not self.speeds:
            return others
        return [make("augmenter", defaults.SPEED_AUGMENTER, speeds=self.speeds), *others]


class EvaluationSection(Section):
    folds: int = Field(default=5, ge=2)
    cross_validate: bool = True
    test_speakers: Annotated[tuple[str, ...], BeforeValidator(one_or_more)] = ()
    search_folds: int = Field(default=3, ge=2)
    hold_out: Literal["auto"] | tuple[Literal["speaker", "text"], ...] = "auto"

    @field_validator("hold_out", mode="before")
    @classmethod
    def _speakers_are_held_out(cls, value: Any) -> Any:
        if value == "auto":
            return value
        if sorted(map(str, one_or_more(value))) not in (["speaker"], ["speaker", "text"]):
            raise InputError(f'should be "auto", ["speaker"] or ["speaker", "text"], not {value!r}')
        return one_or_more(value)

    @property
    def holds_texts(self) -> bool:
        """Whether sentences are held out wherever the split is ours to choose."""
        return self.hold_out == "auto" or "text" in self.hold_out
