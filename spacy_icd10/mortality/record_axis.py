"""From the entity axis, which has each line's own codes, to the record axis: one merged set.

The written merges come first, unless a learned vote stops one. Further votes then leave a code out or make it
another. The underlying cause is always in the result.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from ..certificate import Facts
from ..codes.code_set import CodeSet
from ..codes.spelling import Ranges
from ..memo import Memo
from ..value import Value
from .mentions import Mention
from .votes import RELATIONS, Ballot, Weights, relation, voters_of

TYPED = "="  # before the name of a ballot that was learned from codes, and not from words
VETO = "veto"  # the one outcome of a merge's ballot
LATE_EFFECTS = Ranges("B90-B94, E64, E68, G09, I69, O94, O97, T90-T98, Y85-Y89")
_NO_FACTS = Facts()
_MOST_VOTERS = 60  # more codes are only listed, which keeps the time in step with their number


class Merge(NamedTuple):
    """One of `codes` with one of `others` is `merged`. A category stands for all its codes."""

    codes: tuple[str, ...]
    others: tuple[str, ...]
    merged: str
    relation: str = ""  # where the other must stand, if that matters


class RecordCode(Value):
    code: str
    mentions: tuple[int, ...]  # the indices of those that it was made from, its own first
    reason: str = ""  # empty unless it was merged or rewritten


class LeftOut(Value):
    mention: int
    reason: str


def _merge(codes: str, others: str, merged: str, relation: str = "") -> Merge:
    return Merge(tuple(codes.split()), tuple(others.split()), merged, relation)


_ALCOHOL = "F10.1 F10.2 F10.9"
_RENAL_FAILURE = "N18 N19"
_DIABETIC = [
    ("E87.2", 1),
    (f"{_RENAL_FAILURE} N28.9", 2),
    ("I73.9 I70.2 R02", 5),
    ("G62.9 G58.9", 4),
    ("H35.0", 3),
]
WRITTEN = (
    _merge("I11.9", "I50", "I11.0"),
    _merge("I11.9", f"{_RENAL_FAILURE} I12.0", "I13.1"),
    _merge("I10 I12.9", _RENAL_FAILURE, "I12.0"),
    _merge("I10", "N26", "I12.9"),
    *(_merge(f"E1{kind}.9", others, f"E1{kind}.{n}") for others, n in _DIABETIC for kind in "01234"),
    _merge("K74.6", _ALCOHOL, "K70.3"),
    _merge("K72.9", _ALCOHOL, "K70.4", "below"),
    _merge("K76.9", _ALCOHOL, "K70.9"),
    _merge("K76.0", _ALCOHOL, "K70.0"),
    _merge("K85.9", _ALCOHOL, "K85.2", "below"),
    _merge("K86.1", _ALCOHOL, "K86.0", "below"),
    _merge("I42.9", _ALCOHOL, "I42.6", "below"),
    _merge("J10.1", "J18", "J10.0"),
    _merge("J11.1", "J18", "J11.0"),
    _merge("J44.9", "J12 J15 J18 J20 J22", "J44.0"),
    _merge("J44.9", "J45.9 J40 J42", "J44.8"),
    _merge("I50.9", "J81", "I50.1"),
    _merge("Q35.9", "Q36.9", "Q37.9"),
    _merge("Q05.9", "Q03.9", "Q05.4"),
    _merge("Q39.0", "Q39.2", "Q39.1"),
)


def _merge_of(code: str, other: str) -> Merge | None:
    return next((each for each in WRITTEN if code in each.codes and other.startswith(each.others)), None)


_PARTNERS = {code: Memo(partial(_merge_of, code)) for merge in WRITTEN for code in merge.codes}
_SHARED = ("F10",)  # it may go into several merges
_HIV_DISEASES = ("B20", "B21", "B22", "B23")


def parts_of(code: str) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """The ways in which the written merges make a code: one of the first codes with one of the second."""
    return [(merge.codes, merge.others) for merge in WRITTEN if merge.merged == code]


def _reason(code: str, place: str, other: str, becomes: str) -> str:
    return f"{code} {RELATIONS[place]} {other} " + (f"is coded {becomes}" if becomes else "is left out")


def merge_name(mention: Mention, merge: Merge) -> str:
    return f"{mention.code} {merge.merged}"


def merged(
    mentions: Sequence[Mention], is_vetoed: Callable[[int, Merge, Sequence[Mention]], bool]
) -> tuple[list[RecordCode], list[Mention]]:
    """The distinct codes after the written merges, in the order of the form, and a mention for each."""
    codes: dict[str, RecordCode] = {}
    own: list[Mention] = []
    mergeable = []
    for index, mention in enumerate(mentions):
        code = mention.code
        if code in codes:
            codes[code] = RecordCode(code, (*codes[code].mentions, index))
        else:
            codes[code] = RecordCode(code, (index,))
            own.append(mention)
            if code in _PARTNERS:
                mergeable.append(index)
    is_changed = False
    # As in NCHS's files, codes merge in the order of the form, each with the first that it can.
    for index in mergeable if len(own) <= _MOST_VOTERS else ():
        mention = mentions[index]
        partners = _PARTNERS[mention.code]
        for other in own:
            merge = partners[other.code]
            if merge is None or merge.relation not in ("", relation(mention, other)):
                continue
            partner = codes.get(other.code)
            is_free = (partner is not None and not partner.reason) or other.code.startswith(_SHARED)
            if is_free and mention.code in codes and not is_vetoed(index, merge, own):
                reason = _reason(mention.code, merge.relation or "apart", other.code, merge.merged)
                taken = [n for n, each in enumerate(mentions) if each.code.startswith(merge.others)]
                codes[mention.code] = RecordCode(
                    merge.merged, (*codes[mention.code].mentions, *taken), reason
                )
                for n in taken:
                    if (code := mentions[n].code) in codes and not codes[code].reason:
                        del codes[code]
                is_changed = True
                break
    found = list(codes.values())
    if is_changed:
        firsts = [mentions[each.mentions[0]] for each in found]
        own = [Mention(c.code, m.slot, m.level, is_written=m.is_written) for c, m in zip(found, firsts)]
    return found, own


class RecordAxis:
    """`weights` holds each ballot's by its name: a code, or a code and what a written merge makes of it."""

    def __init__(self, weights: Mapping[str, Weights] = {}) -> None:
        self.weights = dict(weights)
        self._typed: Memo[str, Ballot | None] = Memo(lambda name: self._ballot(TYPED + name))
        self._worded: Memo[str, Ballot | None] = Memo(lambda name: self._ballot(name) or self._typed[name])

    def __reduce__(self) -> tuple[Any, ...]:
        return RecordAxis, (self.weights,)

    def _ballot(self, name: str) -> Ballot | None:
        return Ballot(self.weights[name]) if name in self.weights else None

    def ballot(self, name: str, mention: Mention) -> Ballot | None:
        """What was learned from words also allows for stage 1's habits, so it is not for a typed code."""
        return (self._typed if mention.is_written else self._worded)[name]

    def merge(
        self, mentions: Sequence[Mention], underlying: str | None, parts: Sequence[int]
    ) -> tuple[list[RecordCode], list[Mention]]:
        def is_vetoed(index: int, merge: Merge, others: Sequence[Mention]) -> bool:
            mention = mentions[index]
            ballot = self.ballot(merge_name(mention, merge), mention)
            if ballot is None or merge.merged == underlying:
                return False
            return ballot(mention, voters_of(others, underlying), index in parts) is not None

        return merged(mentions, is_vetoed)

    def __call__(
        self,
        mentions: Sequence[Mention],
        underlying: str | None,
        parts: Sequence[int],
        code_set: CodeSet,
        facts: Facts = _NO_FACTS,
    ) -> tuple[tuple[RecordCode, ...], tuple[LeftOut, ...]]:
        """The record codes in the order of the form, and the mentions that are in none of them.

        `parts` are the indices of the mentions that the underlying cause was made from.
        """
        codes, distinct = self.merge(mentions, underlying, parts)
        names = [each.code for each in distinct]
        is_changed = underlying is not None and underlying not in names
        if is_changed and underlying:
            names.append(underlying)
        left_out: list[LeftOut] = []
        typed, worded = self._typed, self._worded
        voters = voters_of(distinct, underlying) if len(names) > 1 else []
        present = {each[0] for each in voters}
        for n, mention in enumerate(distinct) if 1 < len(names) <= _MOST_VOTERS else ():
            code, own = mention.code, codes[n]
            ballot = (typed if mention.is_written else worded)[code]
            if code == "B24" and underlying and underlying.startswith(_HIV_DISEASES):
                vote: tuple[str, str, str] | None = "", underlying, "underlying"
            elif ballot and code != underlying and not ballot.speakers.isdisjoint(present):
                vote = ballot(mention, voters, own.mentions[0] in parts)
            else:
                continue
            if vote is None:
                continue
            becomes, other, place = vote
            is_present = place == "underlying" or codes[names.index(other)].code != ""
            reason = _reason(code, place, other, becomes)
            if not becomes and is_present:  # two codes may not leave each other out
                left_out += [LeftOut(index, reason) for index in own.mentions]
                codes[n], is_changed = RecordCode("", ()), True
            elif code_set.in_use(becomes, facts.year) and not (facts.intervals and becomes in LATE_EFFECTS):
                codes[n], is_changed = RecordCode(becomes, own.mentions, reason), True
        if not is_changed and len(set(names)) == len(names):
            return tuple(codes), ()
        found = _with_underlying(codes, mentions, underlying, parts)
        used = {index for each in found for index in each.mentions} if left_out else ()
        return found, tuple([each for each in left_out if each.mention not in used])


def _with_underlying(
    codes: Sequence[RecordCode], mentions: Sequence[Mention], underlying: str | None, parts: Sequence[int]
) -> tuple[RecordCode, ...]:
    """Each code once, and the underlying cause among them."""
    record: dict[str, RecordCode] = {}
    for own in codes:
        if (twin := record.get(own.code)) is not None:
            indices = tuple(dict.fromkeys(twin.mentions + own.mentions))
            own = RecordCode(own.code, indices, twin.reason or own.reason)
        if own.code:
            record[own.code] = own
    if not underlying or underlying in record:
        return tuple(record.values())
    names = list(dict.fromkeys([mentions[index].code for index in parts]))
    reason = "" if names == [underlying] else f"the underlying cause, from {' and '.join(names)}"
    added = RecordCode(underlying, tuple(parts), reason)
    return tuple(sorted((*record.values(), added), key=lambda each: each.mentions[0]))
