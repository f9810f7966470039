"""A certificate as the named cells that the page shows and its download carries."""

from collections.abc import Hashable

from ..certificate import Certificate, slot_name
from ..codes.external import INTENTS
from ..coding import Coding
from ..formats.columns import INTERVALS
from ..values import read_age, read_manner

DETAILS = ("age", "sex", "manner", "year")
FACTS = ("pregnancy", "tobacco", "transport_role", "injury_date")


def fields_of(record_id: str, certificate: Certificate) -> dict[str, str]:
    """The cells that are not empty."""
    values = {
        "id": record_id,
        **{name: getattr(certificate, name) for name in (*DETAILS, *FACTS, "part2", "injury")},
        **{slot_name(slot): line for slot, line in enumerate(certificate.part1)},
        **dict(zip(INTERVALS, certificate.intervals)),
    }
    return {name: str(value) for name, value in values.items() if value not in (None, "")}


def reading(fields: dict[str, str], coding: Coding) -> Hashable:
    """Equal for certificates that one decision can settle.

    They may differ in id, sex, year and age, unless that changed their codes or the reasons for review.
    """
    words = tuple(
        (name, " ".join(text.casefold().split()).rstrip(" .,;"))
        for name, text in fields.items()
        if name not in ("id", "age", "sex", "year", "injury_date")
    )
    reasons = frozenset(reason.partition(":")[0] for reason in coding.review) - {"low confidence"}
    codes = frozenset(assigned.code for assigned in coding.codes)
    return words, _is_infant(fields.get("age")), reasons, codes, coding.underlying


def manner_of(fields: dict[str, str]) -> str | None:
    """The manner of death if it has an intent, which the look-up follows."""
    try:
        manner = read_manner(fields.get("manner", ""))
    except ValueError:
        return None
    return manner if manner in INTENTS else None


def _is_infant(written: str | None) -> bool:
    try:
        age = read_age(written or "")
    except ValueError:
        return False
    return age is not None and age < 1
