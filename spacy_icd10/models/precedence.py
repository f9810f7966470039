"""Which of a certificate's codes tends to be chosen over which, by their places on the form."""

from collections.abc import Sequence

from ..certificate import PART2
from .alignment import align_lines
from .case import Case
from .logistic import Weights, fit_named

Placed = Sequence[tuple[str, int]]  # codes with their slots, in the order of the form


def _features(placed: Placed, index: int) -> list[tuple[str, list[str]]]:
    """One code's features, under their owners: any code, its letter, its category, and itself."""
    code, slot = placed[index]
    lowest = max([other for _, other in placed if other < PART2], default=-1)
    part = "II" if slot == PART2 else "lowest" if slot == lowest else "I"
    place = f"{part}{index == 0 or placed[index - 1][1] != slot:d}{min(lowest, 1)}"
    relations, others = [], []
    for n, (other, other_slot) in enumerate(placed):
        if n != index:
            side = "=" if other_slot == slot else "2" if PART2 in (slot, other_slot) else "1"
            others.append(other[:3])
            relations.append(f"{other[:3]}{'<' if n < index else '>'}{side}")
    own = ["#", place]
    return [
        ("", own + relations),
        (code[0], own + relations),
        (code[:3], own + relations + others),
        (f"{code}.", own),
    ]


def fit_precedence(cases: Sequence[Case]) -> Weights:
    """A linear ranker, fitted on the gold codes of training certificates, each on the line that it aligns to."""
    rows: list[dict[tuple[str, str], float]] = []
    for case, aligned in zip(cases, align_lines(cases)):
        slots = {
            code: line[0] for line, codes in reversed(list(zip(case.lines, aligned))) for code in codes[::-1]
        }
        placed = [(code, slot) for code, slot in reversed(slots.items()) if code[0] not in "ST"]
        placed.sort(key=lambda pair: pair[1])
        features = {
            code: {(owner, name) for owner, names in _features(placed, index) for name in names}
            for index, (code, _) in enumerate(placed)
        }
        winner = features.pop(case.gold_underlying or "", None)
        for loser in features.values() if winner else ():
            assert winner is not None
            # The winner goes first in every other row, so that there are two outcomes to tell apart.
            sign = 1 - 2 * (len(rows) % 2)
            rows.append(
                dict.fromkeys(sorted(winner - loser), sign) | dict.fromkeys(sorted(loser - winner), -sign)
            )
    return fit_named(rows, [n % 2 == 0 for n in range(len(rows))], regularization=3.0)[0]


def precedence_scores(weights: Weights, placed: Placed) -> list[float]:
    if len(placed) == 1:
        return [0.0]
    return [
        sum(
            [
                own[name]
                for owner, names in _features(placed, index)
                if (own := weights.get(owner))
                for name in names
                if name in own
            ]
        )
        for index in range(len(placed))
    ]
