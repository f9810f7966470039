"""The order in which the steps run."""

from collections.abc import Sequence

from ...certificate import Facts
from ...codes.code_set import CodeSet
from ..mentions import Mention
from . import special_cases
from .modification import apply_modification, apply_obvious_cause, find_links
from .rulebook import Rulebook
from .selection import Selection
from .starting_point import find_starting_point, set_aside_ill_defined, set_aside_trivial
from .worksheet import Worksheet


def run_steps(
    mentions: Sequence[Mention], facts: Facts, code_set: CodeSet, book: Rulebook
) -> Selection | None:
    sheet = Worksheet(mentions, facts, book)
    while sheet.order:
        sheet.start(*find_starting_point(sheet, sheet.order))
        if _modify(sheet) and _finish(sheet, code_set):
            steps = tuple(sheet.steps)
            rule = steps[0].name if len(steps) == 1 else " ".join([step.name for step in steps])
            return Selection(sheet.cause.code, steps, rule, sheet.parts, False, steps[0].name < "SP4")
    return None


def _modify(sheet: Worksheet) -> bool:
    """Runs SP6 to M4 until nothing changes. False if the tentative cause was set aside."""
    while True:
        cause = sheet.cause
        found = find_links(sheet)
        if found and "SP6" in found and apply_obvious_cause(sheet, found["SP6"]):
            continue
        if (cause.is_ill_defined and set_aside_ill_defined(sheet)) or (
            cause.is_trivial and set_aside_trivial(sheet)
        ):
            return False
        if found and ("M1" in found or "M2" in found):
            name = "M1" if "M1" in found else "M2"
            if not apply_modification(sheet, name, found[name]):
                return False
        elif cause.is_injury:
            special_cases.select_external_cause(sheet)
        elif not (cause.is_procedure and special_cases.select_reason_for_procedure(sheet)):
            return True


def _finish(sheet: Worksheet, code_set: CodeSet) -> bool:
    """Gives the cause a code that may be published. False if it has none, and was set aside."""
    facts = sheet.facts
    if (row := sheet.cause.recode_for["all"]) and row.result != "keep":
        sheet.recode("M1", row.result, "not for underlying cause", row.source)
    if sheet.cause.code[0] == "C" and sheet.book.convention == "us":
        special_cases.combine_primaries(sheet)
    elif sheet.cause.code >= "X40":
        special_cases.combine_drugs(sheet)
    if facts.age is not None and facts.age < 1:
        special_cases.recode_infant_death(sheet, facts.age)
    elif facts.pregnancy not in (None, "no") or any([c.is_obstetric for c in sheet.conditions]):
        special_cases.recode_maternal_death(sheet)
    code = sheet.cause.code
    in_use = code_set.in_year(code, facts.year) or code_set.in_year(code, None)
    if in_use is None or not code_set.may_be_underlying(in_use):
        sheet.refuse()
        return False
    if in_use != code:
        sheet.recode("M1", in_use, "code set")
    return True
