"""All that follows from a certificate's codes and facts, and so can be kept for the next one like it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..certificate import Facts
from ..codes.code_set import CodeSet
from ..coding import Query
from . import queries, review
from .edits import Dropped, Origin, apply_edits
from .edits.events import against_the_manner
from .mentions import Mention
from .record_axis import LeftOut, RecordAxis, RecordCode
from .reliability import Reliability
from .ruled import Ruled
from .rules import select
from .selector import Chances, Selector

_OLD = 70  # no edit or rule tells the ages above it apart more finely than by five years

Pattern = tuple[tuple[Mention, ...], Facts]


class Judgement(NamedTuple):
    mentions: tuple[Mention, ...]
    origins: tuple[Origin, ...]
    dropped: tuple[Dropped, ...]
    codes: tuple[RecordCode, ...]
    left_out: tuple[LeftOut, ...]
    underlying: str | None
    ruled: Ruled | None
    parts: tuple[int, ...]  # the mentions behind the underlying cause
    chances: Chances  # empty where the network was not asked
    reliability: float  # the log-odds that the rules' answer is right
    review: tuple[str, ...]
    queries: tuple[Query, ...]


class Edited(NamedTuple):
    mentions: tuple[Mention, ...]
    origins: tuple[Origin, ...]
    dropped: tuple[Dropped, ...]
    invalid: tuple[str, ...]  # written codes that the code set has nothing for
    facts: Facts
    ruled: Ruled | None
    overruled: str | None  # an event whose stated intent gave way to the manner


def coarsened(facts: Facts) -> Facts:
    age = facts.age
    return Facts(age - age % 5, *facts[1:]) if age and age > _OLD and age % 5 else facts


def edit_and_select(mentions: Sequence[Mention], facts: Facts, code_set: CodeSet) -> Edited:
    dropped: list[Dropped] = []
    edited, origins = apply_edits(mentions, facts, code_set, dropped)
    invalid: tuple[str, ...] = ()
    if dropped:
        written = (mentions[each.index].code for each in dropped if mentions[each.index].is_written)
        invalid = tuple(dict.fromkeys(code for code in written if not code_set.convert(code, facts.year)))
    overruled = None if edited is mentions else against_the_manner(mentions, facts.manner)
    mentions = tuple(edited)
    selection = select(mentions, facts, code_set)
    ruled = selection and Ruled(mentions, facts, selection, code_set)
    return Edited(mentions, tuple(origins), tuple(dropped), invalid, facts, ruled, overruled)


class Judge:
    """The edits, the rules, the learned selector and the record axis, in that order."""

    def __init__(self) -> None:
        self.record_axis = RecordAxis()
        self.selector = Selector()
        self.reliability = Reliability()

    def __call__(self, patterns: Sequence[Pattern], code_set: CodeSet, selector: str) -> list[Judgement]:
        edited = [edit_and_select(mentions, facts, code_set) for mentions, facts in patterns]
        chances = self.selector([each.ruled if selector == "blend" else None for each in edited])
        return [self._judge(each, own, code_set) for each, own in zip(edited, chances)]

    def _judge(self, edited: Edited, chances: Chances, code_set: CodeSet) -> Judgement:
        mentions, origins, dropped, invalid, facts, ruled, overruled = edited
        underlying, selection, reliability = None, None, 0.0
        parts: tuple[int, ...] = ()
        if ruled:
            selection = ruled.selection
            underlying, parts = selection.code, selection.parts
            if not chances:
                reliability = self.reliability(ruled)
            elif (chosen := self.selector.choose(ruled, chances)) != underlying:
                underlying, parts = chosen, self.selector.parts(ruled, chosen)
        return Judgement(
            mentions,
            origins,
            dropped,
            *self.record_axis(mentions, underlying, parts, code_set, facts.year),
            underlying,
            ruled,
            parts,
            chances,
            reliability,
            tuple(review.of_codes(mentions, facts, underlying, invalid, overruled)),
            queries.of_codes(mentions, underlying, selection),
        )
