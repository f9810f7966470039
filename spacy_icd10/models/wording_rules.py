"""Codes that a phrase's words earn outright, whatever the models propose."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..codes import external
from ..codes.spelling import Ranges
from ..text.grammar import Grammar
from ..text.words import Word, trim
from .dictionary import Dictionary
from .values import Decision, Outcome, Proposal

RULE = "rule"  # the source of a code that a rule made
OVERRIDE = "override"

_ALWAYS_CODED = Ranges("T36-T50, T56")  # drugs, and lithium. Alcohol may be only a history of use.
# Poisonings and aspirations go with any other event.
_MECHANISMS = Ranges("V01-W77, W81-X39, X70-X83, X91-Y08, Y20-Y33, Y35")
_ANY_FIREARM = ("W34", "X74", "X95")
_LEAST_FOR_A_TERM = 0.5
_FOR_AN_EVENTS_WORD = 0.9
_SURE = 0.95


def whole_term(outcome: Outcome, words: Sequence[Word], matches: Sequence[Proposal]) -> Outcome:
    """A phrase that is a term of the dictionary is never left without a code."""
    span = trim(words, 0, len(words) - 1)
    whole = [each for each in matches if span and each.first <= span[0] and span[1] <= each.last]
    given = tuple(
        Decision(each.code, _LEAST_FOR_A_TERM, each.first, each.last, RULE, "the phrase is a known term")
        for each in whole
    )
    codes = {each.code for each in given}
    return Outcome(given, tuple(each for each in outcome.refused if each.code not in codes))


def one_event(outcome: Outcome) -> Outcome:
    """A phrase tells of one event, unless the models are sure of more. The likeliest stands."""
    events = [each for each in outcome.given if each.code >= "V" and each.code in _MECHANISMS]
    if len(events) < 2:
        return outcome
    best = max(events, key=lambda each: (each.probability, each.code))
    others = [each for each in events if each is not best and each.probability < _SURE]
    return Outcome(
        tuple(each for each in outcome.given if each not in others),
        (*(replace(each, reason=f"{best.code} is the likelier event") for each in others), *outcome.refused),
    )


def named_event(given: Sequence[Decision], phrase: str, grammar: Grammar) -> tuple[Decision, ...]:
    """Words such as "fell" or "pistol" give their event, where the models give none, or a vaguer firearm."""
    if grammar.event_words.search(phrase) is None:
        return ()
    match = min(grammar.event_words.finditer(phrase), key=lambda match: match.lastgroup or "")
    at, code = phrase.count(" ", 0, match.start()), (match.lastgroup or "").replace("_", ".")
    vaguer = _ANY_FIREARM if code in ("W32", "W33") else ()
    if any(each.code in _MECHANISMS and each.code not in vaguer for each in given):
        return ()
    return (Decision(code, _FOR_AN_EVENTS_WORD, at, at, RULE, "the words name the event"),)


def named_drugs(given: Sequence[Decision], words: Sequence[Word], drugs: Dictionary) -> tuple[Decision, ...]:
    """In a phrase that tells of a poisoning, each drug gets its code, unless its name has earned another."""
    poisonings = [each for each in given if each.code >= "T36" and each.code in external.SUBSTANCES]
    if not poisonings:
        return ()
    chance = max(each.probability for each in poisonings)
    named = {
        code: Decision(code, chance, first, last, RULE, "the drug is named in a poisoning")
        for first, last, (code, *_) in drugs(words)
        if code in _ALWAYS_CODED
        and not any(d.code == code or (first <= d.first <= last and d.code != "T50.9") for d in poisonings)
    }
    return tuple(named.values())


def stated_intent(given: Sequence[Decision], phrase: str, grammar: Grammar) -> tuple[Decision, ...]:
    """The models give an event without its intent. Words such as "suicide" add the code that says it."""
    match = grammar.intent.search(phrase)
    if match is None or any("X60" <= each.code < "Y37" for each in given):
        return ()
    at, intent = phrase.count(" ", 0, match.start()), match.lastgroup or ""
    return (Decision(external.with_intent("X59.9", intent), 1.0, at, at, RULE, "the words state the intent"),)


def overridden(outcome: Outcome, words: Sequence[Word], overrides: Dictionary) -> Outcome:
    """The words of an override get its codes and no others."""
    found = overrides(words)
    if not found:
        return outcome
    kept, replaced = [], []
    for each in outcome.given:
        if any(first <= each.last and each.first <= last for first, last, _ in found):
            replaced.append(replace(each, reason="an override has these words"))
        else:
            kept.append(each)
    for first, last, codes in found:
        kept += [
            Decision(code, 1.0, first, last, OVERRIDE, "an override gives these words this code")
            for code in codes
        ]
    # A refused code would count as a doubt about the override.
    refused = tuple(
        replace(each, probability=0.0) for each in replaced if all(each.code != k.code for k in kept)
    )
    return Outcome(tuple(sorted(kept, key=lambda each: each.first)), refused)
