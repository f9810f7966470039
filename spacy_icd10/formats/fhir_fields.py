"""The fields of a VRDR bundle. Only those named here are read, so names and numbers stay behind."""

from collections.abc import Sequence
from typing import Any

from ..values import read_manner
from . import official
from .ages import date_of
from .names import INTERVALS, LINES, plain_name
from .table import cell_text

Resource = dict[str, Any]

_PART1_LINES = 5
_UNITS = {"a": "years", "mo": "months", "wk": "weeks", "d": "days", "h": "hours", "min": "minutes"}
_UNKNOWN = ("UNK", "ASKU", "NASK", "NAV", "NI", "NA")
# The words that a table would have for SNOMED's codes.
_WORDS = {
    "373066001": "yes",
    "373067005": "no",
    "2931005": "probably",
    "236320001": "driver",
    "257500003": "passenger",
    "257518000": "pedestrian",
}


def resources(bundle: Resource) -> list[Resource]:
    return [entry["resource"] for entry in bundle.get("entry", ()) if "resource" in entry]


def codes_of(concept: Resource) -> list[str]:
    return [coding.get("code") for coding in concept.get("coding", ())]


def extensions(item: Resource, name: str) -> list[Resource]:
    """Each release of the guide spells the URLs in its own way."""
    return [each for each in item.get("extension", ()) if name in plain_name(each.get("url", "")[-50:])]


def as_text(value: Any) -> str:
    if isinstance(value, dict | list):
        raise TypeError
    return cell_text(value)


def _by_code(items: Sequence[Resource]) -> dict[str, list[Resource]]:
    """Observations or their components, without those that were withdrawn."""
    found: dict[str, list[Resource]] = {}
    for item in items:
        if isinstance(item.get("code"), dict) and item.get("status") not in ("entered-in-error", "cancelled"):
            for code in set(codes_of(item["code"])):
                found.setdefault(code, []).append(item)
    return found


def _value(items: Sequence[Resource]) -> str:
    """What these observations, components or extensions say, in words."""
    values = []
    for item in items:
        if quantity := item.get("valueQuantity"):
            unit = as_text(quantity.get("code") or quantity.get("unit"))
            if (amount := quantity.get("value")) not in (None, 999) and unit.upper() not in _UNKNOWN:
                values.append(f"{as_text(amount)} {_UNITS.get(unit, unit)}".strip())
        else:
            values.append(
                as_text(item.get("valueString") or item.get("valueCodeableConcept", {}).get("text"))
            )
    return "; ".join(filter(None, values))


def coded_value(items: Sequence[Resource]) -> str:
    concepts = [item.get("valueCodeableConcept", {}) for item in items]
    code = as_text(next((code for concept in concepts for code in codes_of(concept)), None))
    if code in _UNKNOWN:
        return ""
    return _value(items) if code in ("", "OTH") else _WORDS.get(code, code)


def _date(observation: Resource, field: str) -> str:
    if field in observation:
        return as_text(observation[field])[:10]
    holders = (observation, observation.get(f"_{field}", {}))
    partials = [each for holder in holders for each in extensions(holder, "partialdate")]

    def part(name: str) -> str:
        found = (each for partial in partials for each in extensions(partial, name))
        return as_text(next((each.get("valueUnsignedInt", each.get("valueInteger")) for each in found), None))

    return date_of(part("year"), part("month"), part("day"))


def _number(observation: Resource, name: str, default: int) -> int:
    parts = _by_code(observation.get("component", ())).get(name, ())
    return next((int(part["valueInteger"]) for part in parts), default)


def _official(observations: dict[str, list[Resource]]) -> official.Official:
    def in_order(loinc: str) -> list[tuple[int, str]]:
        placed = sorted(
            (_number(each, "lineNumber", 1), _number(each, "position", 1), place, official.spelled(code))
            for place, each in enumerate(observations.get(loinc, ()))
            for code in map(as_text, codes_of(each.get("valueCodeableConcept", {}))[:1])
        )
        return [(line, code) for line, _, _, code in placed if code and code not in _UNKNOWN]

    underlying = [code for loinc in ("80359-3", "80358-5") for _, code in in_order(loinc)]
    return official.Official(
        "".join(underlying[:1]), [code for _, code in in_order("80357-7")], in_order("80356-9")
    )


def read_fields(bundle: Resource) -> dict[str, str]:
    """The cells of a death record or of a bundle of coded content, by their columns' names."""
    inner = resources(bundle)
    patient = next((each for each in inner if each.get("resourceType") == "Patient"), {})
    observations = _by_code(inner)
    lines: list[list[Resource]] = [[] for _ in range(_PART1_LINES)]
    intervals: list[list[Resource]] = [[] for _ in range(_PART1_LINES)]
    for position, line in enumerate(observations.get("69453-9", ()), 1):
        slot = min(max(_number(line, "lineNumber", position), 1), _PART1_LINES) - 1
        lines[slot].append(line)
        intervals[slot] += _by_code(line.get("component", ())).get("69440-6", ())

    def of(loinc: str) -> list[Resource]:
        return observations.get(loinc, [])

    causes = [*map(_value, lines), _value(of("69441-4"))]
    codes = _official(observations)
    manner = coded_value(of("69449-7"))
    died = next((_date(each, "valueDateTime") for each in of("81956-5")), "")
    roles = [
        part for each in of("11374-6") for part in _by_code(each.get("component", ())).get("69451-3", ())
    ]
    return {
        "id": as_text(bundle.get("identifier", {}).get("value")),
        "age": _value((of("39016-1") or of("30525-0"))[:1]).removesuffix(" years"),
        "sex": coded_value(extensions(patient, "sexatdeath")) or as_text(patient.get("gender")),
        "manner": _manner(manner),
        "year": died[:4],
        **dict(zip((*LINES[:_PART1_LINES], "part2"), causes if any(causes) else codes.lines())),
        "injury": _value(of("11374-6")),
        **dict(zip(INTERVALS, map(_value, intervals))),
        "pregnancy": coded_value(of("69442-2")),
        "tobacco": coded_value(of("69443-0")),
        "transport_role": coded_value(roles or of("69451-3")),
        "injury_date": next((_date(each, "effectiveDateTime") for each in of("11374-6")), ""),
        "date_of_death": died,
        **dict(zip(official.COLUMNS, codes.cells())),
    }


def _manner(code: str) -> str:
    try:
        return read_manner(code) or ""
    except ValueError:
        return code  # the certificate goes to review
