"""All that follows from a certificate's codes and facts, and so can be kept for the next one like it."""

from collections.abc import Sequence

from ..certificate import Facts
from ..codes.code_set import CodeSet
from ..coding import Query
from ..value import Value
from . import queries, review
from .edits import Dropped, Origin, apply_edits
from .edits.events import against_the_manner
from .mentions import Mention
from .record_axis import LeftOut, RecordAxis, RecordCode
from .reliability import Reliability, is_plain
from .ruled import Ruled
from .rules import select
from .selector import Chances, Selector

BEYOND_DOUBT = 3.2  # log-odds, or 96%, from which the network is not asked
_PLAIN = 3.8  # the log-odds for a plain certificate whose cause was too rare in words to learn about
_OLD = 70  # no edit or rule tells the ages above it apart more finely than by five years

Pattern = tuple[tuple[Mention, ...], Facts]


class Edited(Value):
    mentions: tuple[Mention, ...]
    origins: tuple[Origin, ...]
    dropped: tuple[Dropped, ...]
    invalid: tuple[str, ...]  # written codes that the code set has nothing for
    facts: Facts
    ruled: Ruled | None
    overruled: str | None  # an event whose stated intent gave way to the manner


class Judgement(Value):
    edited: Edited
    codes: tuple[RecordCode, ...]
    left_out: tuple[LeftOut, ...]
    underlying: str | None
    parts: tuple[int, ...]  # the mentions behind the underlying cause
    chances: Chances | None  # None where the network was not asked
    reliability: float  # the log-odds that the rules' answer is right
    review: tuple[str, ...]
    queries: tuple[Query, ...]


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
    ruled = Ruled(mentions, facts, selection, code_set) if selection else None
    return Edited(mentions, tuple(origins), tuple(dropped), invalid, facts, ruled, overruled)


class Judge:
    """The edits, the rules, the learned selector and the record axis, in that order."""

    def __init__(self) -> None:
        self.record_axis = RecordAxis()
        self.selector = Selector()
        self.reliability = Reliability()

    def __call__(self, patterns: Sequence[Pattern], code_set: CodeSet, selector: str) -> list[Judgement]:
        edited = [edit_and_select(mentions, facts, code_set) for mentions, facts in patterns]
        odds, asked = [0.0] * len(edited), []
        for n, each in enumerate(edited):
            if ruled := each.ruled:
                odds[n] = self.reliability(ruled)
                if odds[n] >= BEYOND_DOUBT:
                    continue
                if self.selector.may_overrule(ruled):
                    asked += [n] * (selector == "blend")
                elif not ruled.mentions[0].is_written and is_plain(ruled):
                    odds[n] = _PLAIN
        chances = dict(zip(asked, self.selector([edited[n].ruled for n in asked])))
        return [self._judge(each, odds[n], chances.get(n), code_set) for n, each in enumerate(edited)]

    def _judge(self, edited: Edited, odds: float, chances: Chances | None, code_set: CodeSet) -> Judgement:
        mentions, facts, ruled = edited.mentions, edited.facts, edited.ruled
        underlying, selection = None, None
        parts: tuple[int, ...] = ()
        if ruled:
            selection = ruled.selection
            underlying, parts = selection.code, selection.parts
            if chances and (chosen := self.selector.choose(ruled, chances)) != underlying:
                underlying, parts = chosen, self.selector.parts(ruled, chosen)
        codes, left_out = self.record_axis(mentions, underlying, parts, code_set, facts)
        reasons = tuple(review.of_codes(mentions, facts, underlying, edited.invalid, edited.overruled))
        asked = queries.of_codes(mentions, underlying, selection)
        return Judgement(edited, codes, left_out, underlying, parts, chances or None, odds, reasons, asked)
