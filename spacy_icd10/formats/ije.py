"""NCHS's IJE mortality file. Only the fields named here are read, so names and numbers stay behind."""

import re
from collections.abc import Iterator

from .columns import INTERVALS, LINES
from .source import Source
from .table import Row, Table, logger, row_error

AGE_UNITS = {"1": "years", "2": "months", "4": "days", "5": "hours", "6": "minutes"}

_RECORD_LENGTH = 5000
_START = re.compile(r"(?:[12]\d{3}|9999| {4})[A-Z ]{2}[\d ]{6}[01 ]")
_PART1 = (2542, 2682, 2822, 2962)
_COLUMNS = ["id", "age", "sex", "manner", "year", *LINES[:4], "part2", "injury", *INTERVALS[:4], "void"]


def is_ije(line: str) -> bool:
    return len(line) > 200 and _START.match(line) is not None and not line[:13].isspace()


def read_ije(source: Source) -> Table:
    return Table(source.name, _COLUMNS, _rows(source))


def _rows(source: Source) -> Iterator[Row]:
    voids = 0
    for number, line in enumerate(source.lines(), 1):
        record = line.rstrip(" \r\n\x1a")
        if not record:
            continue
        try:
            cells = _cells(record)
        except ValueError as error:
            raise row_error(source.name, number, f"not an IJE mortality record: {error}") from None
        voids += bool(cells[-1])
        yield number, cells
    if voids:
        logger.warning("%s: %d void records are marked in the column void.", source.name, voids)


def _cells(record: str) -> list[str]:
    def field(start: int, length: int) -> str:
        return record[start - 1 : start - 1 + length].rstrip()

    # Were the fields out of place, a name could be read as a cause.
    if len(record) > _RECORD_LENGTH:
        raise ValueError(f"it is longer than {_RECORD_LENGTH:,} characters")
    if not _START.match(record.ljust(13)):
        raise ValueError("it does not start with a year, a state and a certificate number")
    if not re.fullmatch(
        r"[MFUX]?/\d?/[\d ]*/[A-Z]?", "/".join(map(field, (189, 200, 201, 701), (1, 1, 3, 1)))
    ):
        raise ValueError("its sex, age or manner is out of place")
    unit, amount = field(200, 1), field(201, 3).strip()
    age = ""
    if unit in AGE_UNITS and amount.isdecimal() and amount != "999":
        age = str(int(amount)) if unit == "1" else f"{int(amount)} {AGE_UNITS[unit]}"
    return [
        field(1, 12),
        age,
        field(189, 1),
        field(701, 1),
        field(1, 4),
        *(field(start, 120) for start in _PART1),
        field(3102, 240),
        field(2159, 250),
        *(field(start + 120, 20) for start in _PART1),
        "1" if field(13, 1) == "1" else "",
    ]
