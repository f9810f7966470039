"""The data that the page's script works on."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from ..certificate import slot_name
from ..codes.code_set import CodeSet
from ..codes.titles import title
from ..display import chapter_color
from ..formats.columns import INTERVALS
from ..formats.delimited import guarded
from .contents import Contents, Entry

_FORM_LINES = 4
_DETAILS = ("age", "sex", "manner", "year")


def payload(contents: Contents, code_set: CodeSet) -> dict[str, Any]:
    queue = contents.queue
    depth = max([_FORM_LINES, *(len(entry.certificate.part1) for entry in queue)])
    lines = [slot_name(slot) for slot in range(depth)]
    return {
        "fingerprint": contents.fingerprint,
        "lines": lines,
        "columns": ["id", *_DETAILS, *lines, "part2", "injury", *INTERVALS[:depth]],
        "queue": [_entry(entry) for entry in queue],
        "codes": _codes(queue, code_set),
        "picksUnderlying": contents.overview.with_cause > 0,
        # A custom set takes any well-formed code, so its first letter is all there is to go by.
        "takesAnyCode": code_set.name == "custom",
        "neverUnderlying": [c for c in ascii_uppercase if not code_set.may_be_underlying(f"{c}00")],
    }


def _entry(entry: Entry) -> dict[str, Any]:
    row, record_id, certificate, coding = entry
    values = {
        "id": record_id,
        **{name: getattr(certificate, name) for name in (*_DETAILS, "part2", "injury")},
        **{slot_name(slot): line for slot, line in enumerate(certificate.part1)},
        **dict(zip(INTERVALS, certificate.intervals)),
    }
    fields = {name: str(value) for name, value in values.items() if value not in (None, "")}
    return {
        "row": row,
        "fields": fields,
        "formulas": [name for name, text in fields.items() if guarded(text) != text],
        "codes": [(each.code, each.probability, each.source, *each.evidence[:3]) for each in coding.codes],
        "underlying": coding.underlying,
        "confidence": coding.confidence,
        "review": coding.review,
        "runnersUp": coding.runners_up,
        "uncoded": [passage[:3] for passage in coding.uncoded],
    }


def _codes(queue: Sequence[Entry], code_set: CodeSet) -> list[tuple[str, str, bool, str]]:
    """The codes to look up. Certificates of earlier years can have some that are no longer current."""
    codes = set(code_set.current if queue else ())
    for entry in queue:
        codes.update(assigned.code for assigned in entry.coding.codes)
        codes.update(code for code, _ in entry.coding.runners_up)
    return [
        (code, title(code), code_set.may_be_underlying(code), chapter_color(code)) for code in sorted(codes)
    ]
