"""Finding the table on a sheet that may have a title above it, blank rows in it and notes under it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from ..errors import InputError
from ..values.durations import years_in
from .columns import CAUSE_SCORE
from .names import AGE_PARTS, role_of
from .table import MOST_SIZE, Row, Table, cell_text, logger, row_error, row_size

# Rates a row as a header; 0 for one that names nothing known.
Scorer = Callable[[Sequence[str]], int]

TOP_ROWS = 30

_MOST_NOTES = 100
_NOTE = re.compile(
    r"\s*(?:©|```|(?:(?:foot)?notes?|(?:data )?sources?|n\.?b\.?|remarques?|champ|lecture)\s*(?::|$)"
    r"|(?:(?:data|report|file) )?(?:exported|extracted|generated|printed|prepared|as of)\b"
    r"|end of (?:report|file|data)|page \d|\(?\d+ (?:rows?|records?)\b|copyright\b|confidential\b)",
    re.I,
)
_NO_UNIT = re.compile(r"[(\[]?(?:[-–]?|text|m/f|[dmyja]{2,4}(?:[-/.][dmyja]{2,4}){2})[)\]]?", re.I)
_TOTAL = re.compile(r"\s*(?:grand )?totals?\b", re.I)
_RULE = re.compile(r"[\s:|+]*[-=_]{3}[-=_\s:|+]*")  # as under the header of a printed table


def _is_blank(cells: Sequence[Any]) -> bool:
    return not any(cell is not None and str(cell).strip() for cell in cells if cell != "")


def _is_a_row(cells: Sequence[Any]) -> bool:
    # A line that says "" is how a one-column file writes an empty cell.
    return not _is_blank(cells) or cells == [""]


def _texts(cells: Sequence[Any]) -> list[str]:
    return [cell_text(cell).strip() for cell in cells]


def top_rows(rows: Iterable[Row]) -> list[Row]:
    top, size = [], 0
    for row in islice((row for row in rows if _is_a_row(row[1])), TOP_ROWS):
        top.append(row)
        if (size := size + row_size(row[1])) > MOST_SIZE:
            break
    return top


def best_header(top: Sequence[Row], score: Scorer) -> tuple[int, int]:
    """The score and position of the likeliest header: the first of the best, else the first of the widest."""
    ranks, widest, widest_header = [], 0, 0
    for _, cells in top:
        texts = list(filter(None, _texts(cells)))
        rating = score(texts)
        # One familiar word does not make a header of a row that has a full row above it.
        if rating <= CAUSE_SCORE and 1 < widest >= len(texts):
            rating = 0
        # Under a header, a row can hold more known names by chance, such as the state IA and the part II.
        if widest_header and (len(texts) <= widest_header or any(map(str.isdigit, texts))):
            rating = 0
        elif rating > CAUSE_SCORE + 1:
            widest_header = len(texts)
        ranks.append((rating, len(texts) if rating else len(cells)))
        widest = max(widest, len(texts))
    return (max(ranks)[0], ranks.index(max(ranks))) if top else (0, 0)


def _stacked(upper: Sequence[Any], lower: Sequence[Any], score: Scorer) -> list[str]:
    """One header from two rows, such as "Part I" merged over "a", "b" and "c"."""
    names, group = [], ""
    for above, below in zip_longest(_texts(upper), _texts(lower), fillvalue=""):
        group = above or group
        both = f"{group} {below}".strip()
        names.append(
            above if not below else both if score([both]) else below if score([below]) else above or below
        )
    return names


def _two_rows(top: Sequence[Row], position: int, rating: int, score: Scorer) -> tuple[int, list[str]] | None:
    """Where a header of two rows starts and its names, if they say more than the best single row."""
    for first in (position, position - 1):
        if 0 <= first < len(top) - 1 and top[first][0] + 1 == top[first + 1][0]:
            upper, lower = top[first][1], top[first + 1][1]
            names = _stacked(upper, lower, score)
            # Every name in the lower row must be known, or it would be a certificate's.
            is_heading = first < position or all(
                name.endswith(below) and score([name]) for name, below in zip(names, _texts(lower)) if below
            )
            is_merged = not all(_texts(upper)[: len(lower)]) and any(_texts(upper)[1:])
            if is_heading and is_merged and score(names) > rating:
                return first, names
    return None


def _is_a_time(unit: str) -> bool:
    return len(unit) > 2 and years_in(unit.strip("()[]").removeprefix("in ")) is not None


def _are_units(texts: Sequence[str]) -> bool:
    return any(texts) and all(_is_a_time(text) or _NO_UNIT.fullmatch(text) for text in texts)


def under_header(name: str, rows: Iterator[Row], score: Scorer, default: Sequence[str] = ()) -> Table:
    """The table in these rows. `default` names the columns of a file that may lack a header."""
    top = top_rows(rows)
    if not top:
        raise InputError(f"{name}: the file is empty.")
    rating, position = best_header(top, score)
    if default and not rating:
        return Table(name, list(default), _body(name, chain(top, rows), default, False))
    header, below = top[position][1], position + 1
    if rating and (stacked := _two_rows(top, position, rating, score)):
        (position, header), below = stacked, stacked[0] + 2
    if position:
        logger.info("%s: the header is row %d; the rows above it are left out.", name, top[position][0])
    if below < len(top) and _RULE.fullmatch(" ".join(_texts(top[below][1]))):
        below += 1
    columns = [cell_text(cell) for cell in header]
    if below < len(top) and len(columns) > 1 and _are_units(units := _texts(top[below][1])):
        logger.info("%s: row %d is read as the units of the columns.", name, top[below][0])
        below += 1
        for i, unit in enumerate(units[: len(columns)]):
            both = f"{columns[i]} ({unit.strip('()[]')})"
            columns[i] = both if _is_a_time(unit) and role_of(both) in AGE_PARTS else columns[i]
    starts_with_prose = score(columns[:1]) >= CAUSE_SCORE or bool(default)
    return Table(name, columns, _body(name, chain(top[below:], rows), header, not starts_with_prose))


def _is_a_note(cells: Sequence[Any], any_prose: bool) -> bool:
    """Whether a row is one remark, which a separator may have cut up, rather than a certificate."""
    first = cells[0]
    if type(first) is not str or len(first) > 2000 or not (_NOTE.match(first) or any_prose):
        return False
    if not all(cell is None or (type(cell) is str and cell[:1] in " ") for cell in cells[1:]):
        return False
    return bool(_NOTE.match(first)) or len(re.findall(r"[^\W\d]{2,}", "".join(filter(None, cells)))) > 2


def _body(name: str, rows: Iterable[Row], header: Sequence[Any], starts_with_key: bool) -> Iterator[Row]:
    width = len(header)

    def fitted(number: int, cells: Sequence[Any]) -> Row:
        if len(cells) == width:
            return number, cells
        if not _is_blank(cells[width:]):
            cause = f"{len(cells)} cells under {width} headings. Quote a cell that holds the separator"
            raise row_error(name, number, cause)
        return number, [*cells[:width], *[""] * (width - len(cells))]

    notes: list[Row] = []
    last: Sequence[Any] = ()
    for row in rows:
        cells = row[1]
        if len(cells) == width and not notes:
            first = cells[0]
            if type(first) is str and first[-1:].isdigit() and " " not in first and first != header[0]:
                last = cells
                yield row
                continue
        # Files joined end to end repeat their header.
        if not _is_a_row(cells) or cells == header:
            continue
        # Where rows start with a name or a cause, only a word such as "Source" shows a note.
        any_prose = bool(notes) or (starts_with_key and bool(last) and cell_text(last[0]).count(" ") < 1)
        if last and len(notes) < _MOST_NOTES and _is_a_note(cells, any_prose and starts_with_key):
            notes.append(row)
            continue
        yield from (fitted(*note) for note in notes)  # they were not under the table after all
        notes, last = [], cells
        yield fitted(*row)
    if starts_with_key and last and _TOTAL.match(cell_text(last[0])):
        logger.warning("%s: the last row looks like totals. It is kept, like any other.", name)
    if notes:
        logger.warning("%s: the note under the table, from row %d, is left out.", name, notes[0][0])
