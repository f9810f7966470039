"""NCHS's records of fixed width: IJE with its coded fields filled, and TRX."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any, BinaryIO

from ... import values
from ...codes.spelling import undotted
from ...errors import InputError
from .. import void
from ..records import Records
from .coded import (
    IJE_MANUAL,
    IJE_REJECT,
    CodedRecord,
    Entity,
    Outcome,
    coded_records,
    deaths_only,
    nchs_id,
)

_IJE_AUTOMATIC, _IJE_RECORD_AXIS = 710, 876
# A void, an alias or a birth is no certificate, whatever its fields hold. A superseded record still is.
_FILLED = ("", void.REPLACED, void.VOIDED)
_TRX_LENGTH = 500
_LAST_POSITION = 9  # the field has one digit

_MANNERS = {
    "natural": "N",
    "accident": "A",
    "suicide": "S",
    "homicide": "H",
    "pending": "P",
    "undetermined": "C",
}
_TOBACCO = {True: "Y", False: "N"}
_PREGNANCIES = {"no": "1", "pregnant": "2", "within 42 days": "3", "43 days to 1 year": "4"}


def write_ije(file: BinaryIO, records: Records, outcomes: Iterable[Outcome]) -> None:
    """The input again, with SYS_REJ, ACME_UC, EAC and RAC filled, and MAN_UC where it was empty."""
    if records.table.format != "ije":
        cause = "--to ije fills in the records of an IJE file, and this is none. Use --to trx or --to fhir"
        raise InputError(f"{records.table.name}: {cause}.")
    for coded in coded_records(records, outcomes):
        original = coded.record.original
        assert original is not None
        fields = {}
        if records.void_reason(coded.record) in _FILLED:
            fields = {
                IJE_REJECT: coded.reject,
                _IJE_AUTOMATIC: _cause(coded.automatic) + _entity_axis(coded),
                _IJE_RECORD_AXIS: _record_axis(coded),
            }
            if coded.manual and not original.field(IJE_MANUAL, 5):
                fields[IJE_MANUAL] = _cause(coded.manual)
        file.write(original.filled(fields))


def write_trx(file: BinaryIO, records: Records, outcomes: Iterable[Outcome]) -> None:
    for coded in coded_records(records, deaths_only(records, outcomes)):
        if original := coded.record.original:
            received, flags = original.field(673, 8).ljust(8), original.field(701, 4).ljust(4)
            received = received[4:] + received[:4]  # TRX has the year last
            details = original.field(976, 18)  # from the autopsy to the injury at work
            auxiliary = original.field(14, 12)
        else:
            certificate = coded.record.certificate
            received = auxiliary = ""
            flags = _letter(_MANNERS, values.read_manner, certificate.manner).ljust(4)
            tobacco = _letter(_TOBACCO, values.read_tobacco, certificate.tobacco)
            details = f"  {tobacco}{_letter(_PREGNANCIES, values.read_pregnancy, certificate.pregnancy)}"
        line = (
            f"{nchs_id(records, coded.record):21}{received:20}{flags[:2]}{coded.reject}{flags[3]}"
            f"{_cause(coded.manual)}{_cause(coded.automatic)}{_entity_axis(coded)} {_record_axis(coded)}"
            f"{details:49}{auxiliary}"
        )
        file.write(line.ljust(_TRX_LENGTH).encode("ascii", "replace") + b"\n")


def _letter(letters: dict[Any, str], read: Callable[[str], Any], value: object) -> str:
    if value is not None:
        with suppress(ValueError):  # which has sent the certificate to review
            return letters.get(read(str(value)), " ")
    return " "


def _cause(code: str | None) -> str:
    return undotted(code or "")[:5].ljust(5)


def _entity_axis(coded: CodedRecord) -> str:
    return "".join(map(_entity_slot, coded.entity_axis)).ljust(160)


@lru_cache(8192)
def _entity_slot(entity: Entity) -> str:
    mark = "&" if entity.is_external else " "
    return f"{entity.line}{min(entity.position, _LAST_POSITION)}{_cause(entity.code)}{mark}"


def _record_axis(coded: CodedRecord) -> str:
    return "".join([undotted(code)[:4].ljust(5) for code in coded.record_axis]).ljust(100)
