"""numba's compiler, for installs that may have nowhere to keep its output."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiler(**options: Any) -> Callable[[Function], Function]:
    """A decorator like ``njit(cache=True, **options)``."""

    def decorate(function: Function) -> Function:
        try:
            return cast(Function, njit(cache=True, **options)(function))
        except RuntimeError:
            # Neither the package's folder nor the user's can be written, so each process compiles.
            return cast(Function, njit(**options)(function))

    return decorate
