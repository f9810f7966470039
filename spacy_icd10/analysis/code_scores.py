"""Scores for the sets of codes that a pipeline gave, gathered a certificate at a time."""

from collections import Counter
from collections.abc import Callable, Collection, Set
from functools import lru_cache
from typing import Any

from ..codes import groups
from ..codes.scoring import Figures, Tally, figures
from ..codes.spelling import EXTERNAL_CAUSES
from ..coding import Assigned
from .intervals import ratio_interval, share_interval

Report = dict[str, Any]
Sizes = Counter[tuple[int, int, int]]  # certificates by their numbers of codes hit, given and wanted

_CONFUSIONS = 15
_MOST_DISTINCT = 20_000


@lru_cache(65536)
def _chapter(code: str) -> str:
    chapter = groups.chapter(code)
    return f"{chapter.key} {chapter.name}" if chapter else "Other"


_is_external = lru_cache(65536)(EXTERNAL_CAUSES.__contains__)
_View = Callable[[Set[str]], set[str]]
_DEPTHS: dict[str, _View] = {
    "4 characters": lambda codes: {code[:5] for code in codes},
    "3 characters": lambda codes: {code[:3] for code in codes},
    "chapter": lambda codes: set(map(_chapter, codes)),
}
_VIEWS: dict[str, _View] = {**_DEPTHS, "external": lambda codes: set(filter(_is_external, codes))}


class CodeScores:
    def __init__(self, ignore: Collection[str]) -> None:
        self._ignore = frozenset(ignore)
        self._waiting: Counter[tuple[frozenset[str], frozenset[str], bool]] = Counter()
        self._tally = Tally([])
        self._sizes: dict[str, Sizes] = {name: Counter() for name in (*_VIEWS, "unseen")}
        self._confusions: Counter[tuple[str | None, str | None]] = Counter()
        self._gaps = [0.0] * 10  # by probability: its sum, less the number right

    def add(self, gold: Collection[str], assigned: Collection[Assigned], is_unseen: bool) -> None:
        wanted, given = frozenset(gold) - self._ignore, []
        for each in assigned:
            if each.code not in self._ignore:
                given.append(each.code)
                self._gaps[min(int(each.probability * 10), 9)] += each.probability - (each.code in wanted)
        self._waiting[wanted, frozenset(given), is_unseen] += 1
        if len(self._waiting) == _MOST_DISTINCT:
            self._count_waiting()

    def _count_waiting(self) -> None:
        for (wanted, given, is_unseen), times in self._waiting.items():
            self._tally.add(wanted, given, times)
            is_exact = wanted == given
            for name, view in _VIEWS.items():
                seen_wanted = view(wanted)
                self._sizes[name][_sizes(seen_wanted, seen_wanted if is_exact else view(given))] += times
            if is_unseen:
                self._sizes["unseen"][_sizes(wanted, given)] += times
            for pair in () if is_exact else _confusions(wanted, given):
                self._confusions[pair] += times
        self._waiting.clear()

    def report(self, with_unseen: bool) -> Report:
        """Nothing if no certificate had a gold code."""
        self._count_waiting()
        tally, sizes = self._tally, self._sizes
        if not tally.wanted:
            return {}
        exact = sum(n for (hit, given, wanted), n in tally.sizes.items() if hit == given == wanted)
        chapters: dict[str, set[str]] = {}
        for code in sorted(tally.wanted | tally.given):
            chapters.setdefault(_chapter(code), set()).add(code)
        report: Report = {
            "micro": _with_interval(tally.sizes),
            "macro": _rounded(tally.macro()),
            "external": _with_interval(sizes["external"]),
            "exact": round(tally.exact(), 2),
            "exact_interval": share_interval(exact, tally.sizes.total()),
            "by_depth": {name: _with_interval(sizes[name]) for name in _DEPTHS},
            "by_chapter": {
                name: {**_rounded(tally.micro(codes.__contains__)), "codes": count}
                for name, codes in chapters.items()
                if (count := sum(tally.wanted[code] for code in codes))
            },
            # The expected gap between a given code's probability and its share right, from 0 to 1.
            "calibration_error": round(sum(map(abs, self._gaps)) / max(tally.given.total(), 1), 4),
            "confusions": [
                {"gold": gold, "given": given, "count": n}
                for (gold, given), n in self._confusions.most_common(_CONFUSIONS)
            ],
        }
        if with_unseen:
            report["unseen"] = {**_with_interval(sizes["unseen"]), "certificates": sizes["unseen"].total()}
        return report


def _sizes(wanted: Set[str], given: Set[str]) -> tuple[int, int, int]:
    return len(wanted & given), len(given), len(wanted)


def _rounded(scores: Figures) -> dict[str, float]:
    return {name: round(value, 2) for name, value in scores._asdict().items()}


def _with_interval(sizes: Sizes) -> Report:
    sums = (sum(size[i] * n for size, n in sizes.items()) for i in range(3))
    kinds = [(2 * hit, given + wanted, n) for (hit, given, wanted), n in sizes.items()]
    return {**_rounded(figures(*sums)), "f_interval": ratio_interval(kinds) if kinds else None}


def _confusions(wanted: Set[str], given: Set[str]) -> list[tuple[str | None, str | None]]:
    """A missed code pairs with the nearest false one, if they share a letter or are the only errors."""
    missed, false = sorted(wanted - given), sorted(given - wanted)
    is_swap = len(missed) == len(false) == 1
    pairs: list[tuple[str | None, str | None]] = []
    for code in missed:
        nearest = max(false, key=lambda other: (other[:3] == code[:3], other[0] == code[0]), default=None)
        if nearest and (is_swap or nearest[0] == code[0]):
            false.remove(nearest)
        else:
            nearest = None
        pairs.append((code, nearest))
    return pairs + [(None, code) for code in false]
