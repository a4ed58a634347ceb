"""Whether a plugin keeps the promises of its kind, tried on toy data."""

import copy
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import InputError
from ..host.plugin import Plugin
from ..host.protocols import (
    Augmenter,
    Code,
    Extractor,
    Lexicon,
    Reader,
    SegmentExtractor,
    Transform,
    Writer,
)
from . import rules
from .augmenters import augmenter_problems
from .calls import Call, situations
from .contracts import REFUSED, code_problems, reader_problems
from .diagnosis import describe_error, describe_untraceable
from .lexicons import lexicon_problems
from .parity import exported
from .writers import writer_problems


class Problem(NamedTuple):
    rule: str
    message: str
    """What is wrong, and what to change."""

    def __str__(self) -> str:
        return f"[{self.rule}] {self.message}"


def check_plugin(plugin: Plugin | type[Plugin], *, export: bool = True) -> list[Problem]:
    """The first breach of each rule. A class is tried with its defaults and ``trial_options``.

    ``export=False`` leaves out the ONNX rule, for a plugin that is not meant to export.
    """
    try:
        if isinstance(plugin, type):
            plugin = plugin.from_options(plugin.trial_options)
        else:
            plugin = plugin.from_options(copy.deepcopy(plugin.get_params(deep=False)))
    except Exception as error:
        advice = "give every option a type, and a valid default or a value in trial_options"
        return [Problem("options", f"{error}; {advice}")]
    found: dict[str, str] = {}
    try:
        for rule, message in _problems(plugin, export):
            found.setdefault(rule, message)
    except Exception as error:
        found["runs"] = f"it fails on toy data: {describe_error(plugin, error)}"
    return [Problem(*item) for item in found.items()]


def assert_conforms(plugin: Plugin | type[Plugin], *, export: bool = True) -> None:
    """For tests: fail with everything that ``check_plugin`` finds."""
    __tracebackhide__ = True
    if problems := check_plugin(plugin, export=export):
        raise AssertionError("\n".join([f"{plugin!r} does not conform:", *map(str, problems)]))


def export_problem(plugin: Plugin) -> str | None:
    """Why this plugin cannot go into an ONNX file. ``None`` if it can, or toy data cannot tell."""
    for prepare in situations(plugin).values():
        try:
            calls = prepare()
            for call in calls:
                call()
        except Exception:  # Real data may suit it, and if not, the run will say why.
            continue
        try:
            for call in calls:
                exported(call.blockwise, *call.arguments)(*call.arguments)
        except Exception as error:
            return describe_untraceable(plugin, error)
        break
    return None


def _problems(plugin: Plugin, export: bool) -> Iterator[tuple[str, str]]:
    reserved = ["name"]
    if isinstance(plugin, Extractor):
        reserved += ["pool"] if isinstance(plugin, SegmentExtractor) else ["pool", "points"]
    for name in plugin.get_params(deep=False).keys() & reserved:
        yield "options", f"in a recipe the key '{name}' is the host's; rename that option"
    if isinstance(plugin, Code):
        yield from code_problems(plugin)
    elif isinstance(plugin, Reader):
        yield from reader_problems(plugin)
    elif isinstance(plugin, Augmenter):
        yield from augmenter_problems(plugin)
    elif isinstance(plugin, Lexicon):
        yield from lexicon_problems(plugin)
    elif isinstance(plugin, Writer):
        yield from writer_problems(plugin)
    elif isinstance(plugin, Extractor | Transform) and not situations(plugin):
        sorts = "FrameExtractor, SegmentExtractor or UtteranceExtractor"
        if isinstance(plugin, Transform):
            sorts = "RowTransform, FrameTransform or SpeakerTransform"
        yield "runs", f"the host cannot call a bare {plugin.kind}; subclass {sorts}"
    refusals, first = [], True
    for situation, prepare in situations(plugin).items():
        before = _state(plugin)
        try:
            calls = prepare()
            calls[0]()
        except InputError as error:
            refusals.append(str(error))
            continue
        if _state(plugin) != before:
            yield (
                "state",
                "it stores what it learns on itself; return that from fit in a new object",
            )
        for call in calls:
            if message := rules.shape(plugin, call):
                yield "shape", f"{call.method}, with {situation}: {message}"
                return
        if first and not _repeats(calls, prepare):
            # Every other rule compares two results, and would blame the wrong thing.
            yield "determinism", "two tries differ; use np.random.default_rng with a seed option"
            return
        for call in calls:
            yield from _breaches(plugin, call, situation, export and first)
        first = False
    if refusals and first:
        yield "runs", REFUSED.format(refusals[0])


def _breaches(plugin: Plugin, call: Call, situation: str, export: bool) -> list[tuple[str, str]]:
    found = {rule.__name__: rule(plugin, call) for rule in rules.RULES}
    if export and not found["finite"]:
        found["export"] = rules.export(plugin, call)
    where = f"{call.method}, with {situation}"
    return [(rule, f"{where}: {message}") for rule, message in found.items() if message]


def _repeats(calls: list[Call], prepare: Callable[[], list[Call]]) -> bool:
    return all(
        np.allclose(call(), again(), rtol=1e-6, atol=1e-9, equal_nan=True)
        for call, again in zip(calls, prepare(), strict=True)
    )


def _state(plugin: Plugin) -> dict[str, Any]:
    """Which object each attribute holds. What a ``cached_property`` keeps is not learned."""
    return {
        name: id(value)
        for name, value in vars(plugin).items()
        if name in plugin.get_params(deep=False) or not hasattr(type(plugin), name)
    }
