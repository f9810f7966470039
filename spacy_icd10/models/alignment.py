"""Which words of a certificate earned which of its codes, learned from certificate-level labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from .case import Case, Term

_ROUNDS = 12
_FEWEST_CERTIFICATES = 3
_LONGEST_PHRASE = 8
# Low enough to keep both codes of a phrase that merges with another line half the time.
_LEAST_STRENGTH = 0.25


def strengths(
    units: Sequence[Iterable[str]], codes: Sequence[Sequence[str]], smoothing: float = 0.5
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
        caused = -np.expm1(np.bincount(event_ids, np.log1p(-strength[pair_ids])))
        strength = np.bincount(pair_ids, strength[pair_ids] / caused[event_ids]) / chances
    for (unit, code), value in zip(pairs, strength.tolist()):
        if unit and value > 1e-4:
            table[unit][code] = value
    return table


def _phrase_keys(case: Case) -> list[str]:
    spans = ((line, line.trim(*phrase)) for line in case.read for phrase in line.phrases)
    return [line.key(*span) for line, span in spans if span]


def mine_terms(cases: Sequence[Case]) -> dict[str, tuple[str, ...]]:
    """Phrases, as stems, that stand in at least three certificates, with the codes that they earn."""
    phrases = [_phrase_keys(case) for case in cases]
    seen = Counter(key for keys in phrases for key in set(keys))
    terms = {}
    for key, by_code in strengths(phrases, [case.gold for case in cases]).items():
        codes = sorted((c for c, s in by_code.items() if s >= _LEAST_STRENGTH), key=lambda c: -by_code[c])
        if codes and seen[key] >= _FEWEST_CERTIFICATES and key.count(" ") < _LONGEST_PHRASE:
            # A code met once beside a rare phrase is chance.
            terms[key] = tuple(c for c in codes if by_code[c] * (seen[key] + 0.5) > 1.5)
    return {key: codes for key, codes in terms.items() if codes}


def align_lines(cases: Sequence[Case], terms: Iterable[Term] = ()) -> list[list[tuple[str, ...]]]:
    """The gold codes of each certificate, shared out among its lines in the order of their words.

    `terms`, spelled as stems, are further one-line examples. They place codes that are rare in `cases`.
    """

    def units(key: str) -> list[str]:
        stems = key.split()
        return [*stems, *(f"{a} {b}" for a, b in pairwise(stems))]

    lines = [[units(line.key()) for line in case.read] for case in cases]
    terms = list(terms)
    table = strengths(
        [[unit for line in own for unit in line] for own in lines] + [units(term.text) for term in terms],
        [case.gold for case in cases] + [term.codes for term in terms],
        smoothing=2.0,
    )
    aligned = []
    for case, own in zip(cases, lines):
        placed: list[list[tuple[int, str]]] = [[] for _ in own]
        for code in case.gold if any(own) else ():
            scores = [np.array([table[unit].get(code, 0.0) for unit in line] or [-1.0]) for line in own]
            best = max(score.sum() for score in scores)
            for codes, score, line in zip(placed, scores, own):
                # A cause written twice is coded on both lines.
                if line and (score.sum() == best or score.sum() >= max(0.5, 0.9 * best)):
                    codes.append((int(score.argmax()) % (len(line) // 2 + 1), code))
        aligned.append([tuple(code for _, code in sorted(codes)) for codes in placed])
    return aligned
