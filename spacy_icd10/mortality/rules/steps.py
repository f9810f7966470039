"""The order in which the steps run."""

from collections.abc import Sequence
from functools import lru_cache

from ...certificate import Facts
from ...codes.code_set import CodeSet, get_code_set
from ...codes.external import ALL_INTENTS, with_intent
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
            return Selection(sheet.cause.code, steps, rule, sheet.parts, steps[0].name not in ("SP4", "SP5"))
    return None


def _modify(sheet: Worksheet) -> bool:
    """Runs SP6 to M4 until nothing changes. False if the tentative cause was set aside."""
    while True:
        cause = sheet.cause
        found = find_links(sheet)
        if "SP6" in found and apply_obvious_cause(sheet, found.pop("SP6")):
            continue
        if cause.is_ill_defined and set_aside_ill_defined(sheet):
            return False
        if cause.is_trivial and set_aside_trivial(sheet):
            return False
        if found:
            name = min(found)
            if not apply_modification(sheet, name, found[name]):
                return False
        elif cause.is_injury:
            special_cases.select_external_cause(sheet)
        else:
            return True


def _finish(sheet: Worksheet, code_set: CodeSet) -> bool:
    """Gives the cause a code that may be published. False if it has none, and was set aside."""
    facts = sheet.facts
    if row := sheet.cause.recode_for["all"]:
        code = with_intent(row.result, facts.manner) if facts.manner in ALL_INTENTS else row.result
        sheet.recode("M1", code, "not for underlying cause", row.source)
    if sheet.cause.code[0] == "C" and sheet.book.convention == "us":
        special_cases.combine_primaries(sheet)
    elif sheet.cause.code >= "X40":
        special_cases.combine_drugs(sheet)
    if facts.age is not None and facts.age < 1:
        special_cases.recode_infant_death(sheet, facts.age)
    elif sheet.shows_pregnancy:
        special_cases.recode_maternal_death(sheet)
    published = _publishable(sheet.cause.code, code_set, facts.year)
    if published is None:
        sheet.refuse()
    elif published != sheet.cause.code:
        sheet.recode("M1", published, "code set")
    return published is not None


@lru_cache(65536)
def _publishable(code: str, code_set: CodeSet, year: int | None) -> str | None:
    """The code as the set has it, if it may be underlying. An asterisk code takes NCHS's counterpart."""
    converted = code_set.convert(code, year)
    if converted and not code_set.may_be_underlying(converted):
        converted = code_set.convert(get_code_set("us").convert(code) or code, year)
    return converted if converted and code_set.may_be_underlying(converted) else None
