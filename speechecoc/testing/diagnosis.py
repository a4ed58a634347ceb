"""An exception in a plugin, as one sentence that points at the author's own line."""

import inspect
import re
import traceback
from pathlib import Path

from ..host.plugin import Plugin

HOST = Path(__file__).parents[1]
ADVICE = {
    r"cannot import name|No module named": "a package that export needs does not import",
    r"must match array's rank": "write every axis of an index, as in x[1:, :]",
    r"only the first axis may": "a shape got lost, as it does in a @ b; write xp.matmul(a, b)",
    r"invalid index key type": "choose rows or columns by their indices with xp.gather",
    r"unsupported operand data types": "give that operand as xp.constant(value, like=x)",
    r"takes \d positional argument": "pass axis by keyword",
    r"for data type `bool`": "turn booleans into numbers with xp.astype first",
    r"no propagated value|^for\b": "a graph cannot branch or loop on values; use xp.where",
    r"\.shape\[0\]|\blen\(": "the number of rows is unknown in a graph; use xp.length(x), or -1",
    r"'Array' object has no attribute": "use xp's functions, not array methods",
    r"\b(np|numpy|scipy|librosa)\.|ufunc": "it calls plain NumPy or SciPy; use xp's functions",
}
"""By what the error or the failing line looks like; the first match counts."""


def locate(plugin: Plugin, error: BaseException) -> traceback.FrameSummary | None:
    """The innermost line in the plugin's own file, or else in its folder."""
    frames = traceback.extract_tb(error.__traceback__)[::-1]
    source = Path(getattr(inspect.getmodule(type(plugin)), "__file__", None) or "")
    outside = [frame for frame in frames if not Path(frame.filename).is_relative_to(HOST)]
    own = [frame for frame in outside if Path(frame.filename) == source]
    beside = [frame for frame in outside if Path(frame.filename).parent == source.parent]
    return next(iter(own + beside + outside[::-1]), None)


def describe_error(plugin: Plugin, error: BaseException) -> str:
    cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:300]}"
    if (frame := locate(plugin, error)) is None:
        return cause
    line = f", `{frame.line}`" if frame.line else ""
    return f"{Path(frame.filename).name}, line {frame.lineno}{line}: {cause}"


def describe_untraceable(plugin: Plugin, error: BaseException) -> str:
    """For code that NumPy runs but a graph does not."""
    frame = locate(plugin, error)
    evidence = f"{frame.line if frame else ''}\n{error}"
    advice = next(
        (advice for pattern, advice in ADVICE.items() if re.search(pattern, evidence)),
        "it does what only NumPy can; keep to xp's functions",
    )
    return f"{advice} ({describe_error(plugin, error)})"
