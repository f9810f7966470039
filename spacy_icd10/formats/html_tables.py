"""Tables in HTML, which many web systems offer for download under the name .xls."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from html.parser import HTMLParser
from itertools import islice

from ..errors import InputError
from .header import Scorer
from .sheets import Sheet, read_sheet
from .source import Source
from .table import MAX_COLUMNS, Row, Table

_MOST_TABLES = 20
_SPACES = re.compile(r"[ \t\r\n\xa0]+")


class _Parser(HTMLParser):
    """Gathers the rows of one table. A merged cell is repeated downwards, and leaves blanks to its right."""

    def __init__(self, wanted: int) -> None:
        super().__init__()
        self.rows: list[list[str]] = []
        self.is_done = False
        self._wanted, self._seen = wanted, 0
        self._open: list[int] = []
        self._row: list[list[str]] | None = None
        self._cell: list[str] | None = None
        self._covered: dict[int, tuple[int, list[str]]] = {}  # by column: how many more rows, and which cell

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self._seen += 1
            self._open.append(self._seen)
        elif self._open[-1:] != [self._wanted]:
            return
        elif tag == "tr":
            self.end_row()
        elif tag in ("td", "th"):
            self._add_cell(dict(attrs))
        elif tag in ("br", "p", "div", "li") and self._cell:
            self._cell.append("\n")

    def _add_cell(self, attributes: dict[str, str | None]) -> None:
        row = self._row = self._row or []
        self._fill_from_above(row)
        spans = (attributes.get(name) or "" for name in ("colspan", "rowspan"))
        across, down = (max(int(span), 1) if re.fullmatch("[0-9]{1,4}", span) else 1 for span in spans)
        if len(row) + across <= 2 * MAX_COLUMNS:
            self._cell = []
            for cell in [self._cell, *[[]] * (across - 1)]:
                self._covered[len(row)] = down, cell
                row.append(cell)

    def _fill_from_above(self, row: list[list[str]]) -> None:
        while len(row) in self._covered:
            row.append(self._covered[len(row)][1])

    def handle_endtag(self, tag: str) -> None:
        if self._open[-1:] == [self._wanted]:
            if tag in ("tr", "table"):
                self.end_row()
            elif tag in ("td", "th"):
                self._cell = None
            self.is_done |= tag == "table"
        if tag == "table":
            del self._open[-1:]

    def handle_data(self, data: str) -> None:
        if self._cell is not None and self._open[-1:] == [self._wanted]:
            self._cell.append(_SPACES.sub(" ", data))

    def end_row(self) -> None:
        if self._row:
            self._fill_from_above(self._row)
            self.rows.append([re.sub(" +", " ", "".join(parts)).strip() for parts in self._row])
            self._covered = {at: (rows - 1, cell) for at, (rows, cell) in self._covered.items() if rows > 1}
        self._row = self._cell = None


def _rows(source: Source, table: int) -> Iterator[list[str]]:
    parser = _Parser(table)
    for line in source.lines():
        for start in range(0, len(line), 1 << 16):
            parser.feed(line[start : start + (1 << 16)])
            yield from parser.rows
            parser.rows.clear()
            if parser.is_done:
                return
    raise InputError(f"{source.name}: the HTML ends within a table, so rows may be missing.")


def read_html(source: Source, score: Scorer, wanted: str | None, default: Sequence[str]) -> Table:
    def rows(table: int) -> Iterator[Row]:
        return enumerate(_rows(source, table), 1)

    tags = (tag for line in source.lines() for tag in re.finditer(r"<table(?![\w-])", line, re.I))
    count = sum(1 for _ in islice(tags, _MOST_TABLES + 1))
    if count > _MOST_TABLES:
        raise InputError(f"{source.name}: more than {_MOST_TABLES} tables. Save the one to code as CSV.")
    sheets = [Sheet(f"table {table}", partial(rows, table)) for table in range(1, count + 1)]
    return read_sheet(source.name, sheets, score, wanted, default)
