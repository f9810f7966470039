"""Precision, recall and F over sets of codes, in percent."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Set
from typing import NamedTuple

from .spelling import EXTERNAL_CAUSES

# US files take this code from a tick box that is not in the text.
TICK_BOX_CODES = frozenset({"F17.9"})


class Figures(NamedTuple):
    precision: float
    recall: float
    f: float


def percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


class Tally:
    """Counts by code over pairs of (gold, given). `level` maps a code to a coarser one first."""

    def __init__(
        self,
        pairs: Iterable[tuple[Collection[str], Collection[str]]],
        *,
        ignore: Collection[str] = TICK_BOX_CODES,
        level: Callable[[str], str] = str,
    ) -> None:
        self.hit: Counter[str] = Counter()
        self.given: Counter[str] = Counter()
        self.wanted: Counter[str] = Counter()
        # How many certificates have each number of codes hit, given and wanted.
        self.sizes: Counter[tuple[int, int, int]] = Counter()
        for pair in pairs:
            wanted, given = ({level(code) for code in codes if code not in ignore} for codes in pair)
            self.add(wanted, given)

    def add(self, wanted: Set[str], given: Set[str], times: int = 1) -> None:
        """Counts certificates with these codes, as they are."""
        hit = wanted & given
        for counts, codes in ((self.hit, hit), (self.given, given), (self.wanted, wanted)):
            for code in codes:
                counts[code] += times
        self.sizes[len(hit), len(given), len(wanted)] += times

    def micro(self, keep: Callable[[str], bool] = bool) -> Figures:
        hit, given, wanted = (
            sum(n for code, n in counts.items() if keep(code))
            for counts in (self.hit, self.given, self.wanted)
        )
        return figures(hit, given, wanted)

    def external(self) -> Figures:
        return self.micro(EXTERNAL_CAUSES.__contains__)

    def by_code(self) -> dict[str, Figures]:
        """For each code in the gold."""
        return {code: figures(self.hit[code], self.given[code], n) for code, n in self.wanted.items()}

    def macro(self) -> Figures:
        rows = list(self.by_code().values()) or [Figures(0, 0, 0)]
        return Figures(*(sum(column) / len(rows) for column in zip(*rows)))

    def exact(self) -> float:
        exact = sum(n for (hit, given, wanted), n in self.sizes.items() if hit == given == wanted)
        return percent(exact, self.sizes.total())


def figures(hit: int, given: int, wanted: int) -> Figures:
    return Figures(percent(hit, given), percent(hit, wanted), percent(2 * hit, given + wanted))
