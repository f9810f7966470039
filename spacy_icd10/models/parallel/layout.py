"""From words, lines and certificates to the arrays that the network reads."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ...certificate import MAX_LENGTH, PART2
from ...text.line import CONTENT, Line, Word
from ...values import MANNERS
from ..arrays import Array, clipped
from ..case import Case

# Lines are padded to the next of these. That depends on the line alone, so its batch cannot change its codes.
_LINE_WIDTHS = [1, 2, 3, 4, 6, 9, 14, 22, *(32 * 2**n for n in range(MAX_LENGTH.bit_length()))]
_CANDIDATE_WIDTHS = [1, 2, 3, 4, 6, 8, 11, 15, 21, 32, 64, 128, 256]
_MANNER_IDS = {manner: index for index, manner in enumerate(MANNERS[:5], 1)}  # "pending" tells nothing

_LEAST_PROBABILITY = 0.02
_LEAST_GROUP_SCORE = -4.6  # log-odds
_GROUPS_PER_WORD = 8
N_SETTINGS = 2 * (len(_MANNER_IDS) + 1)
N_PLACES = 7  # lines a to e, Part II, the injury description
N_AGES = 22
FIRST_RANK_OF_PART2 = 35
N_FEATURES = 2 * N_PLACES + 9


class Sizes(NamedTuple):
    buckets: int
    embedding: int
    hidden: int
    width: int
    decoder_width: int
    decoder_depth: int


def word_features(word: Word, buckets: int) -> list[int]:
    """Rows of the embedding table: the word, its stem, then its character n-grams."""
    marked = f"<{word.form[:40]}>"
    grams = map(marked.__getitem__, _gram_slices(len(marked)))
    texts = map(str.encode, (f"w {word.form}", f"s {word.stem}", *grams))
    return [hashed % buckets for hashed in map(crc32, texts)]


@cache
def _gram_slices(length: int) -> list[slice]:
    return [slice(start, start + n) for n in (3, 4, 5) for start in range(length - n + 1)]


def feature_weights(lengths: Array) -> Array:
    """A word's vector is a weighted sum of its features. The n-grams together count as much as two words."""
    weights: Array = (np.sqrt(2 / (lengths - 2)) * 0.5).repeat(lengths).astype(np.float32)
    starts = lengths.cumsum() - lengths
    weights[starts] = weights[starts + 1] = 0.5
    return weights


def setting(case: Case) -> int:
    """What the reading of a line may depend on: the manner, and whether this is an infant."""
    return 2 * _MANNER_IDS.get(case.manner or "", 0) + (case.age is not None and case.age < 1)


def contexts(cases: Sequence[Case]) -> Array:
    """The setting, age group and sex of each certificate."""
    return np.array(
        [
            (
                setting(case),
                0 if case.age is None else 1 if case.age < 1 else 2 + int(min(case.age, 90) // 5),
                0 if case.sex is None else 1 + (case.sex == "F"),
            )
            for case in cases
        ]
    )


class Bucket(NamedTuple):
    """Lines padded to one width. Only their content words may propose codes."""

    words: Array  # [lines, width] rows of the word table; 0 pads
    settings: Array  # [lines]
    proposers: Array  # positions in the flattened `words`
    lines: Array  # for each proposer, its line
    positions: Array  # and its place in that line


def bucket_lines(lines: Sequence[Line], settings: Sequence[int], rows: dict[Word, int]) -> Iterator[Bucket]:
    members = defaultdict(list)
    for index, line in enumerate(lines):
        members[_LINE_WIDTHS[bisect_left(_LINE_WIDTHS, len(line.words))]].append(index)
    for width, indices in members.items():
        flat: list[int] = []
        content: list[bool] = []
        for index in indices:
            words = lines[index].words
            padding = [0] * (width - len(words))
            flat += [rows[word] for word in words] + padding
            content += [word.kind == CONTENT for word in words] + padding  # type: ignore[operator]
        (is_content,) = np.array(content).nonzero()
        if len(is_content):
            yield Bucket(
                np.array(flat).reshape(-1, width),
                np.array([settings[index] for index in indices]),
                is_content,
                np.array(indices)[is_content // width],
                is_content % width,
            )


def likely_groups(scores: Array) -> tuple[Array, Array, Array]:
    """Of [words, groups] log-odds, the word, group and score of those that could give a candidate."""
    found = (scores > _LEAST_GROUP_SCORE).ravel().nonzero()[0]
    words, groups = np.divmod(found, scores.shape[1])
    best = scores.reshape(-1)[found]
    (crowded,) = (np.bincount(words) > _GROUPS_PER_WORD).nonzero()
    if not len(crowded):
        return words, groups, best
    least = np.full(len(scores), -np.inf, np.float32)
    least[crowded] = np.partition(scores[crowded], -_GROUPS_PER_WORD)[:, -_GROUPS_PER_WORD]
    kept = best >= least[words]
    return words[kept], groups[kept], best[kept]


def strongest(keys: Array, probability: Array, preference: Array) -> tuple[Array, Array, Array]:
    """Pools rows that share a key. Gives each key's preferred row, its noisy-or, and each row's pool."""
    order = np.lexsort((-preference, keys))
    ordered, is_first = keys[order], np.empty(len(keys), bool)
    is_first[:1], is_first[1:] = True, ordered[1:] != ordered[:-1]
    pool = np.empty(len(keys), np.int64)
    pool[order] = is_first.cumsum() - 1
    pooled = -np.expm1(np.bincount(pool, np.log1p(-0.99999 * probability.astype(np.float64))))
    return order[is_first], pooled, pool


class LineProposals(NamedTuple):
    """One row for each code that each line proposes. `proposer` is the row of its word's state."""

    line: Array
    code: Array
    probability: Array
    position: Array
    proposer: Array


def pool_by_line(
    lines: Array, positions: Array, proposer: Array, codes: Array, probabilities: Array
) -> LineProposals:
    """Sorted by line. `codes` and `probabilities` hold, for each `proposer`, the members of one group."""
    pair, member = (probabilities > _LEAST_PROBABILITY / 2).nonzero()
    code, probability, proposer = codes[pair, member], probabilities[pair, member], proposer[pair]
    best, pooled, _ = strongest(lines[proposer] * 2**20 + code, probability, probability)
    best, pooled = best[pooled > _LEAST_PROBABILITY], pooled[pooled > _LEAST_PROBABILITY]
    proposer = proposer[best]
    return LineProposals(lines[proposer], code[best], pooled, positions[proposer], proposer)


class Candidates(NamedTuple):
    """One row for each code that each certificate proposes, sorted by certificate."""

    case: Array
    best: LineProposals  # where it is proposed most strongly
    features: Array
    where: Array  # [candidates, 3]: the line's rank on the form, the word's position, the code's category

    def buckets(self, sizes: Sequence[int] = _CANDIDATE_WIDTHS) -> Iterator[tuple[Array, Array, Array]]:
        """Certificates with like numbers of candidates: their indices, [certificates, width] rows, a mask."""
        counts = np.bincount(self.case)
        (cases,) = counts.nonzero()
        counts = counts[cases]
        starts, widths = counts.cumsum() - counts, np.array(sizes).searchsorted(counts)
        for width in sorted(set(widths.tolist())):
            chosen = widths == width
            steps = np.arange(sizes[width])
            mask = steps < counts[chosen, None]
            yield cases[chosen], starts[chosen, None] + steps * mask, mask


def gather_candidates(
    cases: Sequence[Case], case_of_line: Array, found: LineProposals, categories: Array
) -> Candidates:
    """Pools line proposals by certificate. Lines are counted through all `cases` in order."""
    line, code, probability, position, _ = found
    slots = np.array([entry[0] for case in cases for entry in case.lines], np.int64)
    lengths = np.array([len(read.words) for case in cases for read in case.read])
    places = np.where(slots >= PART2, slots - PART2 + 5, np.minimum(slots, 4))
    last_slots = np.full(len(cases), -1)
    np.maximum.at(last_slots, case_of_line, np.where(slots < PART2, slots, -1))

    case, place = case_of_line[line], places[line]
    # A cause that stands in both parts counts where it is lowest in Part I.
    preference = probability * np.where(place < 5, 1.5 + 0.05 * place, 1.0)
    row, pooled, pool = strongest(case * 2**20 + code, probability, preference)
    features = np.zeros((len(row), N_FEATURES), np.float32)
    np.maximum.at(features.reshape(-1), pool * N_FEATURES + place + 9, probability.astype(np.float32))
    line, case, position = line[row], case[row], position[row]
    features[np.arange(len(row)), 9 + N_PLACES + place[row]] = 1
    features[:, 0] = clipped(np.log(pooled / (1 - pooled + 1e-9)), -6, 4) / 3
    features[:, 1] = pooled
    features[:, 2] = slots[line] == last_slots[case]
    features[:, 3] = np.minimum(last_slots[case], 4) / 2
    features[:, 4] = np.minimum(position, 12) / 6
    features[:, 5] = position / lengths[line]
    features[:, 6] = position < 2
    features[:, 7] = np.log(lengths[line]) / 2
    features[:, 8] = np.minimum(np.bincount(case_of_line)[case], 6) / 3
    rank = np.minimum(slots[line], FIRST_RANK_OF_PART2 - 5) + place[row]
    where = np.array([rank, position, categories[code[row]]], np.float32).T

    # An unsure network proposes hundreds of codes. The weakest give way.
    room = np.minimum(5 + 1.5 * np.bincount(case_of_line, lengths, len(cases)), _CANDIDATE_WIDTHS[-1])
    order = np.lexsort((-pooled, case))
    order = order[np.arange(len(case)) - case.searchsorted(case) < room[case]]
    best = LineProposals(*(column[row[order]] for column in found))
    return Candidates(case[order], best, features[order], where[order])


class Labels:
    """The codes, in groups of up to ten within a category. Adding codes moves none of the earlier ones."""

    GROUP_SIZE = 10

    def __init__(self, codes: Sequence[str]) -> None:
        self.codes = list(codes)
        self.index = {code: index for index, code in enumerate(codes)}
        open_groups: dict[str, int] = {}
        members: list[list[int]] = []
        group_of, member_of = [], []
        for index, code in enumerate(codes):
            group = open_groups.get(code[:3])
            if group is None or len(members[group]) == self.GROUP_SIZE:
                group = open_groups[code[:3]] = len(members)
                members.append([])
            group_of.append(group)
            member_of.append(len(members[group]))
            members[group].append(index)
        self.group = np.array(group_of)
        self.member = np.array(member_of)
        self.members = np.array([row + [-1] * (self.GROUP_SIZE - len(row)) for row in members])
