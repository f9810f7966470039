"""Codes that a phrase's words earn outright, whatever the models propose."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..codes import external
from ..codes.spelling import Ranges
from ..text.grammar import Grammar
from ..text.words import Word
from .dictionary import Dictionary
from .values import Decision, Outcome

RULE = "rule"  # the source of a code that a rule made
OVERRIDE = "override"

_ALWAYS_CODED = Ranges("T36-T50, T56")  # drugs, and lithium. Alcohol may be only a history of use.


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
