"""Finding the header of a sheet that may have a title above it and blank rows in it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ..errors import InputError
from .columns import CAUSE_SCORE
from .table import Row, Table, cell_text, logger, row_error

# Rates a row as a header; 0 for one that names nothing known.
Scorer = Callable[[Sequence[str]], int]

TOP_ROWS = 30


def _is_blank(cells: Sequence[Any]) -> bool:
    return not any(cell is not None and str(cell).strip() for cell in cells)


def _is_a_row(cells: Sequence[Any]) -> bool:
    # A line that says "" is how a one-column file writes an empty cell.
    return not _is_blank(cells) or cells == [""]


def top_rows(rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if _is_a_row(row[1])), TOP_ROWS))


def best_header(top: Sequence[Row], score: Scorer) -> tuple[int, int]:
    """The score and position of the likeliest header: the first of the best, else the first of the widest."""
    ranks, widest = [], 0
    for _, cells in top:
        texts = [text for cell in cells if (text := cell_text(cell).strip())]
        rating = score(texts)
        # One familiar word does not make a header of a row that has a full row above it.
        if rating <= CAUSE_SCORE and 1 < widest >= len(texts):
            rating = 0
        ranks.append((rating, len(texts) if rating else len(cells)))
        widest = max(widest, len(texts))
    return (max(ranks)[0], ranks.index(max(ranks))) if top else (0, 0)


def under_header(name: str, rows: Iterator[Row], score: Scorer, default: Sequence[str] = ()) -> Table:
    """The table in these rows. `default` names the columns of a file that may lack a header."""
    top = top_rows(rows)
    if not top:
        raise InputError(f"{name}: the file is empty.")
    rating, position = best_header(top, score)
    if default and not rating:
        return Table(name, list(default), _body(name, chain(top, rows), default))
    if position:
        logger.info("%s: the header is row %d; the rows above it are left out.", name, top[position][0])
    header = top[position][1]
    body = _body(name, chain(top[position + 1 :], rows), header)
    return Table(name, [cell_text(cell) for cell in header], body)


def _body(name: str, rows: Iterable[Row], header: Sequence[Any]) -> Iterator[Row]:
    width = len(header)
    for number, cells in rows:
        # Files joined end to end repeat their header.
        if not _is_a_row(cells) or cells == header:
            continue
        if len(cells) != width:
            if not _is_blank(cells[width:]):
                cause = f"{len(cells)} cells under {width} headings. Quote a cell that holds the separator"
                raise row_error(name, number, cause)
            cells = [*cells[:width], *[""] * (width - len(cells))]
        yield number, cells
