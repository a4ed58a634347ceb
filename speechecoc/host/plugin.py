"""The base of all plugins: typed options, which serve recipes and scikit-learn alike."""

import copy
import dataclasses
import inspect
import time
import typing
from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Self, dataclass_transform

from ..base.errors import InputError, did_you_mean
from .registry import make

IMPORTED_AT = time.time()
"""No plugin class is older, so a file that has not changed since holds the code that runs."""


@dataclass_transform(kw_only_default=True)
class Plugin:
    """A subclass is a keyword-only dataclass, and its annotated fields are its options.

    A plugin only stores options. What it learns goes into the object that ``fit`` returns.
    """

    kind: ClassVar[str]
    trial_options: ClassVar[Mapping[str, Any]] = {}
    """What ``speechecoc plugins`` tries it with, if the defaults do not suit the toy data."""

    def __init_subclass__(cls) -> None:
        inherited = getattr(cls, "__dataclass_fields__", None) and _option_names(cls)
        for name in vars(cls).keys() & {*(inherited or ())} - inspect.get_annotations(cls).keys():
            # A dataclass would silently keep the parent's default.
            raise InputError(
                f"{cls.__name__}.{name} is an option, so its new default needs a type: "
                f"write {name}: {type(vars(cls)[name]).__name__} = {vars(cls)[name]!r}"
            )
        dataclasses.dataclass(cls, kw_only=True)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options, as scikit-learn's ``clone`` and searches expect them."""
        options = {name: getattr(self, name) for name in _option_names(type(self))}
        for name, value in list(options.items()):
            if deep and hasattr(value, "get_params"):
                options |= {f"{name}__{key}": inner for key, inner in value.get_params().items()}
        return options

    def set_params(self, **options: Any) -> Self:
        known = _option_names(type(self))
        for key, value in options.items():
            name, _, rest = key.partition("__")
            if name not in known:
                raise InputError(
                    f"{type(self).__name__} has no option '{name}'. {did_you_mean(name, known)}"
                )
            if rest:
                value = copy.deepcopy(getattr(self, name)).set_params(**{rest: value})
            setattr(self, name, value)
        return self

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        """An instance from options as a recipe gives them, checked against their types."""
        import pydantic

        schema = options_schema(typing.cast(Any, cls))
        try:
            return cls(**dict(schema.model_validate(options)))
        except pydantic.ValidationError as error:
            raise InputError(explain(error, schema)) from None

    @classmethod
    def coerce(cls, value: Any) -> Self:
        """A plugin of this kind from a name, a table with ``name`` and options, or an instance."""
        if isinstance(value, str):
            value = make(cls.kind, value)
        elif isinstance(value, Mapping):
            options = dict(value)
            if "name" not in options:
                raise InputError(f"say which {cls.kind} with a 'name' key")
            value = make(cls.kind, options.pop("name"), **options)
        if not isinstance(value, cls):
            raise InputError(f"{value!r} is not a {cls.__name__}")
        return value

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        """Let an option or recipe key be a plugin itself."""
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(cls.coerce)


def checked_copy(kind: Any, value: Any, parameter: str) -> Any:
    """An estimator's parameter as a plugin of its own, out of reach of a later ``set_params``.

    Constructors and ``set_params`` only store, so this is where their options are checked.
    """
    plugin = kind.coerce(value)
    try:
        return plugin.from_options(copy.deepcopy(plugin.get_params(deep=False)))
    except InputError as error:
        raise InputError(f"{parameter}: {error}") from None


def with_named_plugins(
    estimator: Any, kinds: Mapping[str, Any], params: Mapping[str, Any]
) -> dict[str, Any]:
    """``params`` for ``set_params``, with an object for each named plugin whose options it sets."""
    result = dict(params)
    for name, kind in kinds.items():
        value = params.get(name, getattr(estimator, name))
        if isinstance(value, str | dict) and any(key.startswith(f"{name}__") for key in params):
            result[name] = kind.coerce(value)
    return result


def _option_names(plugin: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(plugin)]


@cache
def options_schema(plugin: Any) -> Any:
    """The pydantic model of a plugin class's options."""
    import pydantic

    types = typing.get_type_hints(plugin, include_extras=True)
    fields: dict[str, Any] = {
        field.name: (types[field.name], field) for field in dataclasses.fields(plugin)
    }
    config = pydantic.ConfigDict(
        extra="forbid", arbitrary_types_allowed=True, validate_default=True, allow_inf_nan=False
    )
    return pydantic.create_model(plugin.__name__, __config__=config, **fields)


def explain(error: Any, schema: Any) -> str:
    """A pydantic validation error in plain words, with the nearest key to a misspelled one."""
    problems: dict[str, list[str]] = {}
    for problem in error.errors():
        model, keys = schema, []
        for key in problem["loc"]:
            fields = getattr(model, "model_fields", None)
            if fields is None and typing.get_origin(model) is not dict and isinstance(key, str):
                break  # What follows names a member of a union, not a key.
            keys.append(str(key))
            if fields is None:
                model = (typing.get_args(model) or [None])[-1]
            elif key in fields:
                model = fields[key].annotation
        if problem["type"] == "extra_forbidden":
            cause = f"unknown key. {did_you_mean(keys[-1], model.model_fields)}"
        elif problem["type"] == "value_error":
            cause = str(problem["ctx"]["error"])
        elif problem["type"] == "missing":
            cause = "this key is required"
        else:
            cause = f"{problem['msg'].removeprefix('Input ')}, not {problem['input']!r}"
        problems.setdefault(".".join(keys), []).append(cause)
    return "; ".join(
        (f"{key}: " if key else "") + ", or ".join(causes) for key, causes in problems.items()
    )
