"""Logistic regression, fitted by scikit-learn and kept as an array."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from math import exp, log
from typing import Any

import numpy as np

from .arrays import Array

Weights = dict[str, dict[str, float]]  # by owner, such as a code, then by feature

_FEWEST_ROWS = 3
_LEAST_WEIGHT = 0.03


def sigmoid(score: float) -> float:
    return 1 / (1 + exp(-max(score, -60.0)))


def logit(probability: float, least: float = 1e-6, most: float = 1 - 1e-6) -> float:
    probability = least if probability < least else most if probability > most else probability
    return log(probability / (1 - probability))


def fit_logistic(
    features: Any, is_right: Array, regularization: float = 1.0, counts: Sequence[float] | None = None
) -> tuple[Array, float]:
    """Weights and bias. With a single outcome to learn from, only the bias is set."""
    from sklearn.linear_model import LogisticRegression

    if is_right.all() or not is_right.any() or not features.shape[1]:
        return np.zeros(features.shape[1]), logit((is_right.sum() + 1) / (len(is_right) + 2))
    model = LogisticRegression(C=1 / regularization, solver="liblinear", intercept_scaling=5, random_state=0)
    model.fit(features, is_right, counts)
    return model.coef_[0], float(model.intercept_[0])


def fit_named(
    rows: Sequence[Mapping[tuple[str, str], float]], is_right: Sequence[bool], counts: Sequence[float]
) -> tuple[Weights, float]:
    """As `fit_logistic`, for sparse features named (owner, feature). Rare and weak ones are dropped."""
    from scipy.sparse import csr_array

    seen: Counter[tuple[str, str]] = Counter()
    for row, count in zip(rows, counts):
        seen.update(dict.fromkeys(row, min(round(count), _FEWEST_ROWS)))
    columns = {name: n for n, name in enumerate(name for name, k in seen.items() if k >= _FEWEST_ROWS)}
    indices = np.array([columns.get(name, len(columns)) for row in rows for name in row], np.int32)
    values = np.fromiter(chain.from_iterable(row.values() for row in rows), float)
    pointers = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    table = csr_array((values, indices, pointers), (len(rows), len(columns) + 1))[:, :-1]
    coefficients, bias = fit_logistic(table, np.array(is_right, bool), counts=counts)
    weights: Weights = {}
    for (owner, feature), weight in zip(columns, coefficients.tolist()):
        if abs(weight) >= _LEAST_WEIGHT:
            weights.setdefault(owner, {})[feature] = round(weight, 3)
    return weights, bias


def total(weights: Mapping[str, float], names: Iterable[str]) -> float:
    """The sum of some features' weights."""
    return sum(filter(None, map(weights.get, names)))


def fit_weights(features: Array, is_right: Array, regularization: float = 1.0) -> Array:
    """As `fit_logistic`, with the bias as the last weight."""
    return np.append(*fit_logistic(features, is_right, regularization))


def apply_weights(weights: Array, features: Array) -> Array:
    """Log-odds. A row's sum, unlike a matrix product's, does not depend on the rows beside it."""
    scores: Array = (features * weights[:-1]).sum(1) + weights[-1]
    return scores
