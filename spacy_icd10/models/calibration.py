"""Dictionary calibration: is this match right, given its code, its entry and the words around it?"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from ..text.line import CONTENT
from .case import Case, Match, Proposal, State
from .logistic import Weights, fit_named

_FEWEST_CERTIFICATES = 3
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

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    @classmethod
    def fit(cls, cases: Sequence[Case], *, use_entry: bool) -> "Calibration":
        all_stems = [sorted(_stems(case)) for case in cases]
        seen = Counter(stem for stems in all_stems for stem in stems)
        rows, is_right = [], []
        for case, stems in zip(cases, all_stems):
            common = [stem for stem in stems if seen[stem] >= _FEWEST_CERTIFICATES]
            for _, match, is_whole in _matches(case):
                own = ["#", *["#whole"] * is_whole, *["=" + match.term] * use_entry, *common]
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
