"""Dictionary calibration: is this match right, given its code, its entry and the words around it?"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

from .case import Case, Proposal, State
from .logistic import Weights, fit_named, total

_FEWEST_CERTIFICATES = 3
_ANY_CODE = ""


def _stems(case: Case) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable([line.stems for line in case.read])))


def _own_features(term: str, is_whole: bool) -> list[str]:
    return ["=" + term, "#", "#whole"] if is_whole else ["=" + term, "#"]


class Calibration:
    """A linear classifier. `weights[code][feature]` is kept for each code, and under "" for all alike.

    Features are stems, "=" and the entry, "#" for the code itself, and "#whole" for a whole phrase.
    """

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._entry_scores: dict[tuple[str, bool, str], float] = {}

    @classmethod
    def fit(cls, cases: Sequence[Case], *, use_entry: bool) -> "Calibration":
        all_stems = [_stems(case) for case in cases]
        seen = Counter(stem for stems in all_stems for stem in stems)
        rows, is_right = [], []
        for case, stems in zip(cases, all_stems):
            common = [stem for stem in stems if seen[stem] >= _FEWEST_CERTIFICATES]
            for line, matches in zip(case.read, case.matches or ()):
                for first, last, term, codes in matches:
                    own = _own_features(term, (first, last) in line.phrases)[0 if use_entry else 1 :] + common
                    for code in codes:
                        rows.append({(owner, name): 1.0 for owner in (code, _ANY_CODE) for name in own})
                        is_right.append(code in case.gold)
        weights, bias = fit_named(rows, is_right)
        shared = weights.setdefault(_ANY_CODE, {})
        shared["#"] = shared.get("#", 0.0) + bias
        return cls(weights)

    def forget(self, codes: Collection[str]) -> None:
        self.weights = {code: own for code, own in self.weights.items() if code not in codes}
        self._entry_scores = {}

    def _entry_score(self, term: str, is_whole: bool, code: str) -> float:
        own = _own_features(term, is_whole)
        return total(self.weights[_ANY_CODE], own) + total(self.weights.get(code, {}), own)

    def __call__(self, case: Case) -> dict[str, Proposal]:
        proposals: dict[str, Proposal] = {}
        weights, entry_scores, stems = self.weights, self._entry_scores, _stems(case)
        base = total(weights[_ANY_CODE], stems)
        for index, matches in enumerate(case.matches or ()):
            phrases = case.read[index].phrases
            for first, last, term, codes in matches:
                for code in codes:
                    entry = term, (first, last) in phrases, code
                    if (score := entry_scores.get(entry)) is None:
                        score = entry_scores[entry] = self._entry_score(*entry)
                    score += base + total(weights[code], stems) if code in weights else base
                    if code not in proposals or score > proposals[code][0]:
                        proposals[code] = score, index, first, last
        return proposals

    def state(self) -> State:
        return {"weights": self.weights}
