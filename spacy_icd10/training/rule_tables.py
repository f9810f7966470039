"""Builds the tables of the selection rules that are not written by hand."""

import csv
from bisect import bisect, bisect_left
from collections import defaultdict
from itertools import groupby
from pathlib import Path

from ..codes.spelling import dotted


def compact_table_d(source: Path, maybe: bool = True) -> list[tuple[str, str]]:
    """NCHS's Table D as rows of effects and their causes, without the five-character codes that NCHS created."""
    spans = defaultdict(list)
    with source.open(encoding="utf-8", newline="") as file:
        for effect, first, last, doubt, _ in csv.reader(file):
            if len(effect) <= 4:
                spans[effect] += [(first, last or first)] if maybe or not doubt else []
    known = sorted(spans)

    effects = defaultdict(list)
    for effect in known:
        causes = sorted({n for a, b in spans[effect] for n in range(bisect_left(known, a), bisect(known, b))})
        runs = [
            [known[n] for _, n in run]
            for _, run in groupby(enumerate(causes), lambda pair: pair[1] - pair[0])
        ]
        written = (dotted(run[0]) + (f"-{dotted(run[-1])}" if run[1:] else "") for run in runs)
        effects[" ".join(written)].append(dotted(effect))
    return [(" ".join(codes), causes) for causes, codes in effects.items()]
