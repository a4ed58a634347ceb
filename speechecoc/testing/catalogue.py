"""What can be said of each registered plugin, as plain data."""

import ast
import dataclasses
import inspect
import types
import typing
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from ..base.errors import InputError, did_you_mean
from ..host import protocols
from ..host.description import describe
from ..host.hookspecs import KINDS
from ..host.plugin import Plugin, options_schema
from ..host.registry import PROJECT, Entry, cause, registry
from .calls import situations
from .conformance import check_plugin, export_problem

BOUNDS = {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}


def select(words: Sequence[str]) -> list[Entry]:
    """The plugins whose name, kind or owner is one of ``words``; without words, all."""
    kinds = list(KINDS)
    entries = sorted(registry().entries(), key=lambda each: (kinds.index(each.kind), each.name))
    keys = [{entry.name, entry.kind, entry.owner.name} for entry in entries]
    known = set(kinds).union(*keys)
    for word in words:
        if word not in known:
            raise InputError(
                f"no plugin, kind or owner is called '{word}'. "
                f"{did_you_mean(word, known)}{registry().failures()}"
            )
    return [entry for entry, own in zip(entries, keys, strict=True) if not words or own & {*words}]


def survey(entry: Entry, check: bool) -> dict[str, Any]:
    """``exports`` and ``streams`` are ``None`` where the question does not arise."""
    facts: dict[str, Any] = {"kind": entry.kind, "name": entry.name}
    facts |= {"owner": entry.owner.name, "version": entry.owner.version}
    try:
        cls = registry().find(entry.kind, entry.name).load()
        facts |= {"summary": _summary(cls), "options": list(_options(cls))}
        facts |= _abilities(cls, ours=entry.owner.name == PROJECT)
    except Exception as error:
        return facts | {"error": cause(error)}
    if check:
        facts["problems"] = [problem._asdict() for problem in check_plugin(cls)]
    return facts


def _abilities(cls: type[Plugin], ours: bool) -> dict[str, Any]:
    facts: dict[str, Any] = {"exports": None, "export_problem": None, "streams": None}
    try:
        plugin = cls.from_options(cls.trial_options)
    except InputError:
        return facts
    if situations(plugin):
        # Tracing takes seconds, and this project's tests do it for every built-in.
        problem = None if ours else export_problem(plugin)
        facts |= {"exports": problem is None, "export_problem": problem}
        whole = (
            protocols.SegmentExtractor,
            protocols.UtteranceExtractor,
            protocols.Pooling,
            protocols.SpeakerTransform,
        )
        waits = isinstance(plugin, protocols.FrameTransform) and plugin.context_frames is None
        facts["streams"] = not (problem or waits or isinstance(plugin, whole))
    return facts


def _summary(cls: type) -> str:
    first = (cls.__doc__ or "").strip().partition("\n")[0]
    # A dataclass without a docstring gets its signature as one.
    return "" if first.startswith(f"{cls.__name__}(") else first


def _options(cls: Any) -> Iterator[dict[str, Any]]:
    helps = {name: text for base in cls.__mro__[::-1] for name, text in _helps(base).items()}
    for name, field in options_schema(cls).model_fields.items():
        yield {
            "name": name,
            "type": _type_name(field.annotation, field.metadata),
            "required": field.is_required(),
            "default": _default(field),
            "help": helps.get(name, field.description or ""),
        }


def _default(field: Any) -> Any:
    value = None if field.is_required() else field.get_default(call_default_factory=True)
    return None if value is None else describe(value)


@cache
def _helps(cls: type) -> dict[str, str]:
    """The string under each annotated field, which only the source holds."""
    if not dataclasses.is_dataclass(cls):
        return {}
    bodies = _class_bodies(inspect.getmodule(cls))
    return {
        field.target.id: " ".join(below.value.value.split())
        for field, below in pairwise(bodies.get(cls.__name__, []))
        if isinstance(field, ast.AnnAssign)
        and isinstance(field.target, ast.Name)
        and isinstance(below, ast.Expr)
        and isinstance(below.value, ast.Constant)
        and isinstance(below.value.value, str)
    }


@cache
def _class_bodies(module: Any) -> dict[str, list[ast.stmt]]:
    try:
        tree = ast.parse(inspect.getsource(module))
    except (OSError, TypeError):  # Typed at a prompt, or shipped without source.
        return {}
    return {node.name: node.body for node in tree.body if isinstance(node, ast.ClassDef)}


def _type_name(annotation: Any, constraints: Sequence[Any] = ()) -> str:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        inner = [each for item in arguments[1:] for each in getattr(item, "metadata", [item])]
        return _type_name(arguments[0], [*inner, *constraints])
    if origin is typing.Literal:
        name = " | ".join(f'"{each}"' if isinstance(each, str) else str(each) for each in arguments)
    elif origin in (typing.Union, types.UnionType):
        name = " | ".join(_type_name(each) for each in arguments if each is not type(None))
    elif origin is not None:
        name = f"{origin.__name__}[{', '.join(map(_type_name, arguments))}]"
    else:
        name = "..." if annotation is ... else getattr(annotation, "__name__", str(annotation))
    limits = [
        f"{symbol} {getattr(constraint, key)}"
        for key, symbol in BOUNDS.items()
        for constraint in constraints
        if getattr(constraint, key, None) is not None
    ]
    return f"{name} {' and '.join(limits)}".strip()
