"""VRDR FHIR death records. Only the fields named here are read, so names and numbers stay behind."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from .columns import INTERVALS, LINES, plain_name
from .json_files import JSON_SUFFIXES, read_objects
from .source import Source, open_source
from .table import Row, Table, logger, row_error

Resource = dict[str, Any]

_PART1_LINES = 5
_COLUMNS = ["id", "age", "sex", "manner", "year", *LINES[:5], "part2", "injury", *INTERVALS[:5]]
_UNITS = {"a": "years", "mo": "months", "wk": "weeks", "d": "days", "h": "hours", "min": "minutes"}
_MANNERS = {
    "38605008": "natural",
    "7878000": "accident",
    "44301001": "suicide",
    "27935005": "homicide",
    "185973002": "pending",
    "65037004": "undetermined",
}


def is_fhir(source: Source) -> bool:
    return any("resourceType" in item for _, item in islice(read_objects(source), 1))


def read_fhir(source: Source) -> Table:
    return Table(source.name, _COLUMNS, _numbered(source.name, _records(source)))


def read_fhir_folder(folder: Path, encoding: str | None) -> Table:
    """Every JSON file in the folder and below it, in order of name."""

    def records() -> Iterator[list[str]]:
        for path in sorted(folder.rglob("*")):
            if path.name.startswith(".") or not path.is_file():
                continue
            if path.suffix.lower() == ".xml":
                raise InputError(f"{path}: FHIR is read as JSON, not XML.")
            if path.suffix.lower() in JSON_SUFFIXES:
                with open_source(path, encoding) as source:
                    yield from _records(source)

    return Table(str(folder), _COLUMNS, _numbered(str(folder), records()))


def _numbered(name: str, records: Iterator[list[str]]) -> Iterator[Row]:
    number = 0
    for number, cells in enumerate(records, 1):
        yield number, cells
    if not number:
        raise InputError(f"{name}: no FHIR death record (a Bundle of type document, in JSON) was found.")


def _records(source: Source) -> Iterator[list[str]]:
    for number, resource in read_objects(source):
        try:
            records = [_cells(document) for document in _documents(resource)]
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
            raise row_error(
                source.name, number, "a field is not laid out as in a VRDR death record"
            ) from None
        if not records:
            logger.warning("%s, row %d: left out, as it holds no death record.", source.name, number)
        yield from records


def _resources(bundle: Resource) -> list[Resource]:
    return [entry["resource"] for entry in bundle.get("entry", ()) if "resource" in entry]


def _documents(resource: Resource) -> Iterator[Resource]:
    if resource.get("resourceType") == "Bundle":
        if resource.get("type") == "document":
            yield resource
        else:
            for inner in _resources(resource):
                yield from _documents(inner)


def _codes(concept: Resource) -> list[str]:
    return [coding.get("code") for coding in concept.get("coding", ())]


def _with_code(items: list[Resource], code: str) -> list[Resource]:
    return [item for item in items if isinstance(item.get("code"), dict) and code in _codes(item["code"])]


def _extensions(item: Resource, name: str) -> list[Resource]:
    """Each release of the guide spells the URLs in its own way."""
    return [each for each in item.get("extension", ()) if name in plain_name(each.get("url", "")[-50:])]


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        raise TypeError
    return "" if value is None else str(value)


def _value(items: list[Resource]) -> str:
    """What these observations, components or extensions say, in words."""
    values = []
    for item in items:
        if quantity := item.get("valueQuantity"):
            if (amount := quantity.get("value")) is not None:
                unit = quantity.get("code") or quantity.get("unit") or ""
                values.append(f"{_text(amount)} {_text(_UNITS.get(unit, unit))}".strip())
        else:
            values.append(_text(item.get("valueString") or item.get("valueCodeableConcept", {}).get("text")))
    return "; ".join(filter(None, values))


def _coded_value(items: list[Resource]) -> str:
    concepts = [item.get("valueCodeableConcept", {}) for item in items]
    return _text(next((code for concept in concepts for code in _codes(concept)), None)) or _value(items)


def _year(observation: Resource) -> str:
    if "valueDateTime" in observation:
        return _text(observation["valueDateTime"])[:4]
    holders = (observation, observation.get("_valueDateTime", {}))
    partials = [each for holder in holders for each in _extensions(holder, "partialdatetime")]
    years = [each for partial in partials for each in _extensions(partial, "year")]
    return _text(years[0].get("valueUnsignedInt", years[0].get("valueInteger"))) if years else ""


def _cells(document: Resource) -> list[str]:
    resources = _resources(document)
    patient = next((each for each in resources if each.get("resourceType") == "Patient"), {})
    lines: list[list[Resource]] = [[] for _ in range(_PART1_LINES)]
    intervals: list[list[Resource]] = [[] for _ in range(_PART1_LINES)]
    for position, line in enumerate(_with_code(resources, "69453-9"), 1):
        parts = line.get("component", [])
        number = next((int(part["valueInteger"]) for part in _with_code(parts, "lineNumber")), position)
        slot = min(max(number, 1), _PART1_LINES) - 1
        lines[slot].append(line)
        intervals[slot] += _with_code(parts, "69440-6")
    manner = _coded_value(_with_code(resources, "69449-7"))
    return [
        _text(document.get("identifier", {}).get("value")),
        _value(_with_code(resources, "39016-1")).removesuffix(" years"),
        _coded_value(_extensions(patient, "sexatdeath")) or _text(patient.get("gender")),
        _MANNERS.get(manner, manner),
        next(map(_year, _with_code(resources, "81956-5")), ""),
        *map(_value, lines),
        _value(_with_code(resources, "69441-4")),
        _value(_with_code(resources, "11374-6")),
        *map(_value, intervals),
    ]
