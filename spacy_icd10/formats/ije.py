"""NCHS's IJE mortality file. Only the fields named here are read, so names and numbers stay behind."""

import codecs
import re
from collections.abc import Iterator, Mapping

from ..errors import InputError
from . import official, void
from .ages import with_unit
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


class Original:
    """A line of an IJE file as it was, with whatever blank lines stand around it."""

    __slots__ = ("_before", "_encoding", "_fields", "after")

    def __init__(self, before: str, line: str, encoding: str) -> None:
        unmarked = line.lstrip("\ufeff")
        record = unmarked.rstrip(_NOT_TEXT)
        self._before, self.after = before + line[: len(line) - len(unmarked)], unmarked[len(record) :]
        self._encoding = encoding
        self._fields: str | bytes = record
        # Some programs pad to a number of bytes, so that each accent in a name moves the later fields.
        if not record.isascii() and len(encoded := record.encode("utf-8", "replace")) == _RECORD_LENGTH:
            self._fields = encoded

    def __len__(self) -> int:
        return len(self._fields)

    def field(self, start: int, length: int) -> str:
        """The text at a position, counted from 1, without the spaces after it."""
        text = self._fields[start - 1 : start - 1 + length]
        return (text if isinstance(text, str) else text.decode("utf-8", "ignore")).replace("\0", " ").rstrip()

    def filled(self, texts: Mapping[int, str]) -> bytes:
        """The line's bytes, with each ASCII text written over those at its position."""
        fields = self._fields
        record = fields if isinstance(fields, str) else fields.decode("latin-1")
        for start, text in texts.items():
            record = record[: start - 1].ljust(start - 1) + text + record[start - 1 + len(text) :]
        if isinstance(fields, bytes):
            record = record.encode("latin-1").decode("utf-8", "replace")
        return (self._before + record + self.after).encode(self._encoding)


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


def _own_reason(record: Original) -> str:
    """Why a record is no death to count, whatever the other records say."""
    if _DELIVERY.fullmatch(record.field(26, 9)):
        return void.FETAL_DEATH if len(record) > _BIRTH_LENGTH else void.BIRTH
    return void.ALIAS if record.field(138, 1) == "1" else void.VOID if record.field(13, 1) == "1" else ""


def _official(record: Original) -> official.Official:
    field = record.field
    return official.from_fields(field(705, 5), field(710, 5), field(715, 160), field(876, 100))


def read_ije(source: Source) -> Table:
    # A record is superseded by one that comes later, so the file is read twice.
    voids: dict[str, int] = {}
    updates: dict[str, int] = {}
    has_codes = False
    for number, record in _originals(source):
        reason = _own_reason(record)
        if reason == void.VOID and record.field(7, 6):
            voids[record.field(1, 12)] = number
        elif not reason and record.field(2541, 1) in ("1", "2") and record.field(7, 6):
            updates[record.field(1, 12)] = number
        has_codes = has_codes or (not reason and any(_official(record)))
    columns = [*_COLUMNS, *(official.COLUMNS if has_codes else ())]

    def rows() -> Iterator[Row]:
        for number, record in _originals(source):
            identifier, reason = record.field(1, 12), _own_reason(record)
            voided_at, updated_at = voids.get(identifier, 0), updates.get(identifier, 0)
            if not reason and number < voided_at:
                reason = void.VOIDED
            elif not reason and number != updated_at > voided_at:
                reason = void.REPLACED
            try:
                cells = Cells(_cells(record, reason)[: len(columns)])
            except ValueError as error:
                raise row_error(source.name, number, f"not an IJE mortality record: {error}") from None
            cells.original = record
            yield number, cells

    return Table(source.name, columns, void.reported(source.name, columns, rows()))


def date_of(year: str, month: str, day: str) -> str:
    """As much of a date as is known, as ISO writes it."""
    known = []
    for part, width in ((year.strip(), 4), (month.strip(), 2), (day.strip(), 2)):
        if not re.fullmatch("[0-9]{1,4}", part) or int(part) in (0, 10**width - 1):
            break
        known.append(part.zfill(width))
    return "-".join(known)


def _cells(record: Original, reason: str) -> list[str]:
    field = record.field
    if not START.match(field(1, 13).ljust(13)):
        raise ValueError("it does not start with a year, a state and a certificate number")
    if reason in (void.BIRTH, void.FETAL_DEATH):  # their fields lie elsewhere
        cells = dict.fromkeys([*_COLUMNS, *official.COLUMNS], "") | dict(
            zip(void.COLUMNS, void.marks(reason))
        )
        return list((cells | {"id": field(1, 12), "year": field(1, 4)}).values())
    causes = [*[field(start, 120) for start in _PART1], field(3102, 240), field(2159, 250)]
    sex, unit, amount, manner = field(189, 1), field(200, 1), field(201, 3).strip(), field(701, 1)
    # Were the fields out of place, a name could be read as a cause.
    if field(_RECORD_LENGTH + 1, len(record)):
        raise ValueError(f"it is longer than {_RECORD_LENGTH:,} characters")
    if not re.fullmatch(r"[MFUX]?/([0-9]/[0-9]*|/)/[A-Z]?", f"{sex}/{unit}/{amount}/{manner}"):
        raise ValueError("its sex, age or manner is out of place")
    if len(record) != _RECORD_LENGTH and any(text.startswith(" " * 4) or " " * 20 in text for text in causes):
        raise ValueError("its causes are out of place")
    codes = _official(record)
    if codes.entity_axis and not any(causes[:5]):  # a coded record without its text
        lines = codes.lines()
        causes[:5] = [*lines[:3], "\n".join(lines[3:5]).rstrip(), lines[5]]
    age = with_unit(str(int(amount)), unit).removesuffix(" years") if amount and unit in "12456" else ""
    return [
        *(field(1, 12), age, sex, manner, field(1, 4), *causes),
        *[field(start + 120, 20) for start in _PART1],
        *void.marks(reason),
        *(field(979, 1), field(978, 1), field(2409, 30).strip()),
        date_of(field(985, 4), field(981, 2), field(983, 2)),
        date_of(field(1, 4), field(237, 2), field(239, 2)),
        *(codes.cells() if codes is not official.NO_CODES else ("", "", "")),
    ]
