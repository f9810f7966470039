"""From words and codes to the indices that the network reads."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ...text.words import CONTENT, Word
from ..arrays import Array

GROUP_SIZE = 10
LEAST_GROUP_SCORE = -4.2  # the log-odds from which a word's guess at a category is followed up
_GROUPS_PER_WORD = 6


class Sizes(NamedTuple):
    buckets: int
    embedding: int
    hidden: int
    width: int


def word_features(word: Word, buckets: int) -> list[int]:
    """Rows of the embedding table: the word, its stem, then its character n-grams."""
    marked = f"<{word.form[:40]}>".encode(errors="replace")
    texts = (
        b"w" + marked,
        b"s" + word.stem.encode(errors="replace"),
        *map(marked.__getitem__, _grams(len(marked))),
    )
    return [hashed % buckets for hashed in map(crc32, texts)]


@cache
def _grams(length: int) -> list[slice]:
    return [slice(start, start + n) for n in (3, 4, 5) for start in range(length - n + 1)]


def feature_bags(features: Sequence[Sequence[int]]) -> tuple[Array, Array, Array]:
    """Words' features as table rows, their weights, and where each word's begin.

    A word's vector is the weighted sum. Its n-grams together count as much as two words.
    """
    lengths = np.array([len(row) for row in features])
    weights = (np.sqrt(2 / (lengths - 2)) * 0.5).repeat(lengths).astype(np.float32)
    starts = lengths.cumsum() - lengths
    weights[starts] = weights[starts + 1] = 0.5
    return np.fromiter(chain.from_iterable(features), np.int64), weights, starts


class Batch(NamedTuple):
    """Phrases laid end to end, without padding."""

    distinct: list[Word]
    words: Array  # each word's place in `distinct`
    phrases: Array  # the phrase that each word is in
    starts: Array  # each phrase's first word
    windows: Array  # [words, 3]: the word before, the word and the next, or one past the last word for none
    proposers: Array  # the content words: only they may propose codes


def lay_out(phrases: Sequence[Sequence[Word]]) -> Batch:
    flat = list(chain.from_iterable(phrases))
    places = {word: n for n, word in enumerate(dict.fromkeys(flat))}
    words = np.fromiter(map(places.__getitem__, flat), np.int64, len(flat))
    lengths = np.fromiter(map(len, phrases), np.int64, len(phrases))
    starts = lengths.cumsum() - lengths
    windows = np.arange(len(flat))[:, None] + np.arange(-1, 2)
    windows[starts, 0] = windows[starts + lengths - 1, 2] = len(flat)
    (proposers,) = np.array([word.kind == CONTENT for word in places])[words].nonzero()
    return Batch(list(places), words, np.arange(len(phrases)).repeat(lengths), starts, windows, proposers)


def likely_groups(scores: Array) -> tuple[Array, Array]:
    """Of [words, groups] log-odds, the word and group of those that could give a code."""
    found = (scores > LEAST_GROUP_SCORE).ravel().nonzero()[0]
    words, groups = np.divmod(found, scores.shape[1])
    (crowded,) = (np.bincount(words) > _GROUPS_PER_WORD).nonzero()
    if not len(crowded):
        return words, groups
    least = np.full(len(scores), -np.inf, np.float32)
    least[crowded] = np.partition(scores[crowded], -_GROUPS_PER_WORD)[:, -_GROUPS_PER_WORD]
    kept = scores.reshape(-1)[found] >= least[words]
    return words[kept], groups[kept]


class Labels:
    """The codes, in groups of up to ten within a category. Adding codes moves none of the earlier ones.

    A group shares a vector with its block of ten categories, and a code with those of its letter that have
    the same fourth character.
    """

    def __init__(self, codes: Sequence[str]) -> None:
        self.codes = list(codes)
        self.index = {code: index for index, code in enumerate(codes)}
        open_groups: dict[str, int] = {}
        members: list[list[int]] = []
        places = []
        for index, code in enumerate(codes):
            group = open_groups.get(code[:3])
            if group is None or len(members[group]) == GROUP_SIZE:
                group = open_groups[code[:3]] = len(members)
                members.append([])
            letter = ord(code[0]) - ord("A")
            places.append(
                (group, len(members[group]), letter * 10 + int(code[1]), letter * 11 + int(code[4:5] or 10))
            )
            members[group].append(index)
        self.group, self.member, blocks, self.digit = np.array(places).T.copy()
        self.members = np.array([row + [-1] * (GROUP_SIZE - len(row)) for row in members])
        self.block = blocks[self.members[:, 0]]
