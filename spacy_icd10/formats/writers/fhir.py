"""VRDR's bundle of coded causes of death, one a line.

A bundle is some kilobytes that are much the same each time, so it is joined from entries encoded once.
"""

import json
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from typing import Any, BinaryIO

from ..records import Records
from .coded import Entity, Outcome, coded_records, deaths_only, nchs_id

_VRDR = "http://hl7.org/fhir/us/vrdr"
_COMMON = "http://hl7.org/fhir/us/vr-common-library"
_AUTOMATED, _MANUAL, _ENTITY_AXIS, _RECORD_AXIS = "80358-5", "80359-3", "80356-9", "80357-7"
_PROFILES = {
    _AUTOMATED: "automated-underlying-cause-of-death",
    _MANUAL: "manual-underlying-cause-of-death",
    _ENTITY_AXIS: "entity-axis-cause-of-death",
    _RECORD_AXIS: "record-axis-cause-of-death",
}


def _encoded(value: dict[str, Any]) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _meta(profile: str) -> dict[str, Any]:
    return {"profile": [f"{_VRDR}/StructureDefinition/vrdr-{profile}"]}


def _concept(system: str, code: str) -> dict[str, Any]:
    return {"coding": [{"system": system, "code": code}]}


_BUNDLE = _encoded(
    {
        "resourceType": "Bundle",
        "id": "%s",
        "meta": _meta("cause-of-death-coded-content-bundle"),
        "identifier": {
            "extension": [{"url": f"{_COMMON}/StructureDefinition/CertificateNumber", "valueString": "%s"}],
            "system": "http://nchs.cdc.gov/vrdr_id",
            "value": "%s",
        },
        "type": "collection",
        "entry": [],
    }
).replace(b"[]", b"[%s%s]")


def write_fhir(file: BinaryIO, records: Records, outcomes: Iterable[Outcome]) -> None:
    for coded in coded_records(records, deaths_only(records, outcomes)):
        key = nchs_id(records, coded.record).encode()
        entries = [_underlying(_AUTOMATED, coded.automatic)] if coded.automatic else []
        if coded.manual:
            entries.append(_underlying(_MANUAL, coded.manual))
        entries += map(_record_axis, range(1, len(coded.record_axis) + 1), coded.record_axis)
        entries += map(_entity_axis, coded.entity_axis)
        entries.append(_status(coded.reject))
        opening = b'{"fullUrl":"urn:uuid:' + _uuid_start(key)
        file.write(_BUNDLE % (key, key[6:], key, opening, (b"," + opening).join(entries)) + b"\n")


def _uuid_start(key: bytes) -> bytes:
    """All but the last four digits of the UUIDs of a death's entries, which are the same in every run."""
    digits = blake2b(key, digest_size=13).hexdigest()
    return f"{digits[:8]}-{digits[8:12]}-8{digits[12:15]}-a{digits[15:18]}-{digits[18:]}".encode()


def _entry(number: int, resource: dict[str, Any]) -> bytes:
    """An entry from where `_uuid_start` ends. Each entry of a bundle has its own number."""
    return b'%04d","resource":%s}' % (number, _encoded(resource))


def _observation(kind: str, code: str, **components: int | bool) -> dict[str, Any]:
    observation: dict[str, Any] = {
        "resourceType": "Observation",
        "meta": _meta(_PROFILES[kind]),
        "status": "final",
        "code": _concept("http://loinc.org", kind),
        "subject": {"display": "Decedent"},
        "valueCodeableConcept": _concept("http://hl7.org/fhir/sid/icd-10", code),
    }
    if components:
        observation["component"] = [
            {
                "code": _concept(f"{_COMMON}/CodeSystem/codesystem-vr-component", name),
                "valueBoolean" if isinstance(value, bool) else "valueInteger": value,
            }
            for name, value in components.items()
        ]
    return observation


@lru_cache(4096)
def _underlying(kind: str, code: str) -> bytes:
    return _entry(1 if kind == _AUTOMATED else 2, _observation(kind, code))


@lru_cache(16384)
def _record_axis(position: int, code: str) -> bytes:
    return _entry(100 + position, _observation(_RECORD_AXIS, code, position=position))


@lru_cache(16384)
def _entity_axis(entity: Entity) -> bytes:
    line, position, code, is_external = entity
    observation = _observation(
        _ENTITY_AXIS, code, lineNumber=line, position=position, eCodeIndicator=is_external
    )
    return _entry(1000 * line + position, observation)


@lru_cache
def _status(reject: str) -> bytes:
    value = _concept(f"{_VRDR}/CodeSystem/vrdr-system-reject-cs", reject)
    parameters = [{"name": "acmeSystemReject", "valueCodeableConcept": value}]
    return _entry(
        3, {"resourceType": "Parameters", "meta": _meta("coding-status-values"), "parameter": parameters}
    )
