"""Crude and age-standardised death rates, with 95% intervals."""

from collections.abc import Mapping
from functools import lru_cache
from math import exp, lgamma, log, sqrt
from statistics import NormalDist

PER = 100_000

Rate = tuple[float, float, float]  # the rate, and the two ends of its interval


@lru_cache(4096)
def gamma_quantile(share: float, shape: float) -> float:
    """The value below which this share of a gamma distribution lies, for a shape of 0, or 1 and more."""
    if not shape:
        return 0.0
    x = shape * (1 - 1 / (9 * shape) + NormalDist().inv_cdf(share) / (3 * sqrt(shape))) ** 3
    # Wilson and Hilferty's approximation above has six good digits from a shape of 1,000.
    for _ in range(5 if shape < 1000 else 0):
        series = term = 1 / shape
        n = shape
        while term > 1e-13 * series:
            n += 1
            term *= x / n
            series += term
        density = exp((shape - 1) * log(x) - x - lgamma(shape))
        x -= x * series - share / density  # Newton's step: the share below x is x * series * density
    return x


def crude_rate(deaths: int, population: float) -> Rate:
    """With the exact Poisson interval."""
    scale = PER / population
    return deaths * scale, gamma_quantile(0.025, deaths) * scale, gamma_quantile(0.975, deaths + 1) * scale


def standardised_rate(
    deaths: Mapping[int, int], population: Mapping[int, float], standard: Mapping[int, float]
) -> Rate:
    """By the direct method, with Fay and Feuer's gamma interval. All three are by age band."""
    whole = sum(standard.values())
    weights = {band: PER * size / whole / population[band] for band, size in standard.items()}
    rate = sum(weights[band] * n for band, n in deaths.items())
    variance = sum(weights[band] ** 2 * n for band, n in deaths.items())

    def end(share: float, mean: float, variance: float) -> float:
        return gamma_quantile(share, mean**2 / variance) * variance / mean if mean else 0.0

    most = max(weights.values())
    return rate, end(0.025, rate, variance), end(0.975, rate + most, variance + most**2)
