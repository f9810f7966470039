"""The learned combination: one probability from several coders' scores."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import chain, repeat
from operator import itemgetter, or_
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array, clipped
from .case import Case
from .logistic import apply_weights, fit_weights

_ABSENT = -5.0
_FEWEST_CANDIDATES = 200


class Table(NamedTuple):
    """A row for each code that any source proposes for each certificate."""

    cases: list[int]
    codes: list[str]
    features: Array


def candidate_table(cases: Sequence[Case], sources: Sequence[str], counts: Mapping[str, int]) -> Table:
    """`counts` is how often each code stood in training. The rarer, the less an SVM's silence means."""
    owners: list[int] = []
    codes: list[str] = []
    columns: list[list[Any]] = [[] for _ in sources]
    absent = repeat((_ABSENT,))
    for index, case in enumerate(cases):
        slots = [case.proposals[source] for source in sources]
        own = reduce(or_, slots)
        owners += [index] * len(own)
        codes += own
        for column, slot in zip(columns, slots):
            column += map(slot.get, own, absent)
    flat = np.fromiter(map(itemgetter(0), chain.from_iterable(columns)), float)
    scores = clipped(flat.reshape(len(sources), -1).T, _ABSENT, 8)
    common = np.minimum(np.log1p(np.fromiter(map(counts.get, codes, repeat(0)), float)) / 5, 1)[:, None]
    plain = np.concatenate([scores, np.tanh(scores / 2), scores == _ABSENT], 1)
    return Table(owners, codes, np.concatenate([plain, plain * (1 - common), 1 - common], 1))


def fit(table: Table, cases: Sequence[Case], n_sources: int) -> Array:
    """With too little to learn from, the sources' scores are averaged."""
    is_right = np.array([code in cases[index].gold for index, code in zip(table.cases, table.codes)])
    if min(is_right.sum(), (~is_right).sum()) < _FEWEST_CANDIDATES / 4:
        weights = np.zeros(table.features.shape[1] + 1)
        weights[:n_sources] = 1 / n_sources
        return weights
    return fit_weights(table.features, is_right, regularization=5.0)


def probabilities(table: Table, weights: Array) -> Array:
    result: Array = 1 / (1 + np.exp(-apply_weights(weights, table.features)))
    return result
