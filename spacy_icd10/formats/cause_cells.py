"""From the cells that hold causes to the lines of the form, and from a line back to its cell."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..certificate import MAX_LENGTH
from ..coding import Passage
from ..values.breaks import MARK, form_lines, has_break, unwrapped
from .columns import Found
from .medical_words import adds_words
from .names import INTERVALS, LETTERS, LINES
from .table import given_text

_BETWEEN = "; "  # the pieces of Part II
_BRITISH_PART2 = re.compile(r"(?:2|II)\b[.):]?\s+")  # after 1a and 1b


class Piece(NamedTuple):
    """A line of the form, or a part of Part II, and where it stands in a cell."""

    role: str
    cell: str
    start: int
    end: int
    interval: str = ""

    @property
    def text(self) -> str:
        return self.cell[self.start : self.end]


def _whole(role: str, cell: str, interval: str = "") -> Piece:
    return Piece(role, cell, 0, len(cell), interval)


def _split(role: str, cell: str, interval: str) -> tuple[list[Piece], list[Piece]]:
    """The lines of Part I that are typed into one cell, and those after a heading "Part II" in it."""
    if len(cell) > MAX_LENGTH or not has_break(cell):
        return [_whole(role, cell, interval)], []
    part1: list[Piece] = []
    part2: list[Piece] = []
    pieces, letters = part1, 0
    for start, end in form_lines(cell):
        if mark := MARK.match(cell, start, end):
            # "H. pylori" is no eighth line.
            is_initial = mark["letter"] and "." in mark[0] and mark["letter"].lower() != LETTERS[letters % 8]
            british = _BRITISH_PART2.match(cell, start, end) if letters else None
            if mark["part2"] or british:
                pieces = part2
            letters += bool(mark["short"] or (mark["letter"] and not is_initial))
            start = start if is_initial else (british or mark).end()
        if start < end:
            pieces.append(Piece(role, cell, start, end))
    times = interval.strip().splitlines()
    for i, time in enumerate(times if len(times) == len(part1) else [interval][: len(part1)]):
        part1[i] = part1[i]._replace(interval=time)
    return part1 or [_whole(role, "")], part2


class CauseCells:
    """The columns of Part I and Part II in a table."""

    def __init__(self, found: Found) -> None:
        at = {role: positions[0] for role, positions in found.items()}
        # Beside line a, a column of text stands above it.
        self.leading = at.get("text") if "line_a" in at else None
        at.setdefault("line_a", at.get("text", at.get("code_line", 0)))
        depth = max(i for i, line in enumerate(LINES, 1) if line in at)
        self.lines = [at.get(line) for line in LINES[:depth]]
        self.intervals = [at.get(name) for name in INTERVALS[:depth]] if at.keys() & set(INTERVALS) else []
        self.part2 = found.get("part2", [])
        self._injury = at.get("injury")
        self._last: tuple[object, list[Piece], list[Piece]] = (None, [], [])  # a row has several passages

    def pieces(self, cells: Sequence[Any]) -> tuple[list[Piece], list[Piece]]:
        """Part I and Part II of a row."""

        def text(position: int | None) -> str:
            return "" if position is None else given_text(cells[position])

        times = [*map(text, self.intervals), *[""] * len(self.lines)]
        given = [(role, text(position), time) for role, position, time in zip(LINES, self.lines, times)]
        others = [_whole("part2", cell) for cell in map(text, self.part2) if cell]
        if isinstance(whole := cells[self.lines[0] or 0], list):  # JSON and Parquet can hold Part I whole
            roles = [*LINES, *[LINES[-1]] * len(whole)]
            times = [times[0], *[""] * len(whole)]
            given[:1] = zip(roles, map(given_text, whole), times)
        if leading := text(self.leading):
            below = " ".join([*(cell for _, cell, _ in given), *(piece.cell for piece in others)])
            # Some offices copy the lines into it.
            if adds_words(leading, below) or all(adds_words(cell, leading) for _, cell, _ in given if cell):
                given.insert(0, ("text", leading, ""))
        part1: list[Piece] = []
        part2: list[Piece] = []
        for role, cell, interval in given:
            lines, rest = _split(role, cell, interval)
            part1 += lines
            part2 += rest
        return part1, part2 + others

    def fields(self, cells: Sequence[Any]) -> tuple[tuple[str, ...], str, tuple[str, ...]]:
        """Part I, Part II and the intervals of a row, for a Certificate."""
        part1, part2 = self.pieces(cells)
        return (
            tuple([unwrapped(piece.text) for piece in part1]),
            joined([piece.text for piece in part2]),
            tuple([piece.interval for piece in part1]) if self.intervals else (),
        )

    def in_cell(self, cells: Sequence[Any], passage: Passage) -> Passage:
        """Words of a row's certificate, with their column's role and their offsets in its cell."""
        field, start, end, _ = passage
        if self._last[0] is not cells:
            self._last = (cells, *self.pieces(cells))
        _, part1, part2 = self._last
        if field == "part2":
            pieces = part2
        elif field == "injury" and self._injury is not None:
            pieces = [_whole(field, given_text(cells[self._injury]))]
        elif line := field.partition("line_")[2]:
            slot = int(line) - 1 if line.isdigit() else ord(line) - ord("a")
            pieces = part1[slot : slot + 1]
        else:
            return passage
        for piece in pieces:
            if start <= piece.end - piece.start:
                start, end = piece.start + start, min(piece.start + end, piece.end)
                return Passage(piece.role, start, end, piece.cell[start:end])
            passed = piece.end - piece.start + len(_BETWEEN)
            start, end = max(start - passed, 0), end - passed
        return passage


def joined(texts: Sequence[str]) -> str:
    """Part II from its pieces."""
    return _BETWEEN.join(filter(None, texts))
