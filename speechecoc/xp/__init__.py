"""The array namespace over which everything that runs at prediction time is written."""

from .eager import NUMPY, NumpyNamespace
from .namespace import Array, Namespace

__all__ = ["NUMPY", "Array", "Namespace", "NumpyNamespace"]
