"""What a coded record says, in the terms that IJE, TRX and FHIR share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...codes.spelling import EXTERNAL_CAUSES, Ranges, dotted
from ..records import Record, Records
from ..results import Decision, PlainResult
from ..table import logger, row_error

Outcome = tuple[Record, PlainResult, Decision | None]

MAX_CODES = 20  # on each axis
# NCHS's reject codes, the field SYS_REJ.
NOT_REJECTED, NO_MATCH, SELECTION_REJECTED, RULE_REJECTED, REVIEWED = "01234"
# Where an IJE record has them.
IJE_REJECT, IJE_MANUAL = 703, 705

_LAST_LINE, _PART2 = 5, 6
_TERRORISM = Ranges("U01-U03")
_ID = re.compile(r"\d{4}[A-Z]{2}\d{6}", re.A)
_MOST_ROWS_NAMED = 10


class Entity(NamedTuple):
    """A code of the entity axis."""

    line: int  # 1-5 are Part I, and 6 is Part II
    position: int
    code: str
    is_external: bool


class CodedRecord(NamedTuple):
    record: Record
    reject: str
    automatic: str | None  # underlying cause
    manual: str | None
    entity_axis: Sequence[Entity]
    record_axis: Sequence[str]  # the underlying cause, then the others in the order of their codes


def coded_records(records: Records, outcomes: Iterable[Outcome]) -> Iterator[CodedRecord]:
    """Notes at the end which rows did not fit, or kept another coder's cause."""
    cut, overruled = [], []
    for record, (codes, underlying, _, review, _, line_codes, *_), decision in outcomes:
        entity_axis = _entity_axis(line_codes)
        record_axis = sorted(codes.split())
        if underlying:
            record_axis = [underlying, *[code for code in record_axis if code != underlying]]
        reject = _reject(review) if review else REVIEWED if decision else NOT_REJECTED
        if len(entity_axis) > MAX_CODES or len(record_axis) > MAX_CODES:
            cut.append(record.row)
            del entity_axis[MAX_CODES:], record_axis[MAX_CODES:]
            reject = RULE_REJECTED if reject == NOT_REJECTED else reject
        automatic, manual = (decision.automatic, underlying) if decision else (underlying, None)
        if record.original and (earlier := record.original.field(IJE_MANUAL, 5).strip()):
            kept = _as_code(earlier)
            if manual and manual != kept:
                overruled.append(record.row)
            manual = kept
            reject = REVIEWED if record.original.field(IJE_REJECT, 1) == REVIEWED else reject
        yield CodedRecord(record, reject, automatic, manual, entity_axis, record_axis)
    name = records.table.name
    _note(
        name, cut, f"more than {MAX_CODES} codes. The record holds the first {MAX_CODES}, and a reject code"
    )
    _note(name, overruled, "MAN_UC already holds another coder's cause, which is kept")


def deaths_only(records: Records, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    """TRX and the coded-content bundle cannot mark a record as void, so it would be counted as a death."""
    void = []
    for outcome in outcomes:
        if records.void_reason(outcome[0]):
            void.append(outcome[0].row)
        else:
            yield outcome
    _note(records.table.name, void, "void, replaced or no death, so no coded record is written")


def _note(name: str, rows: Sequence[int], what: str) -> None:
    if rows:
        named = ", ".join(map(str, rows[:_MOST_ROWS_NAMED]))
        more = f" and {len(rows) - _MOST_ROWS_NAMED:,} more" if rows[_MOST_ROWS_NAMED:] else ""
        logger.warning("%s, %s %s%s: %s.", name, "rows" if rows[1:] else "row", named, more, what)


def _as_code(written: str) -> str | None:
    try:
        return dotted(written)
    except ValueError:
        return None


def _reject(review: Sequence[str]) -> str:
    if any(reason.startswith(("no cause found", "words left uncoded")) for reason in review):
        return NO_MATCH
    return (
        SELECTION_REJECTED if all(reason.startswith("low confidence") for reason in review) else RULE_REJECTED
    )


def _entity_axis(line_codes: str) -> list[Entity]:
    part1, _, part2 = line_codes.partition("*")
    axis: list[Entity] = []
    # The layout has five lines in Part I, so the fifth takes any that are below it.
    for line, codes in enumerate(part1.split("/", _LAST_LINE - 1), 1):
        axis += _line(line, codes)
    axis += _line(_PART2, part2)
    return axis


@lru_cache(8192)
def _line(line: int, codes: str) -> tuple[Entity, ...]:
    return tuple(
        Entity(line, position, code, code in EXTERNAL_CAUSES or code in _TERRORISM)
        for position, code in enumerate(codes.replace("/", " ").split(), 1)
    )


def nchs_id(records: Records, record: Record) -> str:
    """The twelve characters by which NCHS knows a death: year, state and certificate number."""
    if _ID.fullmatch(record.id):
        return record.id
    if (parts := records.id_parts(record)) is None:
        cause = (
            "a coded record needs an id such as 2024MN000123, or else a certificate number with the year and "
            "the state of death. Name their columns with --column id=, year= and state="
        )
        raise row_error(records.table.name, record.row, cause)
    year, state, number = parts
    key = f"{year}{state.upper()}{number.lstrip('0').zfill(6)}"
    if (len(year), len(state)) != (4, 2) or not number or not _ID.fullmatch(key):
        cause = "the id does not fit a coded record, which has 4 digits for the year, 2 letters for the state"
        raise row_error(records.table.name, record.row, f"{cause} and 6 digits for the certificate number")
    return key
