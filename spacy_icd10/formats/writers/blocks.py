"""Rows gathered into blocks of bounded size."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..table import MOST_SIZE, cell_text, row_size

# Some rows of a table, as a sequence of columns.
Block = Sequence[Sequence[Any]]

MOST_ROWS = 1000


def in_blocks(rows: Iterable[Sequence[Any]]) -> Iterator[Block]:
    held: list[Sequence[Any]] = []
    size = 0
    for row in rows:
        held.append(row)
        size += row_size(row)
        if len(held) >= MOST_ROWS or size >= MOST_SIZE:
            yield list(zip(*held, strict=True))
            held, size = [], 0
    if held:
        yield list(zip(*held, strict=True))


def as_texts(column: Sequence[Any]) -> tuple[Sequence[str], str]:
    """A column's cells as text, and all of them in one string to search, each after a NUL."""
    try:
        return column, "\0" + "\0".join(column)
    except TypeError:
        return as_texts(
            ["" if cell is None else cell if type(cell) is str else cell_text(cell) for cell in column]
        )
