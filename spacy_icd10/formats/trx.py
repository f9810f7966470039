"""TRX, the coded records that NCHS returns. They have no text, so each line's codes stand for it."""

import re
from collections.abc import Iterator

from . import official, void
from .ije import START
from .names import LINES
from .source import Source
from .table import Row, Table, row_error

_RECORD_LENGTH = 500
_COLUMNS = [
    "id",
    "manner",
    "year",
    *LINES[:5],
    "part2",
    *void.COLUMNS,
    "pregnancy",
    "tobacco",
    *official.COLUMNS,
]
# From position 22: the date of receipt, where IJE has a name; then the manner and the two underlying causes.
_CODED = re.compile(r"[\d ]{8}.{12}[A-Z ].{3}(?:[A-Z]\d\d[\d ]{2}| {5}){2}")


def is_trx(line: str) -> bool:
    record = line.rstrip("\r\n\x1a")
    if len(record) > _RECORD_LENGTH or not START.match(record) or not _CODED.match(record.ljust(55), 21):
        return False
    return bool(record[:12].strip()) and (len(record) == _RECORD_LENGTH or bool(record[45:55].strip()))


def read_trx(source: Source) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(source.lines(), 1):
            if not (record := line.rstrip("\r\n\x1a \0")):
                continue
            record = record.ljust(_RECORD_LENGTH)
            if not is_trx(record):
                raise row_error(source.name, number, "not a TRX record of 500 characters")
            spans = ((45, 50), (50, 55), (55, 215), (216, 316))
            codes = official.from_fields(*(record[start:end].rstrip() for start, end in spans))
            identity = [record[:12].rstrip(), record[41].strip(), record[:4].strip()]
            facts = [record[319].strip(), record[318].strip()]
            yield number, [*identity, *codes.lines(), *void.marks(""), *facts, *codes.cells()]

    return Table(source.name, _COLUMNS, rows())
