"""What to ask the certifier. A query does not send a certificate to review."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from ..certificate import PART2
from ..codes.groups import unsuitable_kind
from ..codes.spelling import Ranges
from ..coding import Query
from .mentions import Mention
from .rules import Selection, can_cause, is_ill_defined

QUESTIONS = {
    "ill_defined_cause": "The certificate gives only a mode of dying or an ill-defined condition. "
    "Which disease or injury led to it?",
    "intermediate_cause": "The sequence ends in a condition that usually has a cause of its own. "
    "Which disease or injury led to it?",
    "reversed_sequence": "Part I seems to be in reverse order. "
    "Should the condition that started the sequence be on the lowest line used?",
    "impossible_sequence": "A condition in Part I is not known to result from the one below it. "
    "Which conditions led to death, and in what order?",
    "cancer_without_site": "The cancer has no primary site. "
    "Where did it begin, or is the primary site unknown?",
    "injury_without_cause": "The injury has no cause. How did it happen?",
    "overdose_without_drug": "The poisoning names no substance. Which drugs or substances were involved?",
    "ambiguous_abbreviation": "The abbreviation {} has more than one meaning. What does it stand for?",
}
_QUERIES = {key: Query(key, question) for key, question in QUESTIONS.items()}

_NO_SITE = Ranges("C26.9, C39.9, C76-C79, C80, C80.9")
_PRIMARY_UNKNOWN = "C80.0"  # the certifier has said so already
_NO_EVENT = Ranges("X59, X84, Y09, Y34")
_UNNAMED_DRUGS = Ranges("T50.9, T65.9")
_SUBSTANCES = Ranges("T36-T65")
_NO_SUBSTANCE = Ranges("X44, X49, X64, X69, X85, X90, Y14, Y19")
_DIAGNOSES = Ranges("R95")  # among the symptoms, and yet a finding after inquiry


@lru_cache(16384)
def _about(underlying: str) -> str | None:
    if underlying in _NO_SITE:
        return None if underlying == _PRIMARY_UNKNOWN else "cancer_without_site"
    if underlying in _NO_EVENT:
        return "injury_without_cause"
    if underlying in _NO_SUBSTANCE:
        return "overdose_without_drug"
    if underlying in _DIAGNOSES:
        return None
    kind = "ill-defined" if is_ill_defined(underlying) else unsuitable_kind(underlying)
    return {"ill-defined": "ill_defined_cause", "intermediate": "intermediate_cause"}.get(kind or "")


def _sequence(mentions: Sequence[Mention]) -> str | None:
    """The fault of the first line of Part I that nothing below it can have caused."""
    lines: dict[int, list[str]] = {}
    for mention in mentions:
        if mention.slot < PART2:
            lines.setdefault(mention.level, []).append(mention.code)
    levels = list(lines.values())
    for n, (upper, lower) in enumerate(pairwise(levels), 1):
        below = [code for line in levels[n:] for code in line]
        if not any(
            cause[:3] == effect[:3] or can_cause(cause, effect) for cause in below for effect in upper
        ):
            is_reversed = any(can_cause(cause, effect) for cause in upper for effect in lower)
            return "reversed_sequence" if is_reversed else "impossible_sequence"
    return None


def of_codes(
    mentions: Sequence[Mention], underlying: str | None, selection: Selection | None
) -> tuple[Query, ...]:
    """The queries that follow from the edited codes and their underlying cause."""
    if underlying is None or selection is None:
        injuries = [mention.code for mention in mentions if mention.code[0] in "ST"]
        if not injuries:
            return ()
        about = "overdose_without_drug" if injuries[0] in _SUBSTANCES else "injury_without_cause"
    else:
        about = _about(underlying) or ""
    if about == "overdose_without_drug" and any(
        mention.code in _SUBSTANCES and mention.code not in _UNNAMED_DRUGS for mention in mentions
    ):
        about = ""
    keys = [about] if about else []
    if selection and not selection.is_sequence_accepted and (fault := _sequence(mentions)):
        keys.append(fault)
    return tuple([_QUERIES[key] for key in keys])


def of_abbreviations(abbreviations: Sequence[str]) -> tuple[Query, ...]:
    key = "ambiguous_abbreviation"
    return tuple(Query(key, QUESTIONS[key].format(each)) for each in dict.fromkeys(abbreviations))
