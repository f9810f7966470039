"""What the page's look-up knows: the coder's own terms and abbreviations, and how common each code is."""

from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING, Any

from ..codes import external
from ..codes.code_set import CodeSet

if TYPE_CHECKING:
    from ..batch.coder import Coder

NO_VOCABULARY: dict[str, Any] = {"terms": {}, "counts": {}, "synonyms": {}, "events": {}}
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
        "events": _events(coder.code_set),
    }


def _events(code_set: CodeSet) -> dict[str, str]:
    """For an event's codes under each of the intents, the substances and external causes that lead to it."""
    rows = defaultdict(list)
    for code in sorted(code_set.current):
        for event in external.poisonings([code]) if code in external.SUBSTANCES else [code]:
            twins = [external.with_intent(event, intent) for intent in external.INTENTS]
            if len(set(twins)) > 1 and external.intent_of(event) in external.INTENTS:
                rows[" ".join(code_set.convert(twin, None) or twin for twin in twins)].append(code)
    return {row: " ".join(codes) for row, codes in rows.items()}
