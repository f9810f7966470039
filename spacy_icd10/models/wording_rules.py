"""Codes that a phrase's words earn outright, whatever the models propose."""

from collections.abc import Container, Sequence
from functools import cache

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
_WITHOUT_INTENT = Ranges("T36-T65, V01-X58")
_ALCOHOLS = ("T51.0", "T51.9")
_DOUBTFUL = 0.5
_NAMED = 0.99
_SURE = 0.95
_IN_A_POISONING = "the drug is named in a poisoning"
_SETTLED = "the words name another code outright"
_ranges = cache(Ranges)


def whole_term(outcome: Outcome, words: Sequence[Word], matches: Sequence[Proposal]) -> Outcome:
    """A phrase that is a term of the dictionary is never left without a code."""
    span = trim(words, 0, len(words) - 1)
    whole = [each for each in matches if span and each.first <= span[0] and span[1] <= each.last]
    given = tuple(
        Decision(each.code, _DOUBTFUL, each.first, each.last, RULE, "the phrase is a known term")
        for each in whole
    )
    codes = {each.code for each in given}
    return Outcome(given, tuple(each for each in outcome.refused if each.code not in codes))


def harm(
    outcome: Outcome, phrase: str, words: Sequence[Word], grammar: Grammar, drugs: Dictionary
) -> Outcome:
    """What the words say outright of an event, its substances and its intent."""
    if outcome.given and all(each.code < "S" for each in outcome.given):
        return outcome
    outcome = named_event(_plain_bleeding(outcome, phrase, grammar), phrase, grammar)
    if any(each.code in external.SUBSTANCES for each in outcome.given):
        outcome = named_poisons(outcome, words, drugs)
    intent = stated_intent(outcome.given, phrase, grammar) or _stated_accident(outcome.given, phrase, grammar)
    return Outcome(outcome.given + intent, outcome.refused)


def everyday_words(outcome: Outcome, words: Sequence[Word], grammar: Grammar) -> Outcome:
    """A mere guess is refused where most of the words are everyday ones, which name no cause."""
    (guess,) = outcome.given
    if guess.probability >= _DOUBTFUL or 2 * sum(w.form in grammar.everyday for w in words) <= len(words):
        return outcome
    return Outcome((), (replace(guess, reason="the words are everyday ones"), *outcome.refused))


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


def _plain_bleeding(outcome: Outcome, phrase: str, grammar: Grammar) -> Outcome:
    """Most subdural haematomas in training follow a fall on another line, which the models cannot see."""
    forms = grammar.plain_forms
    if all(each.code not in forms for each in outcome.given) or grammar.trauma.search(phrase):
        return outcome
    chances = {each.code: each.probability for each in (*outcome.given, *outcome.refused)}
    given = {each.code: each for each in outcome.given if each.code not in forms}
    for each in outcome.given:
        if code := forms.get(each.code):
            chance = min(each.probability + chances.get(code, 0.0), _NAMED)
            given[code] = Decision(code, chance, each.first, each.last, RULE, "the words name no injury")
    return Outcome(tuple(given.values()), tuple(each for each in outcome.refused if each.code not in given))


def named_event(outcome: Outcome, phrase: str, grammar: Grammar) -> Outcome:
    """Words such as "drowned" or "pistol" settle their event, unless the models give another."""
    rows = ((code, vaguer, pattern.search(phrase)) for code, vaguer, pattern in grammar.named_events)
    code, vaguer, match = next((row for row in rows if row[2]), ("", "", None))
    events = [each for each in outcome.given if each.code in _MECHANISMS]
    if match is None:
        return outcome if events else _vague_event(outcome, phrase, grammar)
    own = [each for each in events if code in (each.code, external.with_intent(each.code, "accident"))]
    others = [each for each in events if each not in own]
    if not all(external.with_intent(each.code, "accident") in _ranges(vaguer) for each in others):
        return outcome
    at = phrase.count(" ", 0, match.start())
    added = () if own else (Decision(code, _NAMED, at, at, RULE, "the words name the event"),)
    rivals = [each for each in outcome.refused if each.code in _MECHANISMS]
    return _settled(Outcome(outcome.given + added, outcome.refused), {each.code for each in own}, rivals)


def _vague_event(outcome: Outcome, phrase: str, grammar: Grammar) -> Outcome:
    for code, pattern in grammar.vague_events:
        if match := pattern.search(phrase):
            at = phrase.count(" ", 0, match.start())
            event = Decision(code, _DOUBTFUL, at, at, RULE, "the words name the event, but not its kind")
            return Outcome(
                (*outcome.given, event), tuple(each for each in outcome.refused if each.code != code)
            )
    return outcome


def named_poisons(outcome: Outcome, words: Sequence[Word], drugs: Dictionary) -> Outcome:
    """The substances that a poisoning names are beyond doubt, whatever the models make of a long list."""
    found = drugs(words)
    if not found:
        return outcome
    given = outcome.given + named_drugs(outcome.given, words, drugs)
    if all(each.code not in _ALCOHOLS for each in given) and len(found) > 1:
        alcohols = [each for each in found if each[2][0] in _ALCOHOLS][:1]
        given += tuple(Decision(codes[0], _NAMED, a, b, RULE, _IN_A_POISONING) for a, b, codes in alcohols)
    # A doubt about any other word stays: it may be a drug that is misspelled.
    rivals = [
        each
        for each in outcome.refused
        if each.code == "T50.9" or any(first <= each.first <= last for first, last, _ in found)
    ]
    return _settled(Outcome(given, outcome.refused), {codes[0] for _, _, codes in found}, rivals)


def _settled(outcome: Outcome, named: Container[str], rivals: Sequence[Decision]) -> Outcome:
    """The named codes become sure, and their rivals no longer count as doubts about them."""
    given = tuple(
        replace(each, probability=max(each.probability, _NAMED)) if each.code in named else each
        for each in outcome.given
    )
    codes = {each.code for each in given}
    refused = [each for each in outcome.refused if each.code not in codes]
    settled = [replace(each, probability=0.0, reason=_SETTLED) for each in refused if each in rivals]
    return Outcome(given, (*(each for each in refused if each not in rivals), *settled))


def named_drugs(given: Sequence[Decision], words: Sequence[Word], drugs: Dictionary) -> tuple[Decision, ...]:
    """In a phrase that tells of a poisoning, each drug gets its code, unless its name has earned another."""
    poisonings = [each for each in given if each.code >= "T36" and each.code in external.SUBSTANCES]
    if not poisonings:
        return ()
    chance = max(each.probability for each in poisonings)
    named = {
        code: Decision(code, chance, first, last, RULE, _IN_A_POISONING)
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


def _stated_accident(given: Sequence[Decision], phrase: str, grammar: Grammar) -> tuple[Decision, ...]:
    """An event's code alone says nothing of intent. X59.9 beside it does, until the edits merge the two."""
    match = grammar.accidental.search(phrase)
    if match is None or not any(each.code in _WITHOUT_INTENT for each in given):
        return ()
    at = phrase.count(" ", 0, match.start())
    return (Decision("X59.9", 1.0, at, at, RULE, "the words state an accident"),)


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
