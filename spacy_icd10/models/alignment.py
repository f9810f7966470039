"""Which words of a certificate earned which of its codes, learned from certificate-level labels."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from ..text.words import MARK, Word, runs, term_key, trim

# A word or a phrase is stored only if so many different certificates have it.
FEWEST_CERTIFICATES = 3

_ROUNDS = 16
# Of its credit for a code that another unit explains too, a unit loses this share in each round. Otherwise
# "viral pneumonia" would keep U07.1, having hardly ever stood without "COVID-19".
_REDUNDANCY_COST = 0.25
_LONGEST_TERM = 10
_LEAST_STRENGTH = 0.25

Strengths = Mapping[str, Mapping[str, float]]


def strengths(
    units: Sequence[Iterable[str]], codes: Sequence[Collection[str]], smoothing: float = 0.5
) -> dict[str, dict[str, float]]:
    """For each unit (a word or phrase), the chance that it gives rise to each code.

    A noisy-or model fitted by EM: a code is present if any unit of the certificate, or a leak, causes it.
    Unlike plain co-occurrence, this lets "hip fracture" explain S72.0 away from "fall".
    """
    pairs: dict[tuple[str, str], int] = {}
    seen: Counter[str] = Counter()
    pair_of, event_of = [], []
    event = 0
    for own_units, own_codes in zip(units, codes):
        distinct = ["", *dict.fromkeys(own_units)]  # "" is the leak
        seen.update(distinct)
        for code in own_codes:
            pair_of += [pairs.setdefault((unit, code), len(pairs)) for unit in distinct]
            event_of += [event] * len(distinct)
            event += 1
    table: dict[str, dict[str, float]] = defaultdict(dict)
    if not pairs:
        return table
    pair_ids, event_ids = np.array(pair_of), np.array(event_of)
    chances = np.array([seen[unit] + smoothing for unit, _ in pairs])
    strength = np.bincount(pair_ids) / chances
    for _ in range(_ROUNDS):
        own = strength[pair_ids]
        spared = np.log1p(-own)
        spared_by_all = np.bincount(event_ids, spared)[event_ids]
        credit = own / -np.expm1(spared_by_all) * (1 + _REDUNDANCY_COST * np.expm1(spared_by_all - spared))
        strength = np.bincount(pair_ids, credit) / chances
    for (unit, code), value in zip(pairs, strength.tolist()):
        if unit and value > 1e-4:
            table[unit][code] = value
    return table


def term_keys(words: Sequence[Word]) -> list[str]:
    """The dictionary keys that a phrase could give: itself or, for a whole certificate, each of its runs."""
    spans = runs(words) if words and words[0].form[0] == MARK else [(0, len(words) - 1)]
    trimmed = (trim(words, *span) or span for span in spans)
    return [term_key(words[first : last + 1]) for first, last in trimmed]


def mine_terms(table: Strengths, counts: Mapping[str, int]) -> dict[str, tuple[str, ...]]:
    """The keys that stand in enough different certificates, with the codes that they earn, surest first."""
    terms = {}
    for key, by_code in table.items():
        count = counts.get(key, 0)
        if count >= FEWEST_CERTIFICATES and key.count(" ") < _LONGEST_TERM:
            # A code met once beside a rare phrase is chance.
            codes = [c for c, s in by_code.items() if s >= _LEAST_STRENGTH and s * (count + 0.5) > 1.5]
            if codes:
                terms[key] = tuple(sorted(codes, key=lambda code: -by_code[code]))
    return terms


def align_lines(
    certificates: Sequence[Sequence[str]], golds: Sequence[Collection[str]]
) -> list[list[tuple[str, ...]]]:
    """Each certificate's codes, shared out among its lines in the order of their words.

    A certificate is a list of lines, each spelled as `term_key` spells it.
    """

    def units(key: str) -> list[str]:
        stems = key.split()
        return [*stems, *(f"{a} {b}" for a, b in pairwise(stems))]

    lines = [list(map(units, keys)) for keys in certificates]
    table = strengths([[unit for line in own for unit in line] for own in lines], golds, smoothing=2.0)
    aligned = []
    for gold, own in zip(golds, lines):
        placed: list[list[tuple[int, str]]] = [[] for _ in own]
        for code in gold if any(own) else ():
            scores = [np.array([table[unit].get(code, 0.0) for unit in line] or [-1.0]) for line in own]
            best = max(score.sum() for score in scores)
            for codes, score, line in zip(placed, scores, own):
                # A cause written twice is coded on both lines.
                if line and (score.sum() == best or score.sum() >= max(0.5, 0.9 * best)):
                    codes.append((int(score.argmax()) % (len(line) // 2 + 1), code))
        aligned.append([tuple(code for _, code in sorted(codes)) for codes in placed])
    return aligned
