"""95% bootstrap intervals over certificates, in percent."""

from collections.abc import Iterable

import numpy as np

_RESAMPLES = 1000


def ratio_interval(kinds: Iterable[tuple[int, int, int]]) -> list[float]:
    """For a ratio of sums. Each kind of certificate has its part, its whole, and its number."""
    table = np.array(sorted(kinds))
    numbers = table[:, 2]
    draws = np.random.default_rng(0).multinomial(numbers.sum(), numbers / numbers.sum(), _RESAMPLES)
    parts, wholes = (draws @ table[:, :2]).T
    return [round(float(end), 2) for end in np.percentile(100 * parts / np.maximum(wholes, 1), [2.5, 97.5])]


def share_interval(part: int, whole: int) -> list[float]:
    return ratio_interval([(1, 1, part), (0, 1, whole - part)])
