"""NCHS's IJE mortality file. Only the fields named here are read, so names and numbers stay behind."""

import codecs
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from operator import itemgetter
from typing import Any

from ..errors import InputError
from . import official, void
from .ages import date_of, with_unit
from .names import INTERVALS, LINES
from .source import Source
from .table import Row, Table, row_error

START = re.compile(r"(?:[12]\d{3}|9999|0000| {4})[A-Z ]{2}[\d ]{6}[01 ]")

_RECORD_LENGTH = 5000
_PART1 = (2542, 2682, 2822, 2962)
_COLUMNS = [
    *("id", "age", "sex", "manner", "year", *LINES[:4], "part2", "injury", *INTERVALS[:4], *void.COLUMNS),
    *("pregnancy", "tobacco", "transport_role", "injury_date", "date_of_death"),
]
# Where a death's record has the first name, that of a birth or a fetal death has its time, sex and day.
_DELIVERY = re.compile(r"[\d ]{4}[MFNU]\d{4}")
_BIRTH_LENGTH = 4000
_NOT_TEXT = "\r\n\x1a"
_IN_PLACE = re.compile(r"[MFUX]?/([0-9]/[0-9]*|/)/[A-Z]?")


def _spans(*fields: tuple[int, int]) -> Callable[[Any], tuple[Any, ...]]:
    """Cuts several fields from a record at once. Each has its start, counted from 1, and its length."""
    return itemgetter(*[slice(start - 1, start - 1 + length) for start, length in fields])


# The id, the void flag, the place of a first name, the alias flag and the update flag.
_STATUS = _spans((1, 12), (13, 1), (26, 9), (138, 1), (2541, 1))
_CODES = _spans((705, 5), (710, 5), (715, 160), (876, 100))
_CAUSES = _spans(*[(start, 120) for start in _PART1], (3102, 240), (2159, 250))
_INTERVALS = _spans(*[(start + 120, 20) for start in _PART1])
# Sex, the age's unit and amount, manner, pregnancy, tobacco and the role in a transport accident.
_BOXES = _spans((189, 1), (200, 1), (201, 3), (701, 1), (979, 1), (978, 1), (2409, 30))
# The year, month and day of the injury, and then of the death.
_DATES = _spans((985, 4), (981, 2), (983, 2), (1, 4), (237, 2), (239, 2))


class Original:
    """A line of an IJE file as it was, with whatever blank lines stand around it."""

    __slots__ = ("_before", "_encoding", "_fields", "_is_plain", "after")

    def __init__(self, before: str, line: str, encoding: str) -> None:
        unmarked = line.lstrip("\ufeff")
        record = unmarked.rstrip(_NOT_TEXT)
        self._before, self.after = before + line[: len(line) - len(unmarked)], unmarked[len(record) :]
        self._encoding = encoding
        self._fields: str | bytes = record
        # Some programs pad to a number of bytes, so that each accent in a name moves the later fields.
        if not record.isascii() and len(encoded := record.encode("utf-8", "replace")) == _RECORD_LENGTH:
            self._fields = encoded
        self._is_plain = self._fields is record and "\0" not in record

    def __len__(self) -> int:
        return len(self._fields)

    def field(self, start: int, length: int) -> str:
        """The text at a position, counted from 1, without the spaces after it."""
        return _text(self._fields[start - 1 : start - 1 + length])

    def fields(self, spans: Callable[[Any], tuple[Any, ...]]) -> list[str]:
        return list(map(str.rstrip if self._is_plain else _text, spans(self._fields)))

    def filled(self, texts: Mapping[int, str]) -> bytes:
        """The line's bytes, with each ASCII text written over those at its position."""
        fields = self._fields
        record = fields if isinstance(fields, str) else fields.decode("latin-1")
        for start, text in texts.items():
            record = record[: start - 1].ljust(start - 1) + text + record[start - 1 + len(text) :]
        if isinstance(fields, bytes):
            record = record.encode("latin-1").decode("utf-8", "replace")
        return (self._before + record + self.after).encode(self._encoding)


def _text(field: str | bytes) -> str:
    return (field if isinstance(field, str) else field.decode("utf-8", "ignore")).replace("\0", " ").rstrip()


class Cells(list[str]):
    """A row that keeps the record that it was read from out of sight."""

    __slots__ = ("original",)
    original: Original


def is_ije(line: str) -> bool:
    return len(line) > 200 and START.match(line) is not None and not line[:13].isspace()


def is_padded(line: str) -> bool:
    """Whether a line is a record of fixed widths, even a damaged one, rather than prose."""
    return " " * 100 in line and " " * 10 in line.strip()


def _originals(source: Source) -> Iterator[tuple[int, Original]]:
    try:
        encoding = codecs.lookup(source.encoding).name.removesuffix("-sig")
    except LookupError:
        raise InputError(f"Unknown encoding {source.encoding!r}.") from None
    if encoding in ("utf-16", "utf-32"):  # which would write a byte order mark before every record
        encoding += "-le" if source.start(2) == codecs.BOM_UTF16_LE else "-be"
    blank: list[str] = []
    last = None
    for number, line in enumerate(source.lines(encoding), 1):
        if not line.lstrip("\ufeff\0 \t" + _NOT_TEXT):
            blank.append(line)
            continue
        if last:
            yield last
        last = number, Original("".join(blank), line, encoding)
        blank.clear()
    if last:
        last[1].after += "".join(blank)
        yield last


def _status(record: Original) -> tuple[str, str, bool]:
    """A record's id, why it is no death whatever the other records say, and whether it is an update."""
    identifier, is_void, name, is_alias, replace = record.fields(_STATUS)
    if _DELIVERY.fullmatch(name):
        reason = void.FETAL_DEATH if len(record) > _BIRTH_LENGTH else void.BIRTH
    else:
        reason = void.ALIAS if is_alias == "1" else void.VOID if is_void == "1" else ""
    return identifier, reason, not reason and replace in ("1", "2")


def _official(record: Original) -> official.Official:
    return official.from_fields(*record.fields(_CODES))


def read_ije(source: Source) -> Table:
    # A record is superseded by one that comes later, so the file is read twice.
    voids: dict[str, int] = {}
    updates: dict[str, int] = {}
    has_codes = False
    for number, record in _originals(source):
        identifier, reason, is_update = _status(record)
        if (is_update or reason == void.VOID) and identifier[6:]:
            (updates if is_update else voids)[identifier] = number
        has_codes = has_codes or (not reason and any(_official(record)))
    columns = [*_COLUMNS, *(official.COLUMNS if has_codes else ())]

    def rows() -> Iterator[Row]:
        for number, record in _originals(source):
            identifier, reason, _ = _status(record)
            voided_at, updated_at = voids.get(identifier, 0), updates.get(identifier, 0)
            if not reason and number < voided_at:
                reason = void.VOIDED
            elif not reason and number != updated_at > voided_at:
                reason = void.REPLACED
            try:
                cells = Cells(_cells(record, identifier, reason, has_codes)[: len(columns)])
            except ValueError as error:
                raise row_error(source.name, number, f"not an IJE mortality record: {error}") from None
            cells.original = record
            yield number, cells

    reported = void.reported(source.name, columns, rows())
    return Table(source.name, columns, reported, results_at=columns.index("void_reason"))


@lru_cache(4096)
def _age(sex: str, unit: str, amount: str, manner: str) -> str:
    # Were the fields out of place, a name could be read as a cause.
    if not _IN_PLACE.fullmatch(f"{sex}/{unit}/{amount.strip()}/{manner}"):
        raise ValueError("its sex, age or manner is out of place")
    return with_unit(str(int(amount)), unit).removesuffix(" years") if amount and unit in "12456" else ""


def _cells(record: Original, identifier: str, reason: str, has_codes: bool) -> list[str]:
    if not START.match(record.field(1, 13).ljust(13)):
        raise ValueError("it does not start with a year, a state and a certificate number")
    year = identifier[:4].rstrip()
    if reason in (void.BIRTH, void.FETAL_DEATH):  # their fields lie elsewhere
        known = {"id": identifier, "year": year, **dict(zip(void.COLUMNS, void.marks(reason)))}
        return [known.get(column, "") for column in (*_COLUMNS, *official.COLUMNS)]
    causes, dates = record.fields(_CAUSES), record.fields(_DATES)
    sex, unit, amount, manner, pregnancy, tobacco, role = record.fields(_BOXES)
    length = len(record)
    if length > _RECORD_LENGTH and record.field(_RECORD_LENGTH + 1, length):
        raise ValueError(f"it is longer than {_RECORD_LENGTH:,} characters")
    age = _age(sex, unit, amount, manner)
    if length != _RECORD_LENGTH and any(text.startswith(" " * 4) or " " * 20 in text for text in causes):
        raise ValueError("its causes are out of place")
    codes = _official(record) if has_codes else official.NO_CODES
    if codes.entity_axis and not any(causes[:5]):  # a coded record without its text
        lines = codes.lines()
        causes[:5] = [*lines[:3], "\n".join(lines[3:5]).rstrip(), lines[5]]
    return [
        *(identifier, age, sex, manner, year, *causes, *record.fields(_INTERVALS), *void.marks(reason)),
        *(pregnancy, tobacco, role.lstrip(), date_of(*dates[:3]), date_of(*dates[3:])),
        *(codes.cells() if codes is not official.NO_CODES else ("", "", "")),
    ]
