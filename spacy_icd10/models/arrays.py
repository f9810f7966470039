"""Array helpers. For one certificate, NumPy's wrappers cost more than the work, so methods are preferred."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def spans(starts: Array, counts: Array) -> Array:
    """The concatenation of range(start, start + count) for each pair."""
    indices: Array = (starts - counts.cumsum() + counts).repeat(counts)
    indices += np.arange(len(indices))
    return indices


def clipped(values: Array, least: float, most: float) -> Array:
    result: Array = np.minimum(np.maximum(values, least), most)
    return result
