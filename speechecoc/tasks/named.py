"""The task that a recipe or a model names."""

from typing import Any

from .frames.task import FrameTask
from .segments.task import SegmentTask
from .table.task import TableTask
from .task import Task

TASKS: dict[str, Task[Any]] = {
    "segments": SegmentTask(),
    "frames": FrameTask(),
    "table": TableTask(),
}
