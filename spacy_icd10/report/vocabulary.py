"""What the page's look-up knows: the coder's own terms and abbreviations, and how common each code is."""

from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..batch.coder import Coder

# Everyday words that the titles put otherwise.
_IN_TITLES = {
    "broken": "fracture",
    "cancer": "malignant neoplasm",
    "tumor": "neoplasm",
    "kidney": "renal",
    "liver": "hepatic",
    "overdose": "poisoning",
    "suicide": "intentional self",
    "homicide": "assault",
}


def vocabulary(coder: "Coder") -> dict[str, Any]:
    """`terms` holds, for each list of codes, its terms joined by bars."""

    @cache
    def current(codes: tuple[str, ...]) -> str:
        return " ".join(dict.fromkeys(filter(None, (coder.code_set.in_year(code, None) for code in codes))))

    terms: dict[str, set[str]] = defaultdict(set)
    for words, codes in coder.vocabulary():
        if usable := current(codes):
            terms[usable].add(words.replace("|", " "))
    return {
        "terms": {codes: "|".join(sorted(own)) for codes, own in terms.items()},
        "counts": dict(coder.code_counts()),
        "synonyms": _IN_TITLES | dict(coder.abbreviations()),
    }
