"""CSV and its relatives with semicolons, tabs or bars, and plain text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from types import SimpleNamespace
from typing import Any, BinaryIO

from .header import TOP_ROWS, Scorer, best_header, top_rows, under_header
from .source import MAX_LINE, Source
from .table import Row, Table, cell_text, row_error

# Splits nothing, so the commas of a one-column file stay in its text.
_ONE_COLUMN = "\x1f"
_DELIMITERS = (",", "\t", ";", "|", _ONE_COLUMN)
_EXCEL_HINT = re.compile(r'"?sep=.?"?\s*', re.I)
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_HARMLESS = re.compile(r"[+-]?\d[\d.,]*(e[+-]?\d+)?|-+", re.I)


def read_delimited(source: Source, score: Scorer, default: Sequence[str] = ()) -> Table:
    delimiter, _, _ = _layout(source, score)
    return under_header(source.name, _rows(source, delimiter), score, default)


def read_plain(source: Source) -> Table:
    """A certificate a line, with the line's number as its id."""
    lines = ((number, line.rstrip("\r\n")) for number, line in enumerate(source.lines(), 1))
    return Table(source.name, ["id", "text"], ((n, [str(n), line]) for n, line in lines if line.strip()))


def is_delimited(source: Source, score: Scorer) -> bool:
    """Whether text with no telling extension is a table, not a certificate a line."""
    _, rating, top = _layout(source, score)
    position = best_header(top, score)[1]
    if not top or len(header := top[position][1]) == 1:
        return bool(rating) and position == 0
    # Prose puts a space after its commas, and not the same number of them on each line.
    regular = len(top) > 1 and all(len(cells) == len(header) for _, cells in top[position:])
    return rating > 1 or (regular and position == 0 and not any(cell[:1] == " " for cell in header))


def _layout(source: Source, score: Scorer) -> tuple[str, int, list[Row]]:
    """The delimiter under which the top of the file has the best header, its score, and those rows."""
    lines = list(islice((line[:100_000] for line in source.lines() if line.strip()), TOP_ROWS))
    csv.field_size_limit(MAX_LINE)
    layouts = []
    for delimiter in _DELIMITERS:
        top = top_rows(enumerate(csv.reader(lines, delimiter=delimiter)))
        rating, position = best_header(top, score)
        width = len(top[position][1]) if top else 1
        fitting = sum(len(cells) == width for _, cells in top) if width > 1 else 0
        if width > 1 or delimiter == _ONE_COLUMN:
            layouts.append(((rating, fitting, delimiter != ","), delimiter, top))
    rank, delimiter, top = max(layouts, key=lambda layout: layout[0])
    return delimiter, rank[0], top


def _rows(source: Source, delimiter: str) -> Iterator[Row]:
    lines: list[str] = []

    def remembered() -> Iterator[str]:
        for line in source.lines():
            lines.append(line)
            yield line

    # Strict, because a quote that is never closed would swallow the rows after it.
    reader = csv.reader(remembered(), delimiter=delimiter, strict=True)
    number = 0
    while True:
        number += 1
        lines.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if len(lines) > 1 or lines[0].count('"') % 2:
                raise row_error(source.name, number, 'a quotation mark (") is not closed') from None
            cells = next(csv.reader(lines, delimiter=delimiter))
        # Some programs write a space after each separator.
        if f'{delimiter} "' in lines[0] and any(cell.startswith(' "') for cell in cells):
            with suppress(csv.Error):
                (cells,) = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        if number > 1 or not _EXCEL_HINT.fullmatch(lines[0]):
            yield number, cells


def guarded(text: str) -> str:
    """Text that a spreadsheet would run as a formula, behind an apostrophe."""
    if text[:1].isalnum() or not _FORMULA.match(text) or _HARMLESS.fullmatch(text):
        return text
    return "'" + text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text


def write_delimited(file: BinaryIO, rows: Iterable[Sequence[Any]], delimiter: str = ",") -> None:
    # The csv module quotes a carriage return only if it ends lines with one.
    lines = SimpleNamespace(write=lambda line: file.write(line[:-2].encode("utf-8", "replace") + b"\n"))
    csv.writer(lines, delimiter=delimiter).writerows(
        [guarded(cell_text(cell)) for cell in row] for row in rows
    )
