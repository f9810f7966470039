"""One-vs-rest linear SVMs, each fitted by scikit-learn on just the rows that can matter to it."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array

_ROUNDS = 5
_TUNING_LABELS = 300
_BLOCK = 64  # labels whose margins are checked in one matrix product


class Fitting(NamedTuple):
    cost: float
    least_weights: Array  # for each feature, the size under which a weight is dropped
    jobs: int = 1


def fit_one_vs_rest(table: Any, positives: Sequence[Array], fitting: Fitting) -> tuple[Any, Array]:
    """Sparse weights [features, labels] and biases. `positives` lists each label's rows of `table`."""
    from joblib import Parallel, delayed
    from scipy.sparse import hstack

    blocks = [positives[start : start + _BLOCK] for start in range(0, len(positives), _BLOCK)]
    fitted = Parallel(fitting.jobs)(delayed(_fit_block)(table, block, fitting) for block in blocks)
    return hstack([weights for weights, _ in fitted]).tocsr(), np.concatenate([bias for _, bias in fitted])


def _fit_block(table: Any, positives: Sequence[Array], fitting: Fitting) -> tuple[Any, Array]:
    """An SVM depends only on the rows inside its margin. Start from the likeliest, and add any missed."""
    from scipy.sparse import csc_array
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    count, width = table.shape
    single = table.astype(np.float32)
    weights, bias = np.zeros((width, len(positives)), np.float32), np.zeros(len(positives), np.float32)
    is_positive = np.zeros((len(positives), count), bool)
    rarity = 1 / np.sqrt(1 + np.bincount(table.indices, minlength=width))
    for label, rows in enumerate(positives):
        is_positive[label, rows] = True
        weights[:, label] = np.bincount(table[rows].indices, minlength=width) * rarity
    in_play = is_positive.copy()
    in_play[:, :: max(1, count // 100)] = True
    unsettled = list(range(len(positives)))
    with warnings.catch_warnings(), config_context(assume_finite=True, skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)
        for round_ in range(_ROUNDS):
            margins = np.ascontiguousarray((single @ weights[:, unsettled]).T) + bias[unsettled, None]
            for label, margin in zip(list(unsettled), margins):
                missed = np.flatnonzero((margin > (-0.97 if round_ else 0)) & ~in_play[label])
                if round_ and (len(missed) < 3 or margin[missed].max() < -0.8):
                    unsettled.remove(label)
                    continue
                room = (300 + 2 * len(positives[label])) * (round_ + 1)
                if len(missed) > room:
                    missed = missed[np.argpartition(-margin[missed], room)[:room]]
                in_play[label, missed] = True
                rows = np.flatnonzero(in_play[label])
                if is_positive[label, rows].all() or not len(positives[label]):
                    bias[label] = 1 if len(positives[label]) else -1
                    continue
                model = LinearSVC(C=fitting.cost, dual=True, tol=0.05, max_iter=200, random_state=0)
                model.fit(table[rows], is_positive[label, rows])
                weights[:, label], bias[label] = model.coef_[0], model.intercept_[0]
    weights[np.abs(weights) < fitting.least_weights[:, None]] = 0
    return csc_array(weights), bias


def _best_cut(scores: Array, is_right: Array, wanted: int) -> float:
    """The threshold on `scores` with the best F, when `wanted` codes are to be found."""
    order = np.argsort(-scores, kind="stable")
    f = np.cumsum(is_right[order]) / (np.arange(1, len(order) + 1) + wanted)
    last = int(f.argmax())
    return float(scores[order[last : last + 2]].mean())


def tuned_cut(table: Any, positives: Sequence[Array], fitting: Fitting) -> float:
    """The threshold with the best F on every fifth row, for a sample of the labels fitted on the others."""
    sample = sorted(positives, key=len)[:: max(1, len(positives) // _TUNING_LABELS)]
    is_tested = np.arange(table.shape[0]) % 5 == 0
    renumbered = np.cumsum(~is_tested) - 1
    fitted = [renumbered[rows[~is_tested[rows]]] for rows in sample]
    weights, bias = fit_one_vs_rest(table[~is_tested], fitted, fitting)
    margins = (table[is_tested] @ weights).toarray() + bias
    is_right = np.zeros(margins.shape, bool)
    for label, rows in enumerate(sample):
        is_right[rows[is_tested[rows]] // 5, label] = True
    near = margins > -0.8
    return min(_best_cut(margins[near], is_right[near], is_right.sum()), 0.0) if near.any() else 0.0
