"""From the probabilities of a phrase's candidates to the codes that it is given, and their evidence."""

from collections.abc import Iterable, Sequence

from ..text.words import MARK, Word, runs, trim
from .values import Decision, Outcome, Proposal

# Text that names no cause draws faint candidates too. Together they stay under this.
_SOME_CAUSE = 0.45
_FAINTEST_KEPT = 0.02

# Reasons, as `explain` prints them.
SURE = "it reaches the threshold"
LIKE_CODES = "it is the likeliest of like codes that together reach the threshold"
ONLY_HOPE = "it is the likeliest code of a phrase that would have none"
UNSURE = "it is under the threshold"


def _kind(code: str) -> str:
    """Codes of one kind share the odds, as W18 and W19 do, so that none may be sure where the kind is."""
    return "V" if code >= "V" else code[:3]


def choose(candidates: Iterable[Proposal], threshold: float, fallback_threshold: float = 1.0) -> Outcome:
    """Gives the codes from `threshold`, and some from `fallback_threshold`."""
    given = [Decision(*each, SURE) for each in candidates if each[1] >= threshold]
    doubtful = [each for each in candidates if _FAINTEST_KEPT <= each[1] < threshold]
    if not doubtful:
        return Outcome(tuple(given), ())
    doubtful.sort(key=lambda each: (-each[1], each[0]))
    refused = []
    for each in doubtful:
        reason = UNSURE
        if each[1] >= fallback_threshold:
            kind = _kind(each[0])
            if not given and sum([other[1] for other in doubtful]) >= _SOME_CAUSE:
                reason = ONLY_HOPE
            elif all(_kind(other[0]) != kind for other in given) and (
                sum([other[1] for other in doubtful if _kind(other[0]) == kind]) >= threshold
            ):
                reason = LIKE_CODES
        (refused if reason is UNSURE else given).append(Decision(*each, reason))
    return Outcome(tuple(given), tuple(refused))


def with_evidence(
    given: Sequence[Decision], words: Sequence[Word], proposals: Sequence[Proposal]
) -> tuple[Decision, ...]:
    """Each decision with the words that a coder would underline, in the order of those words."""
    is_alone = len(given) == 1 and words[0].form[0] != MARK
    spans = [(0, len(words) - 1)] if is_alone else runs(words)
    widened = []
    for code, probability, first, last, source, reason in given:
        start, end = next((span for span in spans if span[0] <= first <= span[1]), (first, last))
        for other, _, left, right, _ in () if is_alone else proposals:
            if left <= first <= right:
                if other == code:
                    start, end = min(left, start), max(right, end)
            elif right >= start and left <= end and _is_own_term(other, left, right, given):
                start, end = (right + 1, end) if right < first else (start, left - 1)
        start, end = trim(words, start, max(last, end)) or (start, end)
        widened.append((start, first, Decision(code, probability, start, end, source, reason)))
    widened.sort()
    return tuple([decision for _, _, decision in widened])


def _is_own_term(code: str, first: int, last: int, given: Sequence[Decision]) -> bool:
    """Whether some words are the evidence of another disease. An injury and its event share their words."""
    return not "S" <= code < "U" and code < "V" and any(d[0] == code and first <= d[2] <= last for d in given)
