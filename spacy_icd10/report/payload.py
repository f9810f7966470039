"""The data that the page's scripts work on."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import chain, count
from string import ascii_uppercase
from typing import Any

from ..certificate import slot_name
from ..codes.code_set import CodeSet
from ..codes.titles import title
from ..coding import Assigned, Coding
from ..display import chapter_color
from ..formats.columns import INTERVALS
from ..formats.writers.delimited import guarded
from .contents import Contents, Entry
from .fields import DETAILS, FACTS, fields_of, manner_of, reading

_FORM_LINES = 4
_DOUBTFUL = 0.7  # a code that is less likely than this to belong on the certificate is marked


def payload(contents: Contents, code_set: CodeSet) -> dict[str, Any]:
    depth = max([_FORM_LINES, *(len(entry.certificate.part1) for entry in contents.queue)])
    lines = [slot_name(slot) for slot in range(depth)]
    entries = _Entries(contents.store)
    queue = [entries.plain(entry) for entry in contents.queue]
    return {
        "store": contents.store,
        "storeOfVersion2": contents.store_0_2,
        "stores": list(entries.stores),
        "rows": contents.rows,
        "lines": lines,
        "details": [*DETAILS, *FACTS],
        "columns": ["id", *DETAILS, *lines, "part2", "injury", *INTERVALS[:depth]],
        "laterColumns": FACTS,
        "sentences": list(entries.sentences),
        "queue": queue,
        "codes": _codes(contents.queue, code_set),
        # A custom set takes any well-formed code, so its first letter is all there is to go by.
        "takesAnyCode": code_set.name == "custom",
        "neverUnderlying": [c for c in ascii_uppercase if not code_set.may_be_underlying(f"{c}00")],
    }


class _Entries:
    """Makes entries plain. What many of them repeat is numbered, which keeps a long queue small."""

    def __init__(self, own_store: str) -> None:
        self._own_store = own_store
        self._readings: dict[Hashable, int] = defaultdict(count().__next__)
        self.sentences: dict[str, int] = defaultdict(count().__next__)
        self.stores: dict[str, int] = defaultdict(count().__next__)

    def plain(self, entry: Entry) -> dict[str, Any]:
        fields, coding, earlier = fields_of(entry.id, entry.certificate), entry.coding, entry.earlier
        stores = earlier.stores if earlier else ()
        if_any = {
            "formulas": [name for name, text in fields.items() if guarded(text) != text],
            "manner": manner_of(fields),
            "runnersUp": _runners_up(coding),
            "uncoded": [passage[:3] for passage in coding.uncoded],
            "lineCodes": coding.line_codes,
            "rule": coding.rule,
            "trace": [self.sentences[step] for step in coding.trace],
            "queries": [self.sentences[query.question] for query in coding.queries],
            "stores": [self.stores[store] for store in stores if store != self._own_store],
            "wasForReview": earlier and earlier.was_for_review and not coding.review,
            "isSpare": entry.is_spare,
        }
        return {
            "row": entry.row,
            "fields": fields,
            "codes": [_code(assigned) for assigned in coding.codes],
            "underlying": coding.underlying,
            "confidence": coding.confidence,
            "review": [self.sentences[reason] for reason in coding.review],
            "reading": self._readings[reading(fields, coding)],
            **{name: value for name, value in if_any.items() if value},
        }


def _code(assigned: Assigned) -> tuple[Any, ...]:
    """The code, a word about it or "", and each passage of its evidence."""
    note = "doubtful" if assigned.probability < _DOUBTFUL else ""
    passages = (passage[:3] for passage in (assigned.evidence, *assigned.more_evidence))
    return assigned.code, "override" if assigned.source == "override" else note, *passages


def _runners_up(coding: Coding) -> list[tuple[str, float | None]]:
    """A figure above the chosen cause's is on another scale, and is left out."""
    most = coding.confidence or 0.0
    return [(code, chance if chance <= most else None) for code, chance in coding.runners_up]


def _codes(queue: Sequence[Entry], code_set: CodeSet) -> list[tuple[str, str, bool, str]]:
    """The codes to look up. Certificates of earlier years can have some that are no longer current."""
    codes = set(code_set.current if queue else ())
    for entry in queue:
        codes.update(assigned.code for assigned in entry.coding.codes)
        codes.update(code for code, _ in entry.coding.runners_up)
        codes.update(chain(*entry.coding.line_codes.values()))
    return [
        (code, title(code), code_set.may_be_underlying(code), chapter_color(code)) for code in sorted(codes)
    ]
