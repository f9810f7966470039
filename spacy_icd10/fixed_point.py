"""Matrix products whose result does not depend on the batch.

A linear algebra library adds terms in an order that depends on the shapes it is given, and rounding then
differs. Here inputs are multiples of 2**-8 and weights of 2**-10, so that float32 holds every partial sum
under 64 exactly, and the order no longer matters.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

WEIGHT_STEP = 2.0**-10
# Beside this number, float32 has no room for anything finer than 2**-8.
_ROUNDER = np.float32(1.5 * 2**15)


def on_grid(weights: Floats) -> Floats:
    """The weights, rounded to multiples of 2**-10."""
    return (np.round(np.asarray(weights, np.float32) / WEIGHT_STEP) * WEIGHT_STEP).astype(np.float32)


def product(x: Floats, weights: Floats) -> Floats:
    """`x @ weights`, with `x` rounded to multiples of 2**-8. The weights must be `on_grid`."""
    rounded = x + _ROUNDER
    rounded -= _ROUNDER
    return rounded @ weights
