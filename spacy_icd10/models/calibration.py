"""Dictionary calibration: is this match right, given its code, its entry and the words around it?"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ..text.line import CONTENT
from .case import Case, Match, Proposal, State
from .logistic import fit_logistic

_FEWEST_CERTIFICATES = 3
_LEAST_WEIGHT = 0.03
_ANY_CODE = ""


def _stems(case: Case) -> set[str]:
    return {word.stem for line in case.read for word in line.words if word.kind == CONTENT}


def _matches(case: Case) -> Iterator[tuple[int, Match, bool]]:
    """Each match, its line, and whether it is a whole phrase."""
    for index, matches in enumerate(case.matches or ()):
        for match in matches:
            yield index, match, match[:2] in case.read[index].phrases


class Calibration:
    """A linear classifier. `weights[code][feature]` is kept for each code, and under "" for all alike.

    Features are stems, "=" and the entry, "#" for the code itself, and "#whole" for a whole phrase.
    """

    def __init__(self, weights: dict[str, dict[str, float]]) -> None:
        self.weights = weights

    @classmethod
    def fit(cls, cases: Sequence[Case], *, use_entry: bool) -> "Calibration":
        from scipy.sparse import csr_array

        rows, is_right = [], []
        seen: Counter[tuple[str, str]] = Counter()
        for case in cases:
            stems, start = sorted(_stems(case)), len(rows)
            for _, match, is_whole in _matches(case):
                own = ["#", *["#whole"] * is_whole, *["=" + match.term] * use_entry, *stems]
                for code in match.codes:
                    rows.append([(owner, feature) for owner in (code, _ANY_CODE) for feature in own])
                    is_right.append(code in case.gold)
            seen.update({pair: 1 for row in rows[start:] for pair in row}.keys())
        columns = {pair: n for n, pair in enumerate(p for p, k in seen.items() if k >= _FEWEST_CERTIFICATES)}
        ids = [[columns[pair] for pair in row if pair in columns] for row in rows]
        indices = np.array([n for row in ids for n in row], np.int32)
        pointers = np.cumsum([0, *map(len, ids)], dtype=np.int32)
        table = csr_array((np.ones(len(indices)), indices, pointers), (len(ids), len(columns)))
        coefficients, bias = fit_logistic(table, np.array(is_right))
        weights: dict[str, dict[str, float]] = {_ANY_CODE: {}}
        for (owner, feature), weight in zip(columns, coefficients.tolist()):
            if abs(weight) >= _LEAST_WEIGHT:
                weights.setdefault(owner, {})[feature] = round(weight, 3)
        weights[_ANY_CODE]["#"] = weights[_ANY_CODE].get("#", 0.0) + bias
        return cls(weights)

    def forget(self, codes: Collection[str]) -> None:
        self.weights = {code: own for code, own in self.weights.items() if code not in codes}

    def __call__(self, case: Case) -> dict[str, Proposal]:
        proposals: dict[str, Proposal] = {}
        stems = sorted(_stems(case))  # a fixed order of addition gives the same sum in every process
        shared = self.weights[_ANY_CODE]
        base = shared["#"] + sum([shared[stem] for stem in stems if stem in shared])
        for index, (first, last, term, codes), is_whole in _matches(case):
            about = ["=" + term, "#whole"] if is_whole else ["=" + term]
            for_entry = base + sum([shared[feature] for feature in about if feature in shared])
            features = [*stems, *about, "#"]
            for code in codes:
                own = self.weights.get(code)
                score = for_entry + (sum([own[f] for f in features if f in own]) if own else 0.0)
                if code not in proposals or score > proposals[code].score:
                    proposals[code] = Proposal(score, index, first, last)
        return proposals

    def state(self) -> State:
        return {"weights": self.weights}
