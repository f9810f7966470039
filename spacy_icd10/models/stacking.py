"""The learned combination: one probability from several coders' proposals."""

from collections.abc import Mapping, Sequence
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
    width = len(sources) + 1
    owners: list[int] = []
    latest: list[Proposal] = []
    cells: list[float] = []  # each row's probabilities, then whether the first source has the whole phrase
    blank = [0.0] * width
    for index, (words, proposals) in enumerate(phrases):
        row_of: dict[str, int] = {}
        for each in proposals:
            if (column := columns.get(each.source)) is not None:
                if (row := row_of.get(each.code)) is None:
                    row = row_of[each.code] = len(owners)
                    owners.append(index)
                    latest.append(each)
                    cells += blank
                latest[row], cells[row * width + column] = each, each.probability
                if column == 0 and each.last - each.first == words.count(" "):
                    cells[(row + 1) * width - 1] = 1.0
    flat, phrase_of = np.array(cells).reshape(-1, width), np.array(owners, np.intp)
    chances, is_whole = clipped(flat[:, :-1], 1e-6, 1 - 1e-6), flat[:, -1:]
    scores = clipped(np.log(chances / (1 - chances)), _ABSENT, 8)
    seen = np.array([counts.get(each.code, 0) for each in latest], float)
    rarity = 1 - np.minimum(np.log1p(seen) / 5, 1)[:, None]
    # How much of the last source's belief goes to the phrase's other codes.
    last = flat[:, -2]
    rivals = np.minimum(np.bincount(phrase_of, last)[phrase_of] - last, 1)[:, None]
    # The later sources are not asked about a phrase that the first has settled.
    is_settled = is_whole * ~flat[:, 1:-1].any(1, keepdims=True)
    plain = np.concatenate([scores, np.tanh(scores / 2), scores == _ABSENT, rivals, is_whole], 1)
    features = [plain, plain * rarity, rarity, is_settled, is_settled * scores[:, :1], is_settled * rarity]
    return Table(owners, latest, np.concatenate(features, 1))


def fit(features: Array, is_right: Array, n_sources: int) -> Array:
    """With too little to learn from, the sources' scores are averaged."""
    if min(is_right.sum(), (~is_right).sum()) < _FEWEST_OF_EACH_OUTCOME:
        weights = np.zeros(features.shape[1] + 1)
        weights[:n_sources] = 1 / n_sources
        # A source that is silent counts as only mildly against.
        weights[2 * n_sources : 3 * n_sources] = (-1 - _ABSENT) / n_sources
        weights[-4:-2] = (n_sources - 1) / n_sources  # and not at all where it was not asked
        return weights
    return fit_weights(features, is_right, regularization=5.0)


def probabilities(table: Table, weights: Array) -> Array:
    result: Array = 1 / (1 + np.exp(-apply_weights(weights, table.features)))
    return result
