"""Builds the tables of the selection rules that are derived from data: Table D, and the mined rows."""

import csv
from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from ..codes.spelling import dotted
from ..mortality import rules
from ..mortality.rules import rulebook
from .rule_mining import Example, Miner

__all__ = ["Example", "write_mined_tables", "write_table_d"]

TABLES = Path(rules.__file__).parent / "data"


def write_table_d(source: Path, folder: Path = TABLES) -> None:
    """Writes NCHS's `tableD_2015.csv` as ranges, with one row for all the effects that have the same causes.

    A sequence that NCHS marks "maybe" is accepted. The five-character codes that it created are left out.
    A process that has already selected a cause keeps the table that it read.
    """
    spans = defaultdict(list)
    with source.open(encoding="utf-8", newline="") as file:
        for effect, first, last, *_ in csv.reader(file):
            if len(effect) <= 4:
                spans[effect].append((first, last or first))
    known = sorted(spans)
    effects = defaultdict(list)
    for effect in known:
        causes = {n for a, b in spans[effect] for n in range(bisect_left(known, a), bisect(known, b))}
        runs = groupby(enumerate(sorted(causes)), lambda pair: pair[1] - pair[0])
        ranges = (_range([known[n] for _, n in run]) for _, run in runs)
        effects[" ".join(ranges)].append(dotted(effect))
    rows = ((" ".join(codes), causes) for causes, codes in effects.items())
    _write(folder / "table_d.tsv", "ACME's Table D of 2015, by NCHS.", "effects causes", rows)


def _range(codes: list[str]) -> str:
    return f"{dotted(codes[0])}-{dotted(codes[-1])}" if len(codes) > 1 else dotted(codes[0])


def write_mined_tables(files: Mapping[str, Mapping[str, Sequence[Example]]], folder: Path = TABLES) -> None:
    """Mines rows from training certificates, and writes them beside the written tables.

    `files` holds, for the "us" and the "who" convention, each file's name and its examples after the edits.
    """
    rows: list[rulebook.Sequence | rulebook.Link] = []
    for convention, examples in files.items():
        rows += Miner(convention, examples).mine()
    sequences = [row for row in rows if isinstance(row, rulebook.Sequence)]
    links = [row for row in rows if isinstance(row, rulebook.Link)]
    for name, columns, table in (
        ("sequences", "effects causes verdict convention source", sequences),
        ("links", "cause step place others result convention source", links),
    ):
        _write(folder / f"mined_{name}.tsv", "Mined from training certificates.", columns, table)
    rulebook.get_rulebook.cache_clear()


def _write(path: Path, about: str, columns: str, rows: Iterable[Sequence[str]]) -> None:
    lines = [f"# {about} Written by training/rule_tables.py.", *map("\t".join, (columns.split(), *rows))]
    path.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")
