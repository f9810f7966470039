"""The page that a report replaces. The browser may hold decisions that only that page could reach."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from ..formats import FilePath

_DATA = re.compile(rb'<script type="application/json" id="data">([^<]*)</script>')
# A page copies what it inherits when it is first opened, so only unopened pages make a chain.
_MOST_STORES = 5


class EarlierCertificate(NamedTuple):
    identity: dict[str, str]
    stores: list[str]  # where the browser may keep a decision on it, the newest first
    was_for_review: bool


def identity(fields: dict[str, str]) -> dict[str, str]:
    """What must be unchanged for a decision to hold."""
    return {
        name: " ".join(text.split())
        for name, text in fields.items()
        if name in ("id", "age", "sex", "manner", "part2", "injury") or name.startswith("line_")
    }


def store_of_0_2(fingerprint: str) -> str:
    """The start of the keys under which a page of version 0.2 kept decisions."""
    return f"spacy-icd10:{fingerprint}:"


def read_earlier_page(path: FilePath) -> dict[int, EarlierCertificate]:
    """The certificates of the report at `path`, by row. Empty if there is no report."""
    try:
        found = _DATA.search(Path(path).read_bytes()) if Path(path).is_file() else None
        if found is None:
            return {}
        page = json.loads(found[1])
        store = page.get("store") or store_of_0_2(page["fingerprint"])
        return {
            entry["row"]: EarlierCertificate(
                identity(entry["fields"]),
                [store, *(page["stores"][index] for index in entry.get("stores", ()))][:_MOST_STORES],
                bool(entry["review"] or entry.get("wasForReview")),
            )
            for entry in page["queue"]
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}  # some other file, which is replaced like any other
