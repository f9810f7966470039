"""From the entity axis, which has each line's own codes, to the record axis: one merged set.

The written merges come first. Then come the rewrites that were mined from coded certificates. The
underlying cause is always in the result.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..certificate import PART2
from ..codes.code_set import CodeSet
from .mentions import Mention

# Where the other code stands, and how a reason says so. "below" is further down Part I.
RELATIONS = {
    "any": "beside",
    "same line": "on one line with",
    "below": "due to",
    "above": "as the cause of",
    "underlying": "beside the underlying cause",
}


class Merge(NamedTuple):
    """One of `codes` with one of `others` is `merged`. A category stands for all its codes."""

    codes: tuple[str, ...]
    others: tuple[str, ...]
    merged: str
    relation: str = "any"


class Rewrite(NamedTuple):
    """`code`, with `other` in that relation to it, becomes `becomes`, or is dropped if that is empty."""

    code: str
    other: str  # a code, a category, or the letter of a chapter
    relation: str
    becomes: str


class RecordCode(NamedTuple):
    code: str
    mentions: tuple[int, ...]  # the indices of those that it was made from, its own first
    reason: str = ""  # empty unless it was merged or rewritten


class LeftOut(NamedTuple):
    mention: int
    reason: str


def _merge(codes: str, others: str, merged: str, relation: str = "any") -> Merge:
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
# In order. A code is merged once, but may still be the other code of a later row.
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
# LeftOut beside an underlying cause that says the same, and more.
_SUBSUMED = tuple(Rewrite("B24", hiv, "underlying", "") for hiv in ("B20", "B21", "B22", "B23"))


def parts_of(code: str) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """The ways in which the written merges make a code: one of the first codes with one of the second."""
    return [(merge.codes, merge.others) for merge in WRITTEN if merge.merged == code]


def relations(mention: Mention, other: Mention) -> tuple[str, ...]:
    """Those of RELATIONS in which `other` stands to `mention`."""
    if mention.level == other.level:
        return ("any", "same line")
    if mention.slot >= PART2 or other.slot >= PART2:
        return ("any",)
    return ("any", "below" if other.level > mention.level else "above")


def prefixes(code: str) -> tuple[str, ...]:
    return (code, code[:3], code[0]) if len(code) > 3 else (code, code[0])


@lru_cache(16384)
def _merges_of(code: str) -> tuple[int, ...]:
    return tuple(n for n, merge in enumerate(WRITTEN) if code in merge.codes)


def _reason(code: str, relation: str, other: str, becomes: str) -> str:
    return f"{code} {RELATIONS[relation]} {other} " + (f"is coded {becomes}" if becomes else "is left out")


def merged(mentions: Sequence[Mention]) -> list[RecordCode]:
    """The codes after the written merges, in the order of the form. A code may still stand twice."""
    codes = {index: RecordCode(mention.code, (index,)) for index, mention in enumerate(mentions)}
    for row, index in sorted([(n, i) for i, mention in enumerate(mentions) for n in _merges_of(mention[0])]):
        merge, mention = WRITTEN[row], mentions[index]
        if index not in codes or codes[index].reason:
            continue
        others = [
            n
            for n, other in enumerate(mentions)
            if other.code.startswith(merge.others) and merge.relation in relations(mention, other)
        ]
        if others:
            reason = _reason(mention.code, merge.relation, mentions[others[0]].code, merge.merged)
            codes[index] = RecordCode(merge.merged, (index, *others), reason)
            for n in others:
                if n in codes and not codes[n].reason:
                    del codes[n]
    return list(codes.values())


class RecordAxis:
    """The written merges and a table of rewrites. Of two rewrites that fit a code, the later holds."""

    def __init__(self, rewrites: Iterable[Rewrite] = ()) -> None:
        self.rewrites = tuple(rewrites)
        self._table: dict[str, dict[str, list[tuple[int, Rewrite]]]] = {}
        for rank, rewrite in enumerate(self.rewrites + _SUBSUMED):
            self._table.setdefault(rewrite.code, {}).setdefault(rewrite.other, []).append((rank, rewrite))
        self._of_pair = lru_cache(65536)(self._find)

    def __reduce__(self) -> tuple[type["RecordAxis"], tuple[tuple[Rewrite, ...]]]:
        return RecordAxis, (self.rewrites,)

    def _find(self, code: str, other: str) -> list[tuple[int, Rewrite]]:
        return [entry for prefix in prefixes(other) for entry in self._table.get(code, {}).get(prefix, ())]

    def fitting(
        self,
        own: RecordCode,
        codes: Sequence[RecordCode],
        mentions: Sequence[Mention],
        underlying: str | None,
    ) -> Iterator[tuple[int, Rewrite, RecordCode]]:
        """The rewrites that fit one of a certificate's merged codes, each with its rank and the other code."""
        code, mention = own.code, mentions[own.mentions[0]]
        for other in codes:
            if other.code != code:
                for rank, rewrite in self._of_pair(code, other.code):
                    if rewrite.relation in relations(mention, mentions[other.mentions[0]]):
                        yield rank, rewrite, other
        if underlying and underlying != code:
            for rank, rewrite in self._of_pair(code, underlying):
                if rewrite.relation == "underlying":
                    yield rank, rewrite, RecordCode(underlying, ())

    def __call__(
        self,
        mentions: Sequence[Mention],
        underlying: str | None,
        parts: Sequence[int],
        code_set: CodeSet,
        year: int | None = None,
    ) -> tuple[tuple[RecordCode, ...], tuple[LeftOut, ...]]:
        """The record codes in the order of the form, and the mentions that are in none of them.

        `parts` are the indices of the mentions that the underlying cause was made from.
        """
        codes = merged(mentions)
        record: dict[str, RecordCode] = {}
        left_out: list[LeftOut] = []
        for own in codes:
            if own.code in self._table and own.code != underlying:
                _, rewrite, other = max(
                    self.fitting(own, codes, mentions, underlying), default=(0, None, own)
                )
                if rewrite and rewrite.becomes != own.code:
                    reason = _reason(own.code, rewrite.relation, other.code, rewrite.becomes)
                    if not rewrite.becomes:
                        left_out += [LeftOut(index, reason) for index in own.mentions]
                        codes = [each for each in codes if each is not own]  # it displaces no other
                        continue
                    if code_set.in_use(rewrite.becomes, year):
                        own = RecordCode(rewrite.becomes, own.mentions + other.mentions, reason)
            if (twin := record.get(own.code)) is not None:
                indices = tuple(dict.fromkeys(twin.mentions + own.mentions))
                own = RecordCode(own.code, indices, twin.reason or own.reason)
            record[own.code] = own
        found = tuple(record.values())
        if underlying and underlying not in record:
            names = list(dict.fromkeys(mentions[index].code for index in parts))
            reason = "" if names == [underlying] else f"the underlying cause, from {' and '.join(names)}"
            added = RecordCode(underlying, tuple(parts), reason)
            found = tuple(sorted((*found, added), key=lambda each: each.mentions[0]))
        if left_out:
            used = {index for each in found for index in each.mentions}
            left_out = [each for each in left_out if each.mention not in used]
        return found, tuple(left_out)
