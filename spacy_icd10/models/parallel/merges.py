"""Codes that two causes earn together and neither earns alone, as hypertension and heart failure earn I11.0.

No line can propose such a code with any strength, so a table adds it to the candidates.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ...codes.spelling import Ranges
from ..alignment import mine_terms, strengths
from ..arrays import Array, spans
from ..case import Case
from ..dictionary import Dictionary
from .layout import Labels, LineProposals, strongest

Merge = tuple[str, str, str, float]  # two categories, the code, and how often it follows

_LEAST_STRENGTH = 0.06
_FEWEST_CERTIFICATES = 3
_STATED = 0.3  # the probability from which a line counts as stating a cause
# Two cancers can earn C97. Each pair of sites is rare, so they count as one.
_PRIMARY_SITES = Ranges("C00-C76, C81-C96")
_TWO_CANCERS = ("C", "C")


def learn_merges(cases: Sequence[Case]) -> list[Merge]:
    dictionary = Dictionary(mine_terms(cases))
    units, unexplained = [], []
    for case in cases:
        stated = {code for line in case.read for match in dictionary(line) for code in match.codes}
        pairs = list(combinations(sorted({code[:3] for code in stated}), 2))
        pairs = [_TWO_CANCERS if a in _PRIMARY_SITES and b in _PRIMARY_SITES else (a, b) for a, b in pairs]
        units.append([*sorted(stated), *dict.fromkeys(map(" ".join, pairs))])
        unexplained.append([code for code in case.gold if code not in stated])
    seen = Counter(unit for own in units for unit in own)
    # Some merges are made only in selecting the underlying cause. They are rarer, and matter more.
    selected = [
        [code for code in own if code == case.gold_underlying] for case, own in zip(cases, unexplained)
    ]
    merges = {
        (unit, code): round(strength, 3)
        for codes, least in ((selected, _LEAST_STRENGTH / 5), (unexplained, _LEAST_STRENGTH))
        for unit, by_code in strengths(units, codes, smoothing=2.0).items()
        for code, strength in by_code.items()
        if " " in unit and strength >= least and strength * seen[unit] >= _FEWEST_CERTIFICATES
    }
    return [(*unit.partition(" ")[::2], code, strength) for (unit, code), strength in merges.items()]


class Merger:
    def __init__(self, merges: Sequence[Merge], labels: Labels) -> None:
        names = sorted({code[:3] for code in labels.codes})
        number = {name: n for n, name in enumerate(names)}
        self._categories = np.array([number[code[:3]] for code in labels.codes])
        sites = [name for name in names if name in _PRIMARY_SITES]
        rows = []
        for a, b, code, strength in merges:
            for one, other in combinations(sites, 2) if (a, b) == _TWO_CANCERS else [(a, b)]:
                # The code takes its evidence from the cause that it is nearer to.
                if (other == code[:3], other[0] == code[0]) > (one == code[:3], one[0] == code[0]):
                    one, other = other, one
                rows.append((number[one], number[other], labels.index[code], strength))
        table = np.array(sorted(rows)).reshape(-1, 4)
        anchors, self._partners, self._codes = table[:, :3].astype(np.int64).T
        self._strengths = table[:, 3]
        self._starts = np.searchsorted(anchors, np.arange(len(names) + 1))

    def __call__(self, found: LineProposals, case_of_line: Array) -> LineProposals:
        """The proposals, followed by those that they make together."""
        (stated,) = (found.probability > _STATED).nonzero()
        keys = case_of_line[found.line[stated]] * 2**20 + self._categories[found.code[stated]]
        best, chance, _ = strongest(keys, found.probability[stated], found.probability[stated])
        keys = keys[best]
        starts = self._starts[keys % 2**20]
        counts = self._starts[keys % 2**20 + 1] - starts
        anchor, entry = np.arange(len(keys)).repeat(counts), spans(starts, counts)
        wanted = (keys[anchor] >> 20 << 20) + self._partners[entry]
        partner = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
        is_met = keys[partner] == wanted
        if not is_met.any():
            return found
        anchor, entry, partner = anchor[is_met], entry[is_met], partner[is_met]
        row, probability = stated[best[anchor]], self._strengths[entry] * chance[anchor] * chance[partner]
        added = (found.line[row], self._codes[entry], probability, found.position[row], found.proposer[row])
        return LineProposals(*map(np.concatenate, zip(found, added)))
