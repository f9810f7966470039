"""Tables with one row a line of a certificate, such as Iris's MedCod and CLEF's, folded to one row each."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import groupby
from operator import itemgetter

from ..errors import InputError
from .columns import INTERVALS, LINES, plain_name
from .table import Row, Table, cell_text, row_error

_SLOTS = (*LINES[:5], "part2")
_PART2 = 5
_CLEF_UNITS = {"1": "minutes", "2": "hours", "3": "days", "4": "months", "5": "years"}
_PER_LINE = ("inttype", "intvalue", "intervalline", "interval")


def is_line_table(roles: Mapping[str, int]) -> bool:
    return {"id", "line", "text"} <= roles.keys()


def clef_interval(kind: str, amount: str) -> str:
    return f"{amount} {_CLEF_UNITS[kind]}" if amount and kind in _CLEF_UNITS else ""


def grouped(table: Table, keys: Sequence[int]) -> Iterator[list[tuple[int, list[str]]]]:
    """The rows that share these columns, in order of first appearance. They may lie far apart."""

    def keyed() -> Iterator[tuple[int, str, str]]:
        for number, cells in table.rows:
            texts = [cell_text(cell) for cell in cells]
            if not texts[keys[0]].strip():
                raise row_error(table.name, number, "no id, so the line's certificate is unknown")
            yield number, ascii([texts[key].strip() for key in keys]), json.dumps(texts)

    # A database without a name sorts on disk, and vanishes when closed.
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        try:
            database.execute("create table lines (number, key, cells)")
            database.executemany("insert into lines values (?, ?, ?)", keyed())
            order = "min(rowid) over (partition by key), rowid"
            rows = database.execute(f"select key, number, cells from lines order by {order}")
            for _, group in groupby(rows, itemgetter(0)):
                yield [(number, json.loads(cells)) for _, number, cells in group]
        except sqlite3.OperationalError as error:
            raise InputError(
                f"{table.name}: cannot sort its lines in the temporary folder: {error}."
            ) from None


def _slot(label: str, numbering: str, labels: Sequence[str]) -> int | None:
    if letter := re.fullmatch("(?:line|part)?[1i]?([a-e])", label):
        return "abcde".index(letter[1])
    if label in ("ii", "part2", "partii") or (label == "2" and any(other[-1:] == "a" for other in labels)):
        return _PART2
    if not re.fullmatch("[0-9]{1,2}", label):
        return None
    slot = int(label) - (numbering != "linenb")  # Iris counts from 0
    if numbering == "lineid" and slot >= 4:  # CLEF's Part II is line 5 in French and 6 in American files
        return 4 if slot == 4 and "6" in labels else _PART2
    return slot if 0 <= slot <= _PART2 else None


def _joined(cells: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(cell for cell in cells if cell.strip()))


def fold(table: Table, roles: Mapping[str, int]) -> tuple[Table, dict[str, int]]:
    """A row a certificate, and its roles. Other columns keep each of their different values."""
    names = [plain_name(column) for column in table.columns]
    line, text = roles["line"], roles["text"]
    per_line = {name: names.index(name) for name in _PER_LINE if name in names}
    kept = [i for i in range(len(names)) if i not in (line, text, *per_line.values())]
    added = [*_SLOTS, *(INTERVALS[:5] if per_line else ())]
    if names[line] == "lineid":  # a submission gives Part II the number that it came with
        added.append("part2_line")

    def interval(cells: Sequence[str]) -> str:
        kind, amount, *written = (cells[per_line[name]] if name in per_line else "" for name in _PER_LINE)
        return clef_interval(kind, amount) or _joined(written)

    def rows() -> Iterator[Row]:
        # CLEF's ids start again each year.
        for group in grouped(
            table, [roles["id"], *(i for i, name in enumerate(names) if name == "yearcoded")]
        ):
            labels = [plain_name(cells[line].strip().removesuffix(".0")) for _, cells in group]
            slots: list[list[list[str]]] = [[] for _ in _SLOTS]
            for (number, cells), label in zip(group, labels):
                slot = _slot(label, names[line], labels)
                if slot is None and cells[text].strip():
                    usual = "0-4, or 5" if names[line] == "linenb" else "a-e or 1-5, and II or 6"
                    raise row_error(table.name, number, f"the line is not one of {usual} for Part II")
                slots[slot or 0].append(cells)
            row = [_joined(cells[i] for _, cells in group) for i in kept]
            row += [_joined(cells[text] for cells in slot) for slot in slots]
            if per_line:
                row += [_joined(map(interval, slot)) for slot in slots[:_PART2]]
            if "part2_line" in added:
                row.append(_joined(cells[line] for cells in slots[_PART2][:1]))
            yield group[0][0], row

    folded_roles = {role: kept.index(i) for role, i in roles.items() if i in kept}
    folded_roles |= {role: len(kept) + i for i, role in enumerate(added)}
    return Table(table.name, [table.columns[i] for i in kept] + added, rows()), folded_roles
