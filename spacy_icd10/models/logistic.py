"""Logistic regression, fitted by scikit-learn and kept as an array."""

from math import exp, log
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def sigmoid(score: float) -> float:
    return 1 / (1 + exp(-max(score, -60.0)))


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-6), 1 - 1e-6)
    return log(probability / (1 - probability))


def fit_logistic(features: Any, is_right: Array, regularization: float = 1.0) -> tuple[Array, float]:
    """Weights and bias. With a single outcome to learn from, only the bias is set."""
    from sklearn.linear_model import LogisticRegression

    if is_right.all() or not is_right.any() or not features.shape[1]:
        return np.zeros(features.shape[1]), logit((is_right.sum() + 1) / (len(is_right) + 2))
    model = LogisticRegression(C=1 / regularization, solver="liblinear", intercept_scaling=5, random_state=0)
    model.fit(features, is_right)
    return model.coef_[0], float(model.intercept_[0])


def fit_weights(features: Array, is_right: Array, regularization: float = 1.0) -> Array:
    """As `fit_logistic`, with the bias as the last weight."""
    return np.append(*fit_logistic(features, is_right, regularization))


def apply_weights(weights: Array, features: Array) -> Array:
    """Log-odds. A row's sum, unlike a matrix product's, does not depend on the rows beside it."""
    scores: Array = (features * weights[:-1]).sum(1) + weights[-1]
    return scores
