"""What every reader gives: named columns and a stream of numbered rows."""

import json
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import chain, islice
from os import PathLike
from typing import Any, TypedDict

from ..errors import InputError
from ..values import is_missing

logger = logging.getLogger("spacy_icd10")

FilePath = str | PathLike[str]
# A row's number is the one an editor or spreadsheet shows, for messages.
Row = tuple[int, Sequence[Any]]
# The columns that a user gives to roles: {"line_a": "Cause 1"}. "" leaves a role unfilled.
Named = Mapping[str, str | Sequence[str]]

MAX_COLUMNS = 16_384
BLOCK_ROWS = 512
# Rows are held in memory until they come to about so many bytes.
MOST_SIZE = 4_000_000
_CELL_SIZE = 50


class ReadOptions(TypedDict, total=False):
    """How to read a file, where its name and contents do not tell."""

    columns: Named | None
    encoding: str | None
    format: str | None
    sheet: str | None
    facts: FilePath | None  # a second table with each certificate's age, sex and so on


@dataclass
class Table:
    name: str
    columns: list[str]
    rows: Iterable[Row]
    types: Sequence[Any] | None = None  # each column's Arrow type, if the file has them
    share_read: Callable[[], float] | None = None  # how far the rows have got, from 0 to 1
    format: str = ""  # one of reading.INPUT_FORMATS, if the table is a file's
    characters_read: Callable[[], int] = int
    # The place of the results among the columns, if not last. Programs may read an output by position.
    results_at: int | None = None

    def __post_init__(self) -> None:
        if len(self.columns) > MAX_COLUMNS:
            raise InputError(f"{self.name}: more than {MAX_COLUMNS:,} columns.")

    def blocks(self) -> Iterator[list[Row]]:
        """The rows, some hundreds at a time, or fewer if they are very long."""
        rows = iter(self.rows)
        while block := self._block(rows):
            yield block

    def first_cells(self) -> list[Sequence[Any]]:
        """The cells of the first block of rows, which stay to be read."""
        rows = iter(self.rows)
        first = self._block(rows)
        self.rows = chain(first, rows)
        return [cells for _, cells in first]

    def _block(self, rows: Iterator[Row]) -> list[Row]:
        block: list[Row] = []
        limit = self.characters_read() + MOST_SIZE
        for row in islice(rows, BLOCK_ROWS):
            block.append(row)
            if self.characters_read() > limit:
                break
        return block


class Fixed(float):
    """A probability, written with four decimals."""

    def __str__(self) -> str:
        return f"{self:.4f}"


class Formula(str):
    """A spreadsheet's formula that was saved without its value."""

    __slots__ = ()


def row_size(cells: Sequence[Any]) -> int:
    """About how many bytes a row takes in memory."""
    try:
        size = len("".join(cells))
    except TypeError:
        size = sum([len(cell) for cell in cells if isinstance(cell, (str, bytes))])
    return size + _CELL_SIZE * len(cells)


def row_error(name: str, row: int, cause: object) -> InputError:
    return InputError(f"{name}, row {row}: {cause}.")


def needs_extra(name: str, kind: str) -> InputError:
    return InputError(f"{name}: reading {kind} needs the extra formats: pip install 'en_icd10[formats]'.")


def cell_text(value: Any) -> str:
    """A typed cell as a spreadsheet would show it."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if type(value) is float and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time() and value.tzinfo is None:
        return value.date().isoformat()
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def given_text(value: Any) -> str:
    """A cell's text, with the items of a list joined, or "" if it says only that it is empty."""
    text = "; ".join(filter(None, map(given_text, value))) if isinstance(value, list) else cell_text(value)
    return "" if is_missing(text) else text


def filled(rows: Iterable[Sequence[Any]], position: int) -> list[str]:
    """The texts in a column, stripped, without the empty ones."""
    return [text.strip() for cells in rows if (text := given_text(cells[position]))]


def unique_names(columns: Sequence[str]) -> list[str]:
    """Names for formats that cannot hold blank or repeated ones."""
    taken = set(columns)
    names: dict[str, None] = {}
    for position, name in enumerate(columns, 1):
        if not name or name in names:
            name = f"{name or 'column'}_{position}"
            while name in taken or name in names:
                name += "_"
        names[name] = None
    return list(names)
