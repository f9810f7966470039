"""CSV and its relatives with semicolons, tabs, bars or R's spaces, and plain text."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from .columns import CAUSE_SCORE
from .header import TOP_ROWS, Scorer, best_header, top_rows, under_header
from .medical_words import is_medical
from .source import MAX_ROW, Source
from .table import Row, Table, row_error

# Splits nothing, so the commas of a one-column file stay in its text.
_ONE_COLUMN = "\x1f"
_DELIMITERS = (",", "\t", ";", "|", _ONE_COLUMN)
_EXCEL_HINT = re.compile(r'"?sep=.?"?\s*', re.I)
_QUOTED_WORDS = re.compile(r'"[^"]*"(?: "[^"]*"| NA)+\s*')  # as R's write.table has them
_NOT_CLOSED = 'a quotation mark (") is not closed'


class Layout(NamedTuple):
    delimiter: str
    rating: int  # the score of the header
    top: list[Row]  # numbered by their place in `lines`
    position: int  # of the header in `top`
    lines: list[str]

    @property
    def header(self) -> Sequence[str]:
        return self.top[self.position][1] if self.top else [""]


def read_delimited(source: Source, score: Scorer, default: Sequence[str] = ()) -> Table:
    layout = find_layout(source, score)
    if not _has_row_names(layout, score):
        return under_header(
            source.name, iter(_Rows(source, layout.delimiter, len(layout.header))), score, default
        )
    rows = _Rows(source, layout.delimiter, len(layout.header) + 1)
    named = ((number, ["", *cells] if cells == layout.header else cells) for number, cells in rows)
    return under_header(source.name, named, score, default)


def read_plain(source: Source) -> Table:
    """A certificate a line, with the line's number as its id."""
    lines = ((number, line.rstrip("\r\n")) for number, line in enumerate(source.lines(longest=MAX_ROW), 1))
    return Table(source.name, ["id", "text"], ((n, [str(n), line]) for n, line in lines if line.strip()))


def is_delimited(layout: Layout) -> bool:
    """Whether text with no telling extension is a table, not a certificate a line."""
    header, body = layout.header, layout.top[layout.position :]
    if len(header) == 1:
        return bool(layout.rating) and layout.position == 0
    # Prose puts a space after its commas, and not the same number of them on each line.
    regular = len(body) > 1 and all(len(cells) == len(header) for _, cells in body)
    is_even = regular and layout.position == 0 and not any(cell[:1] == " " for cell in header)
    return layout.rating > 1 or is_even or layout.delimiter == " "


def find_layout(source: Source, score: Scorer) -> Layout:
    """The delimiter under which the top of the file has the best header."""
    lines = list(islice((line[:100_000] for line in source.lines() if line.strip()), TOP_ROWS))
    csv.field_size_limit(MAX_ROW)
    layouts = []
    for delimiter in (*_DELIMITERS, *([" "] if any(map(_QUOTED_WORDS.fullmatch, lines[:2])) else ())):
        reader = csv.reader(lines, delimiter=delimiter)
        top = top_rows((reader.line_num - 1, cells) for cells in reader)
        rating, position = best_header(top, score)
        width = len(top[position][1]) if top else 1
        fitting = sum(len(cells) == width for _, cells in top) if width > 1 else 0
        if width > 1 or delimiter in (_ONE_COLUMN, " "):
            rank = (rating, fitting, delimiter == " ", delimiter != ",")
            layouts.append((rank, Layout(delimiter, rating, top, position, lines)))
    return max(layouts, key=lambda ranked: ranked[0])[1]


def _has_row_names(layout: Layout, score: Scorer) -> bool:
    """R starts each row with its name, and gives that column no place in the header."""
    header, body = layout.header, [cells for _, cells in layout.top[layout.position + 1 :]]
    longer = [cells for cells in body if len(cells) > len(header)]
    if not longer or len(longer) < 0.9 * len(body) - 1 or len({cells[0] for cells in longer}) < len(longer):
        return False
    # A separator in a cell that is not quoted makes a row longer too.
    is_quoted = layout.lines[layout.top[layout.position][0] + 1].startswith('"')
    if not is_quoted and layout.delimiter != "\t" and (len(longer) < 2 or len(longer) < len(body)):
        return False
    if not is_quoted and any(cell[:1] == " " for cells in longer for cell in cells):
        return False
    causes = [i for i, name in enumerate(header) if score([name]) >= CAUSE_SCORE][:1]
    as_is, moved = (sum(is_medical(cells[i + shift]) for cells in longer for i in causes) for shift in (0, 1))
    is_numbered = all(cells[0].isdigit() for cells in longer)
    return moved > as_is or (is_quoted and is_numbered and any(cells[-1] for cells in longer))


class _Rows:
    """The rows of a file. A stray quotation mark must not swallow the cells or the rows after it."""

    def __init__(self, source: Source, delimiter: str, width: int) -> None:
        self._name, self._delimiter, self._width = source.name, delimiter, width
        self._batches = source.batches(longest=MAX_ROW)
        self._unread: deque[str] = deque()
        self._taken: list[str] = []
        self._reader = csv.reader(iter(self._take, ""), delimiter=delimiter, strict=True)

    def _take(self) -> str:
        if not self._unread:
            self._unread += next(self._batches, ())
        self._taken.append(line := self._unread.popleft() if self._unread else "")
        return line

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self._in_batches())

    def _in_batches(self) -> Iterator[Iterable[Row]]:
        number = 0
        for lines in self._batches:
            if number and (rows := self._if_plain(lines)):
                yield enumerate(rows, number + 1)
                number += len(rows)
                continue
            self._unread += lines
            while self._unread:
                number += 1
                cells = self._row(line := self._unread.popleft(), number)
                if number > 1 or not _EXCEL_HINT.fullmatch(line):
                    yield [(number, cells)]

    def _if_plain(self, lines: list[str]) -> list[list[str]] | None:
        """The rows of these lines, if each is one row and needs no care, as in most of any file."""
        if ('"' if self._delimiter == "\t" else f'{self._delimiter} "') not in "".join(lines):
            with suppress(csv.Error):
                rows = list(csv.reader(lines, delimiter=self._delimiter, strict=True))
                return rows if len(rows) == len(lines) else None
        return None

    def _split(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self._delimiter)

    def _is_whole(self, line: str) -> bool:
        return line.count(self._delimiter) == self._width - 1 > 0

    def _row(self, line: str, number: int) -> list[str]:
        delimiter, taken = self._delimiter, self._taken
        # Nobody types a tab into a cell, so a line with a full set of them before another is a row.
        if delimiter == "\t" and self._is_whole(line) and any(_is_open(cell) for cell in self._split(line)):
            self._unread.extendleft(filter(None, [following := self._take()]))
            if not following or self._is_whole(following) or not _is_open(self._split(line)[-1]):
                return self._split(line)
        self._unread.appendleft(line)
        taken.clear()
        try:
            cells = next(self._reader)
        except csv.Error:
            return self._loosely_quoted(line, number)
        if len(taken) > 1 and self._swallows_rows(cells):
            raise row_error(self._name, number, f"{_NOT_CLOSED} until a later row")
        # Some programs write a space after each separator.
        if f'{delimiter} "' in line and any(cell.startswith(' "') for cell in cells):
            with suppress(csv.Error):
                (cells,) = csv.reader(taken, delimiter=delimiter, skipinitialspace=True, strict=True)
        return cells

    def _loosely_quoted(self, line: str, number: int) -> list[str]:
        if '\\"' in "".join(self._taken):  # R's way to write a quotation mark in a cell
            self._unread.extendleft(reversed(self._taken))
            with suppress(csv.Error):
                lines = iter(self._take, "")
                return next(csv.reader(lines, delimiter=self._delimiter, escapechar="\\", strict=True))
        elif len(self._taken) == 1 and not line.count('"') % 2:
            return next(csv.reader([line], delimiter=self._delimiter))
        raise row_error(self._name, number, _NOT_CLOSED)

    def _swallows_rows(self, cells: Sequence[str]) -> bool:
        """Whether a cell of several lines holds the end of one row and the start of another."""
        delimiter, lines = self._delimiter, [line for line in self._taken if line.strip()]
        inside = "".join(cell for cell in cells if "\n" in cell or "\r" in cell)
        if delimiter == "\t":
            return re.search(r"[\r\n][^\t\r\n]*[0-9A-Za-z]\t", inside) is not None
        # People put a space after a comma that they type.
        separators = len(re.findall(re.escape(delimiter) + "(?! )", inside))
        if delimiter == " " or self._width < 2 or separators < (self._width - 1) * (len(lines) - 1):
            return False
        shapes = {re.sub(r"\d+", "0", line.partition(delimiter)[0].strip('"')) for line in lines}
        is_alike = len(shapes) == 1 or (
            self._width > 2 and all(re.search("[0-9A-Za-z]", line) for line in lines)
        )
        return is_alike and all(line.count(delimiter) >= self._width - 1 for line in lines)


def _is_open(cell: str) -> bool:
    return cell.startswith('"') and cell.count('"') % 2 == 1
