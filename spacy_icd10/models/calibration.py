"""Dictionary calibration: is this match right, given its code, its entry and the words around it?"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from ..text.line import CONTENT
from .case import Case, Match, Proposal, State
from .logistic import Weights, fit_named, total

_FEWEST_CERTIFICATES = 3
_ANY_CODE = ""


def _stems(case: Case) -> list[str]:
    return list({word.stem: None for line in case.read for word in line.words if word.kind == CONTENT})


def _matches(case: Case) -> Iterator[tuple[int, Match, list[str]]]:
    """Each match, its line, and its own features, the entry first."""
    for index, matches in enumerate(case.matches or ()):
        for match in matches:
            entry = "=" + match.term
            yield (
                index,
                match,
                [entry, "#", "#whole"] if match[:2] in case.read[index].phrases else [entry, "#"],
            )


class Calibration:
    """A linear classifier. `weights[code][feature]` is kept for each code, and under "" for all alike.

    Features are stems, "=" and the entry, "#" for the code itself, and "#whole" for a whole phrase.
    """

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    @classmethod
    def fit(cls, cases: Sequence[Case], *, use_entry: bool) -> "Calibration":
        all_stems = [_stems(case) for case in cases]
        seen = Counter(stem for stems in all_stems for stem in stems)
        rows, is_right = [], []
        for case, stems in zip(cases, all_stems):
            common = [stem for stem in stems if seen[stem] >= _FEWEST_CERTIFICATES]
            for _, match, about in _matches(case):
                own = about[0 if use_entry else 1 :] + common
                for code in match.codes:
                    rows.append({(owner, feature): 1.0 for owner in (code, _ANY_CODE) for feature in own})
                    is_right.append(code in case.gold)
        weights, bias = fit_named(rows, is_right)
        shared = weights.setdefault(_ANY_CODE, {})
        shared["#"] = shared.get("#", 0.0) + bias
        return cls(weights)

    def forget(self, codes: Collection[str]) -> None:
        self.weights = {code: own for code, own in self.weights.items() if code not in codes}

    def __call__(self, case: Case) -> dict[str, Proposal]:
        proposals: dict[str, Proposal] = {}
        weights, stems = self.weights, _stems(case)
        shared = weights[_ANY_CODE]
        base = total(shared, stems)
        for index, (first, last, _, codes), about in _matches(case):
            for_entry = base + total(shared, about)
            for code in codes:
                score = for_entry + total(weights[code], stems + about) if code in weights else for_entry
                if code not in proposals or score > proposals[code][0]:
                    proposals[code] = Proposal(score, index, first, last)
        return proposals

    def state(self) -> State:
        return {"weights": self.weights}
