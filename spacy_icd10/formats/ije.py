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


def is_padded(line: str) -> bool:
    """Whether a line is a record of fixed widths, even a damaged one, rather than prose."""
    return " " * 100 in line and " " * 10 in line.strip()


def read_ije(source: Source) -> Table:
    return Table(source.name, _COLUMNS, _rows(source))


def _rows(source: Source) -> Iterator[Row]:
    voids = 0
    for number, line in enumerate(source.lines(), 1):
        record = line.rstrip("\r\n\x1a").replace("\0", " ")
        if not record.strip():
            continue
        try:
            cells = _cells(record)
        except ValueError as error:
            raise row_error(source.name, number, f"not an IJE mortality record: {error}") from None
        voids += bool(cells[-1])
        yield number, cells
    if voids:
        logger.warning("%s: void records, marked in the column void: %d.", source.name, voids)


def _cells(record: str) -> list[str]:
    # Some programs pad to a number of bytes, so that each accent in a name moves the later fields.
    encoded = record.encode("utf-8", "replace")
    in_bytes = len(record) < len(encoded) == _RECORD_LENGTH

    def field(start: int, length: int) -> str:
        span = slice(start - 1, start - 1 + length)
        return (encoded[span].decode("utf-8", "ignore") if in_bytes else record[span]).rstrip()

    causes = [*(field(start, 120) for start in _PART1), field(3102, 240), field(2159, 250)]
    sex, unit, amount, manner = field(189, 1), field(200, 1), field(201, 3).strip(), field(701, 1)
    # Were the fields out of place, a name could be read as a cause.
    if len(record.rstrip()) > _RECORD_LENGTH:
        raise ValueError(f"it is longer than {_RECORD_LENGTH:,} characters")
    if not _START.match(record.ljust(13)):
        raise ValueError("it does not start with a year, a state and a certificate number")
    if not re.fullmatch(r"[MFUX]?/(\d/\d*|/)/[A-Z]?", f"{sex}/{unit}/{amount}/{manner}"):
        raise ValueError("its sex, age or manner is out of place")
    whole = in_bytes or len(record) == _RECORD_LENGTH
    if not whole and any(text.startswith(" " * 4) or " " * 20 in text for text in causes):
        raise ValueError("its causes are out of place")
    age = ""
    if unit in AGE_UNITS and amount not in ("", "999"):
        age = str(int(amount)) if unit == "1" else f"{int(amount)} {AGE_UNITS[unit]}"
    intervals = [field(start + 120, 20) for start in _PART1]
    return [field(1, 12), age, sex, manner, field(1, 4), *causes, *intervals, field(13, 1).strip("0")]
