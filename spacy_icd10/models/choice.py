"""From the probabilities of a phrase's candidates to the codes that it is given, and their evidence."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ..text.words import MARK, Word, runs, trim
from .values import Decision, Outcome, Proposal

# Text that names no cause draws faint candidates too. Together they stay under this.
_SOME_CAUSE = 0.4
_FAINTEST_KEPT = 0.02
_SURE_TERM, _SURE_CLASSIFIER, _UNSURE_RIVAL = 0.85, 0.9, 0.7

# Reasons, as `explain` prints them.
SURE = "it reaches the threshold"
LIKE_CODES = "it is the likeliest of like codes that together reach the threshold"
ONLY_HOPE = "it is the likeliest code of a phrase that would have none"
AGREED = "the dictionary and the SVM agree on it"
UNSURE = "it is under the threshold"


def _kind(code: str) -> str:
    """Codes of one kind share the odds, as W18 and W19 do, so that none may be sure where the kind is."""
    return "V" if code >= "V" else code[:3]


def choose(candidates: Iterable[Proposal], threshold: float, fallback_threshold: float = 1.0) -> Outcome:
    """Gives the codes from `threshold`, and some from `fallback_threshold`."""
    given, doubtful = [], []
    for each in candidates:
        if each.probability >= threshold:
            given.append(each.decided(SURE))
        elif each.probability >= _FAINTEST_KEPT:
            doubtful.append(each)
    if not doubtful:
        return Outcome(tuple(given), ())
    doubtful.sort(key=lambda each: (-each.probability, each.code))
    refused: list[Decision] = []
    for each in doubtful:
        reason = UNSURE
        if each.probability >= fallback_threshold:
            kind = _kind(each.code)
            if not given and sum([other.probability for other in doubtful]) >= _SOME_CAUSE:
                reason = ONLY_HOPE
            elif all(_kind(other.code) != kind for other in given) and (
                sum([other.probability for other in doubtful if _kind(other.code) == kind]) >= threshold
            ):
                reason = LIKE_CODES
        (refused if reason is UNSURE else given).append(each.decided(reason))
    return Outcome(tuple(given), tuple(refused))


def with_agreed_terms(outcome: Outcome, terms: Sequence[Proposal], classified: Sequence[Proposal]) -> Outcome:
    """A term that the calibrator and the SVM are sure of stands, in place of an unsure code of no term."""
    sure = {each.code for each in classified if each.probability >= _SURE_CLASSIFIER}
    sure.intersection_update([each.code for each in outcome.refused])
    agreed = [each for each in terms if each.code in sure and each.probability >= _SURE_TERM]
    if not agreed:
        return outcome
    known = {each.code for each in terms}
    rivals = [each for each in outcome.given if each.probability < _UNSURE_RIVAL and each.code not in known]
    given = [each for each in outcome.given if each not in rivals]
    given += [replace(each, probability=0.5).decided(AGREED) for each in agreed]
    refused = [replace(each, reason="the phrase has a surer term") for each in rivals]
    refused += [each for each in outcome.refused if all(each.code != term.code for term in agreed)]
    return Outcome(tuple(given), tuple(refused))


def with_evidence(
    given: Sequence[Decision], words: Sequence[Word], proposals: Sequence[Proposal]
) -> tuple[Decision, ...]:
    """Each decision with the words that a coder would underline, in the order of those words."""
    if len(given) == 1 and words[0].form[0] != MARK:
        return (_spanning(given[0], words, 0, len(words) - 1),)
    spans = runs(words) if given else []
    widened: list[tuple[int, bool, int, str, int, Decision]] = []
    for each in given:
        first = each.first
        start, end = next((span for span in spans if span[0] <= first <= span[1]), (first, each.last))
        for other in proposals:
            left, right = other.first, other.last
            if left <= first <= right:
                if other.code == each.code:
                    start, end = min(left, start), max(right, end)
            elif right >= start and left <= end and _is_own_term(other, given):
                start, end = (right + 1, end) if right < first else (start, left - 1)
        decision = _spanning(each, words, start, max(each.last, end))
        # COVID-19 comes before the pneumonia that the same words name, as its cause.
        widened.append((decision.first, each.code[0] != "U", first, each.code, len(widened), decision))
    return tuple([entry[-1] for entry in sorted(widened)])


def _spanning(each: Decision, words: Sequence[Word], first: int, last: int) -> Decision:
    first, last = trim(words, first, last) or (first, last)
    return Decision(each.code, each.probability, first, last, each.source, each.reason)


def _is_own_term(term: Proposal, given: Sequence[Decision]) -> bool:
    """Whether some words are the evidence of another disease. An injury and its event share their words."""
    code = term.code
    is_disease = not "S" <= code < "U" and code < "V"
    return is_disease and any(each.code == code and term.first <= each.first <= term.last for each in given)
