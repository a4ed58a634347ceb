"""Helpers for plugin authors' tests."""

from .parity import assert_parity, both_ways

__all__ = ["assert_parity", "both_ways"]
