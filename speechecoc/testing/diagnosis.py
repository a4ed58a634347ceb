"""An exception in a plugin, as one sentence that points at the author's own line."""

import inspect
import re
import traceback
from pathlib import Path

from ..host.plugin import Plugin

HOST = Path(__file__).parents[1]
ADVICE = {
    r"\b(np|numpy|scipy|librosa)\.": "it calls plain NumPy or SciPy; use xp's functions",
    r"\.shape\[0\]|\blen\(": "the number of rows is unknown in a graph; use xp.length(x), or -1",
    r"^[\w.]+\[.*\] *[-+*/]?=[^=]": "a graph cannot assign to elements; use xp.where or xp.concat",
    r"^(if|elif|while|for|assert)\b": "a graph cannot branch or loop on values; use xp.where",
    r"\w(?<!xp)\.(mean|sum|max|min|reshape|astype|std)\(": "use xp's functions, not array methods",
}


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
    line = (frame and frame.line) or ""
    advice = next(
        (advice for pattern, advice in ADVICE.items() if re.search(pattern, line)),
        "it does what only NumPy can; keep to xp's functions, and write every axis of an index",
    )
    return f"{advice} ({describe_error(plugin, error)})"
