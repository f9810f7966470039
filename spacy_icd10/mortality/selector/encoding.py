"""Certificates as the rows of integers that the network reads."""

from array import array
from bisect import bisect
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from ...certificate import PART2
from ...codes.code_set import CodeSet
from ...codes.groups import unsuitable_kind
from ..ruled import Ruled
from ..rules import is_ill_defined
from ..rules.rulebook import get_rulebook
from .network import FIRST_LINK, Batch

MOST_TOKENS = 24  # a certificate with more codes is left to the rules
MOST_LINKS = 10  # of one code
MOST_PAIRS = 1 << 14  # a row and one more bit must fit in 16
RELATIONS = 10 * 4  # where the other token stands, and whether either can cause the other
_AGES = (1 / 365.25, 7 / 365.25, 28 / 365.25, 1, 5, 15, 35, 55, 75)
_CODE_FEATURES = 4
_FACTS = 7
_TOKEN = _CODE_FEATURES + FIRST_LINK + MOST_LINKS


def _bytes(numbers: Sequence[int]) -> bytes:
    return array("h", numbers).tobytes()


def _relation(own: int, other: int, is_before: bool) -> int:
    if own == other:
        return 1 + is_before
    if max(own, other) >= PART2:
        return 3 if own >= PART2 else 4
    return (5 if other == own + 1 else 6) if other > own else (7 if other == own - 1 else 8)


@lru_cache(8192)
def _relations(levels: tuple[int, ...]) -> bytes:
    pairs = list(enumerate(levels))
    return _bytes([4 * _relation(own, other, j < i) * (i != j) for j, other in pairs for i, own in pairs])


def code_features(code: str) -> tuple[str, str, str, str]:
    """From the narrowest to the widest, so that a rare code is still known by its neighbours."""
    kind = "ill-defined" if is_ill_defined(code) else unsuitable_kind(code)
    return f"code {code}", f"category {code[:3]}", f"block {code[:2]}", f"kind {code[0]} {kind}"


def pair_name(own: str, other: str) -> str:
    return own[:3] + other[:3]


def _places(levels: tuple[int, ...]) -> list[str]:
    lowest = max((level for level in levels if level < PART2), default=0)
    return [
        f"place {min(level, 2) if level < PART2 else level} {min(max(lowest - level, 0), 2)} "
        f"{min(levels[:n].count(level), 2)}"
        for n, level in enumerate(levels)
    ]


class Encoder:
    """`features`, `pairs` and `targets` name the rows of the network's tables. Row 0 is for the unknown.

    `links` gives the codes that each code can be linked to, commonest first.
    """

    def __init__(
        self,
        features: Sequence[str],
        pairs: Sequence[str],
        targets: Sequence[str],
        links: Mapping[str, Sequence[str]],
    ) -> None:
        self.features, self.pairs, self.targets, self.links = list(features), pairs, targets, links
        self._pair_rows = {name: row for row, name in enumerate(pairs)}
        self._rows = {name: row for row, name in enumerate(features)}
        self._target_rows = {code: row for row, code in enumerate(targets)}
        self._token = lru_cache(32768)(self._encode_token)
        self._layout = lru_cache(8192)(self._encode_layout)
        self._facts = lru_cache(8192)(self._encode_facts)
        self._roles = [self._row(f"role {n}") for n in range(32)]

    def __reduce__(self) -> tuple[type["Encoder"], tuple[object, ...]]:
        return type(self), (self.features, self.pairs, self.targets, self.links)

    def _row(self, name: str) -> int:
        return self._rows.get(name, 0)

    def _encode_token(self, code: str, code_set: CodeSet) -> bytes:
        targets = [
            self._target_rows[target]
            for target in self.links.get(code, ())
            if code_set.in_use(target, None) and code_set.may_be_underlying(target)
        ]
        links = (targets + [0] * MOST_LINKS)[:MOST_LINKS]
        return _bytes([*map(self._row, code_features(code)), 1, code_set.may_be_underlying(code), *links])

    def _encode_layout(self, levels: tuple[int, ...], linked_level: tuple[int, ...]) -> bytes:
        places = [*map(self._row, _places(levels)), *[0] * len(linked_level)]
        return _bytes(places) + _relations(levels + linked_level)

    def _encode_facts(self, *facts: object) -> bytes:
        return _bytes([0 if fact is None else self._row(f"fact {n} {fact}") for n, fact in enumerate(facts)])

    def __call__(self, ruled: Ruled, codes: Sequence[str]) -> bytes:
        """One certificate, whose tokens are `codes`. Certificates with as many tokens have as many bytes."""
        mentions, facts, selection, code_set = ruled.mentions, ruled.facts, ruled.selection, ruled.code_set
        answer, parts, token, pair_row = selection.code, selection.parts, self._token, self._pair_rows.get
        roles = [
            2 * (code == answer) + 8 * m.is_remote + 16 * m.is_primary for code, m in zip(codes, mentions)
        ]
        for index in parts:
            roles[index] |= 1
        roles[selection.steps[0].mention] |= 4
        linked_level = (mentions[parts[0]].level,) if len(codes) > len(mentions) else ()
        rows = [self._roles[role] for role in roles]
        if linked_level:
            rows.append(self._row("role linked"))
        # What can cause what matters only within Part I, and for the answer.
        is_in_sequence = [m.slot != PART2 for m in mentions] + [True]
        conditions = get_rulebook("who").conditions
        tokens = [
            (code, code[:3], conditions[code].can_be_due_to, inside)
            for code, inside in zip(codes, is_in_sequence)
        ]
        rows += [
            2 * pair_row(category + of_other, 0)
            + (((matters and inside) or answer in (code, other)) and can_be_due_to[other])
            for other, of_other, _, matters in tokens
            for code, category, can_be_due_to, inside in tokens
        ]
        return b"".join(
            [
                *[token(code, code_set) for code in codes],
                self._layout(tuple([mention.level for mention in mentions]), linked_level),
                _bytes(rows),
                self._facts(
                    None if facts.age is None else bisect(_AGES, facts.age),
                    facts.sex,
                    facts.manner,
                    facts.pregnancy,
                    None if mentions[0].is_written else "text",
                    code_set.name == "who",
                    selection.rule,
                ),
            ]
        )


def table(encoded: Sequence[bytes]) -> np.ndarray:
    """A row for each of some certificates that have as many tokens."""
    return np.frombuffer(b"".join(encoded), np.int16).reshape(len(encoded), -1)


def batch(rows: np.ndarray, tokens: int) -> Batch:
    size, pairs, columns = len(rows), tokens * tokens, rows.T.astype(np.intp, order="C")
    places = tokens * _TOKEN
    roles = places + tokens + pairs
    own = columns[:places].reshape(tokens, _TOKEN, size)
    features = np.concatenate(
        (
            own[:, :_CODE_FEATURES].swapaxes(0, 1),
            columns[None, places : places + tokens],
            columns[None, roles : roles + tokens],
        )
    )
    both = columns[roles + tokens : -_FACTS].reshape(tokens, tokens, size)
    causes = both & 1
    relations = columns[places + tokens : roles].reshape(tokens, tokens, size)
    relations = relations + 2 * causes + causes.swapaxes(0, 1)
    candidates = own[:, _CODE_FEATURES:].swapaxes(1, 2)
    return Batch(
        features, columns[-_FACTS:], relations, both >> 1, candidates[..., FIRST_LINK:], candidates > 0
    )


class GrowingEncoder(Encoder):
    """For training: gives a row to each new feature, but for codes, whose rows are chosen beforehand."""

    def _row(self, name: str) -> int:
        if name not in self._rows and not name.startswith(("code ", "category ", "block ")):
            self._rows[name] = len(self.features)
            self.features.append(name)
        return super()._row(name)
