"""The conformance kit: helpers for plugin authors' tests."""

from .conformance import Problem, assert_conforms, check_plugin, export_problem
from .parity import assert_parity, both_ways

__all__ = [
    "Problem",
    "assert_conforms",
    "assert_parity",
    "both_ways",
    "check_plugin",
    "export_problem",
]
