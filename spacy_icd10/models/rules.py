"""Coding rules that training certificates show too rarely, or not at all, to be learned."""

from itertools import repeat

from ..certificate import PART2
from ..codes import external
from ..codes.code_set import CodeSet
from ..codes.spelling import EXTERNAL_CAUSES, Ranges
from ..text.grammar import Grammar
from .case import Case, Decision
from .dictionary import Dictionary

Decisions = dict[str, Decision]

SOURCE = "rule"
_POISONINGS = Ranges("X40-X49, X60-X69, X85-X90, Y10-Y19")
_ALWAYS_CODED = Ranges("T36-T50, T56")  # drugs, and lithium. Alcohol may be only a history of use.
_FOUR_WEEKS = 28.5 / 365.25
# A condition that began a year or more before death is coded as its sequelae.
_SEQUELAE = [
    (Ranges(codes), sequela)
    for codes, sequela in (
        ("I60", "I69.0"),
        ("I61", "I69.1"),
        ("I62", "I69.2"),
        ("I63", "I69.3"),
        ("I64", "I69.4"),
        ("S06", "T90.5"),
        ("S02", "T90.2"),
        ("S00-S09", "T90.9"),
        ("S14.0-S14.1, S24.0-S24.1, S34.0-S34.1, T09.3", "T91.3"),
        ("S12, S22.0-S22.1, S32.0, T08", "T91.1"),
        ("S10-S39", "T91.9"),
        ("S40-S69", "T92.9"),
        ("S72", "T93.1"),
        ("S70-S99", "T93.9"),
        ("T00-T07", "T94.0"),
        ("T14", "T94.1"),
        ("V02-V04, V09.0, V09.2, V12-V14, V20-V79, V86-V87, V89.0, V89.2", "Y85.0"),
        ("V01-V99", "Y85.9"),
        ("W00-X59", "Y86"),
        ("X60-X84", "Y87.0"),
        ("X85-Y09", "Y87.1"),
        ("Y10-Y34", "Y87.2"),
    )
]


def apply_rules(case: Case, decisions: Decisions, grammar: Grammar, drugs: Dictionary) -> Decisions:
    # Alone, "little" or "bright" would be taken for the disease that bears the name.
    if len(case.read) == 1 and len(words := case.read[0].words) == 1 and words[0].form in grammar.everyday:
        return {}
    if max(decisions, default="") >= "T36":
        decisions = _named_drugs(case, decisions, drugs) | decisions
        intent = case.manner if case.manner in external.INTENTS else _stated_intent(case, grammar)
        decisions = _follow_substances(case, decisions, intent or "accident")
        if intent:
            decisions = _recode(decisions, {code: external.with_intent(code, intent) for code in decisions})
    if case.manner in external.INTENTS and "S" <= max(decisions, default="") < "V":
        decisions = decisions | _unspecified_event(decisions, case.manner)
    return _follow_intervals(case, decisions) if case.intervals else decisions


def _unspecified_event(decisions: Decisions, manner: str) -> Decisions:
    """Every injury has an external cause. Where no words give one, the manner does."""
    injuries = sorted(
        (code for code in decisions if code in external.TRAUMA), key=lambda code: decisions[code].probability
    )
    return {
        external.unspecified_event(code, manner): decisions[code]._replace(source=SOURCE)
        for code in injuries[-1:]
    }


def _stated_intent(case: Case, grammar: Grammar) -> str | None:
    """Part II is passed over: it may tell of an earlier attempt."""
    lines = (line for (slot, _, _), line in zip(case.lines, case.read) if slot != PART2)
    return next(filter(None, map(grammar.stated_intent, lines)), None)


def keep_in_use(case: Case, decisions: Decisions, code_set: CodeSet) -> Decisions:
    """Codes that were not in use in the certificate's year give way to the nearest that were."""
    if all(map(code_set.in_use, decisions, repeat(case.year))):
        return decisions
    return _recode(decisions, {code: code_set.in_year(code, case.year) for code in decisions})


def _recode(decisions: Decisions, new_codes: dict[str, str | None]) -> Decisions:
    recoded: Decisions = {}
    for code, decision in decisions.items():
        new = new_codes.get(code, code)
        if new is not None and (new not in recoded or decision.probability > recoded[new].probability):
            recoded[new] = decision if new == code else decision._replace(source=SOURCE)
    return recoded


def _named_drugs(case: Case, decisions: Decisions, drugs: Dictionary) -> Decisions:
    """On a line that tells of a poisoning, each drug gets its code, unless its name has earned another."""
    named: Decisions = {}
    coded = [each for code, each in decisions.items() if code in external.SUBSTANCES and code != "T50.9"]
    for code, poisoning in decisions.items():
        if code in external.SUBSTANCES or code in _POISONINGS:
            for first, last, _, (drug, *_) in drugs(case.read[poisoning.line]):
                is_coded = any(each.line == poisoning.line and first <= each.first <= last for each in coded)
                if drug in _ALWAYS_CODED and not is_coded:
                    named[drug] = poisoning._replace(source=SOURCE, first=first, last=last)
    return named


def _follow_substances(case: Case, decisions: Decisions, intent: str) -> Decisions:
    """The external cause of a drug poisoning is fixed by the drugs' classes and the manner."""
    drugs = [code for code in decisions if code in external.DRUGS]
    events = [code for code in decisions if code in EXTERNAL_CAUSES]
    given = [code for code in events if code in external.DRUG_POISONINGS]
    if not drugs or (not given and (case.manner == "natural" or any(c not in _POISONINGS for c in events))):
        return decisions
    surest = max(given or drugs, key=lambda code: decisions[code].probability)
    wanted = external.poisonings(drugs, intent)[0]
    if not given:
        return decisions | {wanted: decisions[surest]._replace(source=SOURCE)}
    return _recode(decisions, dict.fromkeys(given, wanted))


def _follow_intervals(case: Case, decisions: Decisions) -> Decisions:
    new_codes: dict[str, str | None] = {}
    # What lies below a line in Part I came first, so it is at least as old. So is the injury description.
    for code, decision in decisions.items():
        slot = case.lines[decision.line][0]
        if slot == PART2:
            continue
        is_event = code in EXTERNAL_CAUSES
        years = max(
            (y for line, y in case.intervals.items() if line == slot or (is_event and line < slot)), default=0
        )
        if years >= 1:
            new_codes[code] = next((sequela for ranges, sequela in _SEQUELAE if code in ranges), code)
        if years > _FOUR_WEEKS and code[:3] in ("I21", "I22"):
            new_codes[code] = "I25.8"
    return _recode(decisions, new_codes)
