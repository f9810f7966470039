"""The counts at the top of a report."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from ..codes.groups import Group, chapter, is_ill_defined
from ..codes.titles import title
from ..coding import Coding

_TOP = 10


class Bar(NamedTuple):
    group: Group
    deaths: int
    accepted: int


def _category(code: str) -> Group:
    key = code if code.startswith("U07") else code[:3]  # COVID-19 shares U07 with unrelated disorders
    return Group(key, title(key))


class Overview:
    def __init__(self) -> None:
        self.certificates = 0
        self.for_review = 0
        self._causes: Counter[tuple[str, bool]] = Counter()  # by underlying cause, and whether accepted
        self._uncoded: Counter[str] = Counter()

    def add(self, coding: Coding) -> None:
        self.certificates += 1
        self.for_review += bool(coding.review)
        if coding.underlying:
            self._causes[coding.underlying, not coding.review] += 1
        # A phrase counts once a certificate.
        self._uncoded.update({" ".join(passage.words.lower().split()) for passage in coding.uncoded})

    @property
    def with_cause(self) -> int:
        return self._causes.total()

    @property
    def ill_defined(self) -> int:
        return sum(deaths for (code, _), deaths in self._causes.items() if is_ill_defined(code))

    def leading_causes(self) -> list[Bar]:
        return self._bars(_category)[:_TOP]

    def chapters(self) -> list[Bar]:
        return self._bars(chapter)

    def uncoded_phrases(self) -> list[tuple[str, int]]:
        return sorted(self._uncoded.items(), key=lambda item: (-item[1], item[0]))[:_TOP]

    def _bars(self, group_of: Callable[[str], Group | None]) -> list[Bar]:
        deaths: Counter[Group] = Counter()
        accepted: Counter[Group] = Counter()
        for (code, is_accepted), count in sorted(self._causes.items()):
            if group := group_of(code):
                deaths[group] += count
                accepted[group] += count * is_accepted
        return [Bar(group, count, accepted[group]) for group, count in deaths.most_common()]
