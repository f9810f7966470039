"""The learned combination: one probability from several coders' proposals."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from .arrays import Array, clipped
from .logistic import apply_weights, fit_weights
from .values import Proposal

_ABSENT = -5.0  # the log-odds of a code that a source does not propose
_FEWEST_OF_EACH_OUTCOME = 50


class Table(NamedTuple):
    """A row for each code that a source proposes for a phrase, with its proposal by the last such source."""

    phrases: list[int]
    proposals: list[Proposal]
    features: Array


def candidate_table(
    phrases: Sequence[tuple[str, Sequence[Proposal]]], sources: Sequence[str], counts: Mapping[str, int]
) -> Table:
    """`counts` is how often each code stood in training. The rarer, the less an SVM's silence means."""
    columns = {source: n for n, source in enumerate(sources)}
    owners: list[int] = []
    latest: list[Proposal] = []
    rows: list[list[float]] = []
    for index, (words, proposals) in enumerate(phrases):
        row_of: dict[str, int] = {}
        length = words.count(" ")
        for proposal in proposals:
            code, chance, first, last, source = proposal
            if (column := columns.get(source)) is not None:
                if (row := row_of.get(code)) is None:
                    row = row_of[code] = len(rows)
                    owners.append(index)
                    latest.append(proposal)
                    rows.append([0.0] * (len(sources) + 1))
                latest[row], rows[row][column] = proposal, chance
                if column == 0 and last - first == length:
                    rows[row][-1] = 1.0
    flat = np.fromiter(chain.from_iterable(rows), float).reshape(-1, len(sources) + 1)
    chances, is_whole = clipped(flat[:, :-1], 1e-6, 1 - 1e-6), flat[:, -1:]
    scores = clipped(np.log(chances / (1 - chances)), _ABSENT, 8)
    seen = np.fromiter(map(counts.get, [each[0] for each in latest], repeat(0)), float)
    rarity = 1 - np.minimum(np.log1p(seen) / 5, 1)[:, None]
    plain = np.concatenate([scores, np.tanh(scores / 2), scores == _ABSENT], 1)
    return Table(
        owners, latest, np.concatenate([plain, plain * rarity, rarity, is_whole, is_whole * rarity], 1)
    )


def fit(features: Array, is_right: Array, n_sources: int) -> Array:
    """With too little to learn from, the sources' scores are averaged."""
    if min(is_right.sum(), (~is_right).sum()) < _FEWEST_OF_EACH_OUTCOME:
        weights = np.zeros(features.shape[1] + 1)
        weights[:n_sources] = 1 / n_sources
        # A source that is silent counts as only mildly against.
        weights[2 * n_sources : 3 * n_sources] = (-1 - _ABSENT) / n_sources
        return weights
    return fit_weights(features, is_right, regularization=5.0)


def probabilities(table: Table, weights: Array) -> Array:
    result: Array = 1 / (1 + np.exp(-apply_weights(weights, table.features)))
    return result
