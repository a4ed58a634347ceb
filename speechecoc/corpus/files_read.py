"""Keeps account of the files that a reader reads, so that no output replaces one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Account:
    files: list[Path] = field(default_factory=list)
    kept: bool = False
    """Whether the reader reports its files at all. One that reads only audio reports none."""


_current: ContextVar[Account | None] = ContextVar("files_read", default=None)


@contextmanager
def account_of_files() -> Iterator[Account]:
    """What this thread notes within the block, which an enclosing block learns too."""
    account = Account()
    token = _current.set(account)
    try:
        yield account
    finally:
        _current.reset(token)
        if account.kept:
            note_read(account.files)


def note_read(files: Iterable[Path]) -> None:
    if (account := _current.get()) is not None:
        account.files += files
        account.kept = True
