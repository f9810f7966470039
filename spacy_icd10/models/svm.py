"""The supervised classifier: one linear SVM a code, kept as sparse arrays."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from itertools import chain
from typing import Any

import numpy as np

from ..errors import PipelineError
from .arrays import Array, spans
from .logistic import logit
from .svm_features import NO_WORD, parse_groups
from .svm_fitting import Fitting, fit_one_vs_rest, tuned_cut
from .values import Guess, State

COST = 0.3
LEAST_WEIGHT = 0.02
_LOG_ODDS_PER_MARGIN = 4.0
_CHUNK = 32  # rows whose margins fit in the processor's cache
_FEWEST_TO_TUNE_ON = 200

Example = tuple[Collection[str], Collection[str]]  # features, and the codes that they earn


class Svm:
    """`weighted` gives features TF-IDF weights and unit length, which suits character n-grams."""

    def __init__(self, letters: str, *, weighted: bool = False) -> None:
        self.letters, self.weighted = letters, weighted
        self.groups = parse_groups(letters)
        self.labels: list[str] = []
        self.cut = 0.0
        self._columns: dict[str, int] = {}
        self._rarity: Array = np.zeros(0, np.float32)
        self._bias: Array = np.zeros(0, np.float32)
        # The weights as compressed sparse rows, one a feature.
        self._weights: Array = np.zeros(0, np.float32)
        self._indices: Array = np.zeros(0, np.int64)
        self._pointers: Array = np.zeros(1, np.int64)

    def add_label(self, label: str) -> None:
        """A label without weights, which is never proposed until it is learned."""
        self.labels = [*self.labels, label]
        self._bias = np.append(self._bias, np.float32(-1))

    def _set_weights(self, weights: Any, bias: Array) -> None:
        """Rounded as they will be saved, so that a model scores the same before and after."""
        self._weights = weights.data.astype(np.float16).astype(np.float32)
        self._indices, self._pointers = weights.indices.astype(np.int64), weights.indptr.astype(np.int64)
        self._bias = bias

    def _values(self, columns: Array, rows: Array) -> Array:
        values: Array = self._rarity[columns]
        return values / np.sqrt(np.bincount(rows, values**2))[rows] if self.weighted else values

    def _table(self, examples: Sequence[Example]) -> Any:
        from scipy.sparse import csr_array

        cells = [
            (n, self._columns[f]) for n, (own, _) in enumerate(examples) for f in own if f in self._columns
        ]
        rows, columns = np.array(cells, np.int32).reshape(-1, 2).T
        shape = len(examples), len(self._columns)
        return csr_array((self._values(columns, rows), (rows, columns)), shape, np.float64)

    def _fitting(self, cost: float, least_weight: float, jobs: int = 1) -> Fitting:
        # Dozens of nested intervals share one effect, and cost nothing to keep.
        return Fitting(cost, np.array([least_weight * (name[0] != "#") for name in self._columns]), jobs)

    def fit(
        self,
        examples: Sequence[Example],
        storable: Collection[str],
        *,
        cost: float,
        least_weight: float,
        tune: bool,
        jobs: int,
    ) -> None:
        """Learns from the `storable` features alone."""
        seen = Counter(chain.from_iterable(own for own, _ in examples))
        # A year interval that holds for every certificate is only a second bias.
        kept = [
            name for name, n in seen.items() if name in storable and (n < len(examples) or name[0] != "#")
        ]
        if not kept:
            raise PipelineError("The SVM has no features: no word stands in enough different certificates.")
        self._columns = {name: column for column, name in enumerate(kept)}
        rarity = [np.log(len(examples) / seen[name]) + 1 if self.weighted else 1 for name in kept]
        self._rarity = np.array(rarity, np.float32)
        table, rows = self._table(examples), _rows_by_code(examples)
        self.labels = sorted({*self.labels, *rows})
        positives = [rows.get(code, np.zeros(0, int)) for code in self.labels]
        fitting = self._fitting(cost, least_weight, jobs)
        self.cut = (
            tuned_cut(table, positives, fitting) if tune and len(examples) >= _FEWEST_TO_TUNE_ON else 0.0
        )
        self._set_weights(*fit_one_vs_rest(table, positives, fitting))

    def refitted(self, examples: Sequence[Example], codes: Collection[str]) -> "Svm":
        """A copy that has learned some codes afresh from `examples` alone, on the features that it has."""
        from scipy.sparse import csr_array, hstack

        rows = _rows_by_code(examples)
        kept = [index for index, code in enumerate(self.labels) if code not in codes]
        renewed = sorted(code for code in codes if code in rows)
        shape = len(self._columns), len(self.labels)
        weights = csr_array((self._weights, self._indices, self._pointers), shape).tocsc()[:, kept]
        bias = self._bias[kept]
        if renewed:
            positives, fitting = [rows[code] for code in renewed], self._fitting(COST, LEAST_WEIGHT)
            new_weights, new_bias = fit_one_vs_rest(self._table(examples), positives, fitting)
            weights, bias = hstack([weights, new_weights]), np.concatenate([bias, new_bias])
        other = copy(self)
        other.labels = [self.labels[index] for index in kept] + renewed
        other._set_weights(weights.tocsr(), bias)
        return other

    def __call__(
        self, phrases: Sequence[Mapping[str, int]], *, least: float, single: bool
    ) -> list[list[Guess]]:
        """For each phrase's features, the codes from the probability `least`, or with `single` its best code.

        A code's evidence is the word that speaks most for it. A code that no word speaks for is left out.
        """
        results: list[list[Guess]] = [[] for _ in phrases]
        known, width = self._columns, len(self.labels)
        cells = [(n, known[f], at) for n, own in enumerate(phrases) for f, at in own.items() if f in known]
        rows, columns, positions = np.fromiter(chain.from_iterable(cells), np.int64).reshape(-1, 3).T
        values, bias = self._values(columns, rows), self._bias - self.cut
        bar = logit(least) / _LOG_ODDS_PER_MARGIN - bias
        ends = rows.searchsorted(np.arange(0, len(phrases) + _CHUNK, _CHUNK)).tolist()
        for chunk, part in enumerate(map(slice, ends, ends[1:])):
            starts = self._pointers[columns[part]]
            counts = self._pointers[columns[part] + 1] - starts
            picked = spans(starts, counts)
            keys = ((rows[part] - chunk * _CHUNK) * width).repeat(counts) + self._indices[picked]
            shares, places = (
                self._weights[picked] * values[part].repeat(counts),
                positions[part].repeat(counts),
            )
            size = min(_CHUNK, len(phrases) - chunk * _CHUNK)
            sums = np.bincount(keys, shares, size * width)
            (speaking,) = ((shares > 0) & (places != NO_WORD)).nonzero()
            own_rows, labels = np.divmod(keys[speaking], width)
            if single:
                passes = labels == (sums.reshape(size, width) + bias).argmax(1)[own_rows]
            else:
                passes = sums[keys[speaking]] > bar[labels]
            speaking = speaking[passes]
            strongest_last = speaking[shares[speaking].argsort(kind="stable")]
            evidence = dict(zip(keys[strongest_last].tolist(), places[strongest_last].tolist()))
            found = np.array(sorted(evidence), np.int64)
            margins = sums[found] + bias[found % width]
            chances = 1 / (
                1 + np.exp(-_LOG_ODDS_PER_MARGIN * (np.maximum(margins, 0) if single else margins))
            )
            for key, chance in zip(found.tolist(), chances.tolist()):
                row, label = divmod(key, width)
                results[chunk * _CHUNK + row].append(
                    (self.labels[label], chance, evidence[key], evidence[key])
                )
        return results

    def state(self) -> State:
        return {
            "letters": self.letters,
            "weighted": self.weighted,
            "labels": self.labels,
            "features": list(self._columns),
            "rarity": self._rarity,
            "cut": self.cut,
            "bias": self._bias,
            "weights": self._weights.astype(np.float16),
            "indices": self._indices.astype(np.min_scalar_type(len(self.labels))),
            "pointers": self._pointers.astype(np.int32),
        }

    @classmethod
    def from_state(cls, state: State) -> "Svm":
        svm = cls(state["letters"], weighted=state["weighted"])
        svm.labels, svm.cut, svm._rarity, svm._bias = (state[k] for k in ("labels", "cut", "rarity", "bias"))
        svm._columns = {name: column for column, name in enumerate(state["features"])}
        svm._weights = state["weights"].astype(np.float32)
        svm._indices, svm._pointers = (state[key].astype(np.int64) for key in ("indices", "pointers"))
        return svm


def _rows_by_code(examples: Sequence[Example]) -> dict[str, Array]:
    rows = defaultdict(list)
    for row, (_, codes) in enumerate(examples):
        for code in codes:
            rows[code].append(row)
    return {code: np.array(own) for code, own in rows.items()}
