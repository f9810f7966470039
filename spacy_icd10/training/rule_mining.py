"""Finds the rows that the written rules lack, in certificates whose official underlying cause is known.

Each wrong answer suggests rows that might put it right. A row is kept if, with the rules run again on every
certificate that it touches, it mends at least three, and at least twice as many as it spoils.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations, product
from typing import Any, NamedTuple

import simple_icd_10

from ..certificate import PART2, Facts
from ..codes.code_set import get_code_set
from ..mortality.edits.infants import NEONATAL
from ..mortality.mentions import Mention
from ..mortality.rules import Selection
from ..mortality.rules.rulebook import Link, Sequence, is_from_who, read_rulebook
from ..mortality.rules.special_cases import CHILDBEARING
from ..mortality.rules.steps import run_steps
from ..mortality.rules.tables import Index, codes

Row = Sequence | Link
LEAST_CERTIFICATES = 3
# One country's coders have habits, and revise causes after inquiries, so their departures need more evidence.
_LEAST_FOR_WHO = 8
_ROUNDS = 3


class Example(NamedTuple):
    """A certificate's entity axis and facts, with its official underlying cause."""

    mentions: tuple[Mention, ...]
    facts: Facts
    official: str


def agrees(example: Example, code: str) -> bool:
    """Whether a cause is the official one, but for a place digit, an older edition and Brazil's COVID-19."""
    official = example.official
    if code == official or (official, code) == ("B34.2", "U07.1"):
        return True
    if code[:3] == "O96":
        return official[0] == "O"
    has_place = official in codes("W00-Y34 !X34 !X59 !Y06-Y07")
    return code[:3] == official[:3] and (has_place or len(official) == 3)


class Miner:
    """The rules of one convention, and their answers on some files, as mined rows are added."""

    def __init__(self, convention: str, files: Mapping[str, Iterable[Example]]) -> None:
        self.convention = convention
        self._rows: list[Row] = []  # the last one comes first in the tables
        self._least = _LEAST_FOR_WHO if convention == "who" else LEAST_CERTIFICATES
        self._book = read_rulebook(convention, with_mined_rows=False)
        self._code_set = get_code_set(convention)
        counted = Counter((name, _without_idle_facts(example)) for name in files for example in files[name])
        self._files = [name for name, _ in counted]
        self._examples = [example for _, example in counted]
        self._counts = list(counted.values())
        self._showing: dict[str, set[int]] = defaultdict(set)  # by code: the examples that have it on a line
        self._reaching: dict[str, set[int]] = defaultdict(set)  # and those where it was a tentative cause
        self._answers: dict[int, Selection] = {}
        self._wrong: set[int] = set()
        for n, example in enumerate(self._examples):
            if answer := self._select(n):
                if convention == "who" and departs_from_volume_2(example, answer):
                    self._examples[n] = example._replace(official=answer.code)
                self._record(n, answer)
                for mention in example.mentions:
                    for key in _widenings(mention.code):
                        self._showing[key].add(n)

    def mine(self) -> list[Row]:
        for _ in range(_ROUNDS):
            support: Counter[Row] = Counter()
            for n in sorted(self._wrong):
                support.update(dict.fromkeys(self._suggestions(n), self._counts[n]))
            gains = {row: self._gain(row) for row, count in support.items() if count >= self._least}
            # Of rows that do equally well, the narrowest is tried first.
            for row in sorted((row for row in gains if gains[row]), key=lambda row: -gains[row]):
                if self._gain(row):
                    self._keep(row)
        return self._rows[::-1]

    def _select(self, n: int) -> Selection | None:
        return run_steps(self._examples[n].mentions, self._examples[n].facts, self._code_set, self._book)

    def _record(self, n: int, answer: Selection) -> None:
        self._answers[n] = answer
        (self._wrong.discard if agrees(self._examples[n], answer.code) else self._wrong.add)(n)
        for step in answer.steps:
            self._reaching[step.code].add(n)
            self._reaching[step.code[:3]].add(n)

    def _suggestions(self, n: int) -> Iterator[Row]:
        mentions, _, official = self._examples[n]
        answer, convention = self._answers[n], self.convention
        for above, below in combinations(mentions, 2):
            if above.level < below.level < PART2 and above.code != below.code:
                is_accepted = self._book.conditions[above.code].can_be_due_to[below.code]
                if is_accepted and convention == "who":  # volume 2 lists the sequences to reject
                    continue
                causes = _widenings(below.code)[: 2 if is_accepted else 3]
                for effect, cause in product(_widenings(above.code)[:2], causes):
                    yield Sequence(effect, cause, "reject" if is_accepted else "accept", convention, "mined")
        on_lines = [mention.code for mention in mentions]
        for cause, other in product(dict.fromkeys(step.code for step in answer.steps), on_lines):
            for step, place, result in self._changes(cause, other, official, on_lines):
                others = _widenings(other)[: 2 if result == "keep" else 3]
                # A combined code says something of both conditions, so it is not widened to their neighbours.
                subjects = _widenings(cause)[: 2 if result in ("other", "keep") else 1]
                for subject, wider in product(subjects, others):
                    yield Link(subject, step, place, wider, result, convention, "mined")

    def _changes(
        self, cause: str, other: str, official: str, on_lines: list[str]
    ) -> Iterator[tuple[str, str, str]]:
        conditions, is_us = self._book.conditions, self.convention == "us"
        sequences = (conditions[cause].sequence_row(other), conditions[other].sequence_row(cause))
        if other == cause or (not is_us and any(row and is_from_who(row.source) for row in sequences)):
            return
        if conditions[cause].links_with[other]:
            yield "M1", "with", "keep"
        linkage = "M2" if other[:3] == cause[:3] else "M1"
        if is_us:
            yield linkage, "causing", "other"
        if is_us or not conditions[other].is_ill_defined:
            yield "SP6", "after", "other"
            if is_us or other[0] == cause[0]:  # volume 2 lists the linkages between chapters
                yield linkage, "with", "other"
        # An external cause that is on no line came from an inquiry or a description, which no rule can know.
        if (
            official not in on_lines
            and official < "R"
            and official != cause
            and official[0] in (cause[0], other[0])
        ):
            yield from (("M1", "causing", official), ("M1", "with", official))

    def _touched(self, row: Row) -> set[int]:
        if isinstance(row, Link):
            return self._reaching[row.subject] & self._showing[row.others]
        return self._showing[row.subject] & self._showing[row.causes]

    def _gain(self, row: Row) -> int:
        """How many more certificates the row mends than spoils; 0 if it is not good enough."""
        touched = self._touched(row)
        self._add(row)
        mended = sum(self._counts[n] for n in touched & self._wrong if self._is_right(n, row))
        allowed = mended // 2 if mended >= self._least else -1
        spoilt = 0
        for n in touched - self._wrong:
            if spoilt > allowed:
                break
            spoilt += 0 if self._is_right(n, row) else self._counts[n]
        self._table(row).withdraw(row)
        self._forget(row)
        return mended - spoilt if spoilt <= allowed else 0

    def _is_right(self, n: int, row: Row) -> bool:
        answer = self._select(n)
        if answer is None or not agrees(self._examples[n], answer.code):
            return False
        return self.convention != "who" or not _evades_volume_2(self._answers[n], answer, row)

    def _keep(self, row: Row) -> None:
        touched = sorted(self._touched(row))
        self._add(row)
        wrong = self._wrong.intersection(touched)
        for n in touched:
            if answer := self._select(n):
                self._record(n, answer)
        files = sorted({self._files[n] for n in wrong - self._wrong})
        self._rows.append(row._replace(source=f"mined from {' '.join(files)}"))

    def _table(self, row: Row) -> Index[Any]:
        return self._book.links if isinstance(row, Link) else self._book.sequences

    def _add(self, row: Row) -> None:
        self._table(row).prepend(row)
        self._forget(row)

    def _forget(self, row: Row) -> None:
        for code in (row.subject, *(f"{row.subject}.{n}" for n in range(10))):
            self._book.conditions.pop(code, None)


def departs_from_volume_2(example: Example, answer: Selection) -> bool:
    """Whether the official cause is, by its category, one that a linkage of volume 2 changes into another."""
    linkages = [step for step in answer.steps if is_from_who(step.source) and step.name[0] == "M"]
    changed = {code[:3] for step in linkages if step.other for code in (step.other, step.code)}
    return example.official[:3] in changed


def _evades_volume_2(before: Selection, after: Selection, row: Row) -> bool:
    """Whether a row got its answer by undoing, or getting in ahead of, a step that volume 2 prescribes."""
    if before.code == after.code:
        return False
    prescribed = [step for step in before.steps if is_from_who(step.source) and step.reason != "gives way"]
    if isinstance(row, Sequence):
        return any(step.other == after.code for step in prescribed)
    return any(
        step not in after.steps or step.other == after.code or step.name != "SP6" for step in prescribed
    )


@cache
def _widenings(code: str) -> tuple[str, ...]:
    """The code, its category and its block."""
    is_known = simple_icd_10.is_valid_item(code[:3])
    return code, code[:3], simple_icd_10.get_parent(code[:3]) if is_known and code[0] != "U" else code[:3]


def _without_idle_facts(example: Example) -> Example:
    """Ages that no rule tells apart become one, so that certificates which are alike are run once."""
    age = example.facts.age
    if age is not None:
        age = max(limit for limit in (0, 1 / 366, NEONATAL, 1, *CHILDBEARING) if limit <= age)
    return example._replace(facts=example.facts._replace(age=age))
