"""Names for the kinds of array that are passed around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
"""Float32 or float64."""
Ints: TypeAlias = NDArray[np.int64]
"""Indices, counts and the numbers of classes or groups."""
Bools: TypeAlias = NDArray[np.bool_]
CodeMatrix: TypeAlias = NDArray[np.int8]
"""``[classes, columns]`` of -1, 0 and +1."""
