"""Which of a certificate's codes tends to be chosen over which, by their places on the form."""

from collections.abc import Iterable, Iterator, Sequence

from ..certificate import PART2
from .alignment import align_lines
from .case import Case
from .logistic import Weights, fit_named, total

Placed = Sequence[tuple[str, int]]  # codes with their slots, in the order of the form


def _features(placed: Placed, indices: Iterable[int]) -> Iterator[list[tuple[str, list[str]]]]:
    """Some codes' features, under their owners: any code, its letter, its category, and itself."""
    slots = [slot for _, slot in placed]
    categories = [code[:3] for code, _ in placed]
    lowest = max([slot for slot in slots if slot < PART2], default=-1)
    for index in indices:
        code, slot = placed[index]
        part = "II" if slot == PART2 else "lowest" if slot == lowest else "I"
        own = ["#", f"{part}{int(slots.index(slot) == index)}{min(lowest, 1)}"]
        related = own + [
            category
            + ("<" if n < index else ">")
            + ("=" if slots[n] == slot else "2" if slot == PART2 or slots[n] == PART2 else "1")
            for n, category in enumerate(categories)
            if n != index
        ]
        others = categories[:index] + categories[index + 1 :]
        yield [("", related), (code[0], related), (code[:3], related + others), (code + ".", own)]


def fit_precedence(cases: Sequence[Case]) -> Weights:
    """A linear ranker, fitted on gold codes, each on the line that it aligns to."""
    rows: list[dict[tuple[str, str], float]] = []
    for case, aligned in zip(cases, align_lines(cases)):
        slots = {
            code: line[0] for line, codes in reversed(list(zip(case.lines, aligned))) for code in codes[::-1]
        }
        placed = [(code, slot) for code, slot in reversed(slots.items()) if code[0] not in "ST"]
        placed.sort(key=lambda pair: pair[1])
        features = {
            code: {(owner, name) for owner, names in own for name in names}
            for (code, _), own in zip(placed, _features(placed, range(len(placed))))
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


def precedence_scores(weights: Weights, placed: Placed, indices: Sequence[int]) -> list[float]:
    """The scores of the codes at some `indices`, against each other."""
    if len(indices) == 1:
        return [0.0]
    scores = []
    for features in _features(placed, indices):
        score = 0.0
        for owner, names in features:
            if owner in weights:
                score += total(weights[owner], names)
        scores.append(score)
    return scores
