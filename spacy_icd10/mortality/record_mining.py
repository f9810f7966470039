"""Finds the rewrites that turn coded certificates' entity axis into their record axis."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..codes.spelling import Ranges
from .mentions import Mention
from .record_axis import RecordAxis, Rewrite, merged, prefixes, relations

_LEAST_GAIN = 3  # certificates mended, less those spoiled
_MENDED_FOR_EACH_SPOILED = 2
# Official coders take these from words that a certificate may lack, so no other code becomes one.
_NEVER_MADE = Ranges("F11-F19, S00-Y98")
# The edits settle these. The labels lack some of them, as X59 is no lesson for stage 1.
_NEVER_REWRITTEN = Ranges("S00-T13, T15-T49, T51-T79, T90-T97, V01-Y36, Y85-Y87")

Example = tuple[tuple[Mention, ...], frozenset[str], str | None]  # mentions, record codes, underlying cause
_Condition = tuple[str, str]  # the other code, and its relation


class _Use(NamedTuple):
    """One code on one certificate."""

    conditions: frozenset[_Condition]
    outcome: str  # what the table makes of it so far
    wanted: frozenset[str]  # the record codes that only it could supply
    given: frozenset[str]  # those that the certificate has anyway

    def worth(self, outcome: str) -> int:
        return 0 if not outcome or outcome in self.given else 1 if outcome in self.wanted else -1


def _uses(axis: RecordAxis, example: Example) -> Iterator[tuple[str, _Use]]:
    mentions, gold, underlying = example
    codes = merged(mentions)
    present = {each.code for each in codes}
    for own in codes:
        if own.code == underlying or own.code in _NEVER_REWRITTEN:
            continue
        mention = mentions[own.mentions[0]]
        conditions = {
            (prefix, relation)
            for other in codes
            if other.code != own.code
            for relation in relations(mention, mentions[other.mentions[0]])
            for prefix in prefixes(other.code)
        }
        conditions.update((prefix, "underlying") for prefix in (prefixes(underlying) if underlying else ()))
        given = frozenset(present - {own.code})
        fitting = max(axis.fitting(own, codes, mentions, underlying), default=None)
        outcome = fitting[1].becomes if fitting else own.code
        yield own.code, _Use(frozenset(conditions), outcome, gold - given, given)


def _may_become(code: str, other: str, becomes: str) -> bool:
    """Whether a rewrite keeps to what its two codes say. A whole chapter is context for its own codes only."""
    if len(other) == 1 and other != code[0]:
        return False
    if becomes in ("", code):
        return True
    return len(other) > 1 and becomes[0] in (code[0], other[0]) and becomes not in _NEVER_MADE


def _mine_code(code: str, counted: Counter[_Use]) -> Iterator[Rewrite]:
    """Takes the rewrite that mends most, again and again. A later one may be an exception to an earlier."""
    uses, counts = list(counted), np.array(list(counted.values()))
    worth = np.array([use.worth(use.outcome) for use in uses])
    found = defaultdict(list)
    for index, use in enumerate(uses):
        for condition in use.conditions:
            found[condition].append(index)
    while True:
        mended: Counter[tuple[_Condition, str]] = Counter()
        for index in np.flatnonzero(worth < 1).tolist():
            use = uses[index]
            for outcome in (*use.wanted, "") if worth[index] < 0 else use.wanted:
                mended.update(dict.fromkeys(((each, outcome) for each in use.conditions), counted[use]))
        # Gains only fall as rewrites are taken, so an old gain is a bound. Ties go to the narrower code.
        queue = [
            (-2 * count, -len(other), relation != "any", other, relation, outcome)
            for ((other, relation), outcome), count in mended.items()
            if count >= _LEAST_GAIN and _may_become(code, other, outcome)
        ]
        heapq.heapify(queue)
        has_taken = False
        while queue:
            entry = heapq.heappop(queue)
            other, relation, outcome = entry[3:]
            rows = found[other, relation]
            after = np.array([uses[index].worth(outcome) for index in rows])
            change = after - worth[rows]
            better, worse = counts[rows][change > 0].sum(), counts[rows][change < 0].sum()
            if better - worse < _LEAST_GAIN or better < _MENDED_FOR_EACH_SPOILED * worse:
                continue
            scored = (-int(change @ counts[rows]), *entry[1:])
            if queue and scored > queue[0]:
                heapq.heappush(queue, scored)  # type: ignore[misc]
            elif scored[0] < 0:
                worth[rows], has_taken = after, True
                yield Rewrite(code, other, relation, outcome)
        if not has_taken:
            return


def mine(axis: RecordAxis, examples: Iterable[Example]) -> RecordAxis:
    """`axis`, with the further rewrites that the examples bear out."""
    by_code: dict[str, Counter[_Use]] = defaultdict(Counter)
    for example, count in Counter(examples).items():
        for code, use in _uses(axis, example):
            by_code[code][use] += count
    return RecordAxis(
        [*axis.rewrites, *(r for code in sorted(by_code) for r in _mine_code(code, by_code[code]))]
    )
