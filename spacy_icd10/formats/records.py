"""From the rows of a table to certificates."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Unpack

from ..certificate import Certificate
from ..values import is_missing, read_year
from .columns import INTERVALS, LINES, find_roles, list_columns, plain_name, require_cause
from .ije import AGE_UNITS
from .line_tables import clef_interval, fold, is_line_table
from .reading import open_table
from .table import FilePath, ReadOptions, Table, cell_text, logger

_DETAILS = ("part2", "injury", "age", "sex", "manner", "year")
_CODING_ROLES = ("id", "text", *LINES, *_DETAILS, "age_unit", "date", *INTERVALS)
_LONGEST_MISSING = 8


class Record(NamedTuple):
    row: int  # as an editor or spreadsheet numbers it
    id: str  # the position among the records, from 1, if the file has no ids
    cells: Sequence[Any]
    certificate: Certificate


class Records:
    """The certificates in a table, to be read once.

    The rows of a table with a line in each are gathered into certificates, unless `by_line`. By default
    that is so only for CLEF's aligned files.
    """

    def __init__(
        self, table: Table, columns: Mapping[str, str] | None = None, by_line: bool | None = None
    ) -> None:
        self.source_columns = table.columns
        self._source_roles = roles = find_roles(table.name, table.columns, columns)
        require_cause(table.name, table.columns, roles)
        self._names = [plain_name(column) for column in table.columns]
        self.is_clef = is_line_table(roles) and {"docid", "lineid", "rawtext"} <= set(self._names)
        aligned = self.is_clef and "locationofdeath" in self._names
        self.by_line = is_line_table(roles) and (aligned if by_line is None else by_line)
        if is_line_table(roles) and not self.by_line:
            table, roles = fold(table, roles)
        self.table, self.roles = table, roles

    def describe(self) -> None:
        """Log which columns are read and which are not."""
        wanted = (*_CODING_ROLES, *(["line"] if is_line_table(self._source_roles) else []))
        used = {i: role for role, i in self._source_roles.items() if role in wanted}
        if self.is_clef:
            used |= {i: "interval" for i, name in enumerate(self._names) if name in ("inttype", "intvalue")}
        columns = [" ".join(column.split()) for column in self.source_columns]
        pairs = (role if columns[i] == role else f"{columns[i]} ({role})" for i, role in sorted(used.items()))
        logger.info("Columns used: %s.", ", ".join(pairs))
        if unused := [column for i, column in enumerate(columns) if i not in used]:
            logger.info("Columns not used for coding: %s.", list_columns(unused))

    def __iter__(self) -> Iterator[Record]:
        roles = {"line_a": self.roles.get("text"), **self.roles}
        depth = max(i for i, line in enumerate(LINES, 1) if line in roles)
        lines = [roles.get(line) for line in LINES[:depth]]
        intervals = [roles.get(name) for name in INTERVALS[:depth]] if roles.keys() & set(INTERVALS) else []
        details = [roles.get(name) for name in _DETAILS]
        identifier, age_unit, date = roles.get("id"), roles.get("age_unit"), roles.get("date")
        timed = [self._names.index(name) for name in ("inttype", "intvalue") if name in self._names]
        for position, (row, cells) in enumerate(self.table.rows, 1):
            part1 = _texts(cells, lines)
            if isinstance(listed := cells[lines[0] or 0], list):  # JSON and Parquet can hold Part I whole
                part1[:1] = _texts(listed, range(len(listed)))
            part2, injury, age, sex, manner, year = _texts(cells, details)
            if age and age_unit is not None:
                age = _with_unit(age, *_texts(cells, [age_unit]))
            if not year and date is not None:
                year = _year_of(cell_text(cells[date]))
            record_id = str(position) if identifier is None else cell_text(cells[identifier])
            times = _texts(cells, intervals)
            if self.by_line:
                record_id = f"{record_id}:{cell_text(cells[self.roles['line']])}"
                times = [clef_interval(*_texts(cells, timed))] if len(timed) == 2 else []
            certificate = Certificate(
                part1, part2, age or None, sex or None, manner or None, year or None, injury, times
            )
            yield Record(row, record_id, cells, certificate)


def _texts(cells: Sequence[Any], positions: Sequence[int | None]) -> list[str]:
    texts = []
    for position in positions:
        cell = "" if position is None else cells[position]
        if type(cell) is not str:
            cell = "; ".join(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell)
        texts.append("" if cell and len(cell.strip()) <= _LONGEST_MISSING and is_missing(cell) else cell)
    return texts


def _with_unit(age: str, unit: str) -> str:
    unit = unit.strip()
    return "" if unit == "9" or age.strip() == "999" else f"{age} {AGE_UNITS.get(unit, unit)}".strip()


def _year_of(date: str) -> str:
    """A date is not asked for, so one without a full year is no reason for review."""
    try:
        return str(read_year(date[:40]) or "")
    except ValueError:
        return ""


@contextmanager
def open_records(
    path: FilePath, by_line: bool | None = None, **options: Unpack[ReadOptions]
) -> Iterator[Records]:
    """The certificates in a file of any format, or in standard input for "-"."""
    with open_table(path, **options) as table:
        yield Records(table, options.get("columns"), by_line)
