"""The supervised classifier: one linear SVM a code, kept as sparse arrays."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ..text.line import Line
from .arrays import Array, spans
from .case import Case, Proposal, State
from .svm_features import MATCHED, dictionary_features, line_features, parse_groups, record_features
from .svm_fitting import Fitting, best_cut, fit_one_vs_rest

COST = 0.3
LEAST_WEIGHT = 0.02
_LOG_ODDS_PER_MARGIN = 4.0
_CHUNK = 128
_TUNING_LABELS = 300
_FEWEST_TO_TUNE_ON = 200


class Svm:
    """`weighted` gives features TF-IDF weights and unit length, which suits character n-grams."""

    def __init__(self, letters: str, *, weighted: bool = False) -> None:
        self.letters, self.weighted = letters, weighted
        self.groups = parse_groups(letters)
        self.labels: list[str] = []
        self.cut = 0.0
        self._columns: dict[str, int] = {}
        self._rarity: Array = np.zeros(0, np.float32)
        self._set_weights(None, np.zeros(0, np.float32))

    def _set_weights(self, weights: Any, bias: Array) -> None:
        self._weights, self._bias = weights, bias
        self._by_label: Any = None if weights is None else weights.tocsc()
        self._support: dict[int, dict[int, float]] = {}
        self._records: dict[tuple[Any, ...], Array] = {}
        self._memo_key = object()
        self._code_columns = {name[1:]: n for name, n in self._columns.items() if name[0] == MATCHED}

    def _features(self, case: Case) -> list[str]:
        features = [feature for line in case.read for feature in line_features(line, self.groups)]
        features += dictionary_features(case) if "fst" in self.groups else []
        return list(dict.fromkeys(features + record_features(case.age, case.year, case.manner, self.groups)))

    def _cells(self, rows: Sequence[Collection[int]]) -> tuple[Array, Array, Array]:
        """The values, columns and row pointers of a sparse table of features."""
        columns = np.fromiter(chain.from_iterable(rows), np.int32)
        counts = np.array([0, *map(len, rows)])
        values = self._rarity[columns]
        if self.weighted:
            row_of = np.arange(len(counts)).repeat(counts)
            values = (values / np.sqrt(np.bincount(row_of, values**2))[row_of]).astype(np.float32)
        return values, columns, counts.cumsum(dtype=np.int32)

    def _training_table(self, features: Sequence[list[str]]) -> Any:
        from scipy.sparse import csr_array

        rows = [sorted(self._columns[name] for name in row if name in self._columns) for row in features]
        return csr_array(self._cells(rows), (len(rows), len(self._columns)), np.float64)

    def _fitting(self, cost: float, least_weight: float, jobs: int = 1) -> Fitting:
        # Dozens of nested intervals share one effect, and cost nothing to keep.
        return Fitting(cost, np.array([least_weight * (name[0] != "#") for name in self._columns]), jobs)

    def fit(
        self, cases: Sequence[Case], *, fewest: int, cost: float, least_weight: float, tune: bool, jobs: int
    ) -> None:
        """Keeps the features found in at least `fewest` cases."""
        features = [self._features(case) for case in cases]
        seen = Counter(chain.from_iterable(features))
        # A year interval that holds for every certificate, or for none, is only a second bias.
        kept = [name for name, n in seen.items() if n >= fewest and (n < len(cases) or name[0] != "#")]
        self._columns = {name: column for column, name in enumerate(kept)}
        rarity = [np.log(len(cases) / seen[name]) + 1 if self.weighted else 1 for name in kept]
        self._rarity = np.array(rarity, np.float32)
        table = self._training_table(features)
        rows = _rows_by_code(cases)
        self.labels = sorted(rows)
        positives = [rows[code] for code in self.labels]
        fitting = self._fitting(cost, least_weight, jobs)
        self.cut = _tuned_cut(table, positives, fitting) if tune and len(cases) >= _FEWEST_TO_TUNE_ON else 0.0
        self._set_weights(*_rounded(*fit_one_vs_rest(table, positives, fitting)))

    def refit(self, cases: Sequence[Case], codes: Collection[str]) -> None:
        """Learns some codes afresh from `cases` alone, on the features that it already has."""
        from scipy.sparse import hstack

        rows = _rows_by_code(cases)
        kept = [index for index, code in enumerate(self.labels) if code not in codes]
        renewed = sorted(code for code in codes if code in rows)
        weights, bias = self._by_label[:, kept], self._bias[kept]
        if renewed:
            table = self._training_table([self._features(case) for case in cases])
            positives, fitting = [rows[code] for code in renewed], self._fitting(COST, LEAST_WEIGHT)
            new_weights, new_bias = _rounded(*fit_one_vs_rest(table, positives, fitting))
            weights, bias = hstack([weights, new_weights]), np.concatenate([bias, new_bias])
        self.labels = [self.labels[index] for index in kept] + renewed
        self._set_weights(weights.tocsr(), bias)

    def _line_columns(self, line: Line) -> dict[int, int]:
        found: dict[int, int] | None = line.memo.get(self._memo_key)
        if found is None:
            columns = self._columns
            found = line.memo[self._memo_key] = {
                columns[name]: at for name, at in line_features(line, self.groups).items() if name in columns
            }
        return found

    def _record_columns(self, age: float | None, year: int | None, manner: str | None) -> list[int]:
        names = record_features(age, year, manner, self.groups)
        return [self._columns[name] for name in names if name in self._columns]

    def _record_margins(self, case: Case) -> Array:
        """The bias, and the share of the age, year and manner, which many certificates have in common."""
        age = case.age // 5 if case.age is not None and "a" in self.groups else None
        key = (age, case.year, case.manner)
        if key not in self._records:
            if len(self._records) > 1000:
                self._records.clear()
            columns = [] if self.weighted else self._record_columns(case.age, case.year, case.manner)
            share = self._product([columns])[0] if columns else 0
            self._records[key] = self._bias + share - np.float32(self.cut)
        return self._records[key]

    def _row(self, case: Case) -> Collection[int]:
        row: dict[int, int] = {}
        for line in case.read:
            row |= self._line_columns(line)
        if code_columns := self._code_columns:
            for matches in case.matches or ():
                for match in matches:
                    for code in match[3]:
                        if code in code_columns:
                            row[code_columns[code]] = 0
        if self.weighted:
            row |= dict.fromkeys(self._record_columns(case.age, case.year, case.manner), 0)
        return row

    def _product(self, rows: Sequence[Collection[int]]) -> Array:
        """Features times weights, faster than a sparse product: `toarray` adds up repeated cells."""
        values, features, pointers = self._cells(rows)
        weights = self._weights
        starts = weights.indptr[features]
        counts = weights.indptr[features + 1] - starts
        picked = spans(starts, counts)
        data = weights.data.take(picked)
        if self.weighted:
            data *= values.repeat(counts)
        ends = np.concatenate([[0], counts]).cumsum(dtype=np.int32)[pointers]
        margins: Array = type(weights)(
            (data, weights.indices.take(picked), ends), (len(rows), len(self.labels))
        ).toarray()
        return margins

    def __call__(self, cases: Sequence[Case], *, least: float, single: bool) -> list[dict[str, Proposal]]:
        """The codes whose log-odds pass `least`, or with `single` each certificate's best code."""
        results: list[dict[str, Proposal]] = [{} for _ in cases]
        for start in range(0, len(cases), _CHUNK):
            chunk = cases[start : start + _CHUNK]
            margins = self._product([self._row(case) for case in chunk])
            margins += np.array([self._record_margins(case) for case in chunk])
            if single:
                rows, labels = np.arange(len(chunk)), margins.argmax(1)
                scores = np.maximum(margins[rows, labels], 0)
            else:
                rows, labels = np.divmod(
                    (margins > least / _LOG_ODDS_PER_MARGIN).ravel().nonzero()[0], len(self.labels)
                )
                scores = margins[rows, labels]
            for row, label, score in zip(
                rows.tolist(), labels.tolist(), (scores * _LOG_ODDS_PER_MARGIN).tolist()
            ):
                code = self.labels[label]
                evidence = _matched(chunk[row], code) or self._weightiest(chunk[row], label)
                if evidence:
                    results[start + row][code] = score, *evidence
        return results

    def _weightiest(self, case: Case, label: int) -> tuple[int, int, int] | None:
        """The word that speaks most for a code. A code that no word speaks for is not proposed."""
        support = self._support.get(label)
        if support is None:
            column = slice(*self._by_label.indptr[label : label + 2])
            features, weights = self._by_label.indices[column], self._by_label.data[column]
            pairs = zip(features[weights > 0].tolist(), weights[weights > 0].tolist())
            support = self._support[label] = dict(pairs)
        best, most = None, 0.0
        for index, line in enumerate(case.read):
            positions = self._line_columns(line)
            totals: dict[int, float] = {}
            for feature in filter(support.__contains__, positions):
                at = positions[feature]
                total = totals[at] = totals.get(at, 0.0) + support[feature]
                if total > most:
                    best, most = (index, at, at), total
        return best

    def state(self) -> State:
        return {
            "letters": self.letters,
            "weighted": self.weighted,
            "labels": self.labels,
            "features": list(self._columns),
            "rarity": self._rarity,
            "cut": self.cut,
            "bias": self._bias,
            "weights": self._weights.data.astype(np.float16),
            "indices": self._weights.indices.astype(np.min_scalar_type(len(self.labels))),
            "pointers": self._weights.indptr,
        }

    @classmethod
    def from_state(cls, state: State) -> "Svm":
        from scipy.sparse import csr_array

        svm = cls(state["letters"], weighted=state["weighted"])
        svm.labels, svm.cut, svm._rarity = state["labels"], state["cut"], state["rarity"]
        svm._columns = {name: column for column, name in enumerate(state["features"])}
        arrays = (
            state["weights"].astype(np.float32),
            *(state[k].astype(np.int32) for k in ("indices", "pointers")),
        )
        svm._set_weights(csr_array(arrays, (len(svm._columns), len(svm.labels))), state["bias"])
        return svm


def _matched(case: Case, code: str) -> tuple[int, int, int] | None:
    for index, matches in enumerate(case.matches or ()):
        for match in matches:
            if code in match.codes:
                return index, match.first, match.last
    return None


def _rows_by_code(cases: Sequence[Case]) -> dict[str, Array]:
    rows = defaultdict(list)
    for row, case in enumerate(cases):
        for code in case.gold:
            rows[code].append(row)
    return {code: np.array(own) for code, own in rows.items()}


def _rounded(weights: Any, bias: Array) -> tuple[Any, Array]:
    """As they will be saved, so that a model scores the same before and after."""
    weights.data = weights.data.astype(np.float16).astype(np.float32)
    return weights, bias


def _tuned_cut(table: Any, positives: Sequence[Array], fitting: Fitting) -> float:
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
    return min(best_cut(margins[near], is_right[near], is_right.sum()), 0.0) if near.any() else 0.0
