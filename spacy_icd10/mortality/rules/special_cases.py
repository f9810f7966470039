"""Step M4: injuries, poisoning, mothers and infants (volume 2, sections 4.2.6 to 4.2.8 and 4.3.7)."""

from ...certificate import PART2
from ...codes.external import ALL_INTENTS, poisonings, unspecified_event
from ..edits.infants import NEONATAL, NEWBORN_FORMS
from .tables import codes
from .worksheet import Worksheet

CHILDBEARING = (10, 55)
# For each kind of injury, the external causes that fit it best, and then those that may do.
_EXTERNAL_CAUSES = (
    ("T58-T59", "X00-X09 X47 X67 X76 X88 X97 Y17 Y26", "@poisoning", "@external !W00-W19 !W65-W74"),
    ("T36-T65", "@poisoning", "@external !W00-W19 !W65-W74"),
    ("@complication_of_care", "Y40-Y84 Y88", "@external"),
    ("T90-T98", "Y85-Y89", "@external"),
    ("T17", "W78-W80 W84", "@external"),
    ("T71", "@external !@poisoning !Y40-Y84", "@external"),
    ("T78-T79", "@external"),
    ("S00-T98", "@external !@poisoning !Y40-Y84 !W78-W80", "@external !@poisoning"),
)
_ORGAN_SYSTEMS = (
    ("C18-C20", "C19"),
    ("C15-C26", "C26.9"),
    ("C30-C39", "C39.9"),
    ("C51-C58", "C57.9"),
    ("C64-C68", "C68.9"),
)


def select_external_cause(sheet: Worksheet) -> None:
    """An injury is never the underlying cause: what caused it is."""
    injury = sheet.cause.code
    for causes in next(causes for injuries, *causes in _EXTERNAL_CAUSES if injury in codes(injuries)):
        wanted = codes(causes)
        for i in sheet.order:
            if sheet.codes[i] in wanted:
                sheet.move("M4", i, "external cause")
                return
    sheet.recode("M4", _unstated_external_cause(injury, sheet.facts.manner), "no external cause")


def _unstated_external_cause(injury: str, manner: str | None) -> str:
    if injury in codes("@complication_of_care"):
        return "Y57.9" if injury in codes("T88.6-T88.7") else "Y83.9"
    manner = manner if manner in ALL_INTENTS else "accident"
    return next(iter(poisonings([injury], manner)), None) or unspecified_event(injury, manner)


def combine_drugs(sheet: Worksheet) -> None:
    """Drugs in the same part count alike: they come before alcohol, and mix to "other"."""
    cause, in_part1 = sheet.cause.code, sheet.levels[sheet.at] < PART2
    for drugs, alcohol, mixed in (
        ("X40-X44", "X45", "X44"),
        ("X60-X64", "X65", "X64"),
        ("Y10-Y14", "Y15", "Y14"),
    ):
        if cause[:3] != alcohol and cause not in codes(drugs):
            continue
        for i in sheet.order:
            if sheet.codes[i] not in codes(drugs) or (sheet.levels[i] < PART2) != in_part1:
                continue
            if sheet.cause.code[:3] == alcohol:
                sheet.move("M4", i, "drug before alcohol")
            elif sheet.cause.code[:3] not in (mixed, sheet.codes[i][:3]):
                sheet.combine("M4", i, mixed)


def combine_primaries(sheet: Worksheet) -> None:
    """NCHS gives one code to several primary cancers in the same part: that of their organ system, or C97."""
    cause, in_part1 = sheet.cause.code, sheet.levels[sheet.at] < PART2
    primaries = codes("C00-C75 C81-C96")
    for i in sheet.order:
        other = sheet.codes[i]
        is_another = other[0] == "C" and other[:3] != cause[:3] and i not in sheet.used
        if is_another and other in primaries and cause in primaries and (sheet.levels[i] < PART2) == in_part1:
            if cause >= "C81" and other >= "C81":  # one disease of the blood may turn into another
                continue
            shared = (
                code for system, code in _ORGAN_SYSTEMS if cause in codes(system) and other in codes(system)
            )
            sheet.combine("M1", i, next(shared, "C97"))
            return


def recode_infant_death(sheet: Worksheet, age: float) -> None:
    """A newborn's condition is taken to be perinatal or congenital, unless an interval says otherwise."""
    # An age of 0 may be any time in the first year.
    is_newborn = age < NEONATAL and (age > 0 or any(code[0] == "P" for code in sheet.codes))
    if is_newborn and not sheet.durations and (form := NEWBORN_FORMS[sheet.cause.code]):
        sheet.recode("M4", form, "infant", "4.3.7 D")


def recode_maternal_death(sheet: Worksheet) -> None:
    """A death in or after pregnancy takes an obstetric code, unless that chapter excludes its cause."""
    facts = sheet.facts
    if facts.sex == "M" or not (facts.age is None or CHILDBEARING[0] <= facts.age < CHILDBEARING[1]):
        return
    row = sheet.cause.recode_for["maternal"]
    if row and row.result != "keep":
        sheet.recode("M4", row.result, "maternal", row.source)
    cause = sheet.cause.code
    is_late = facts.pregnancy == "43 days to 1 year" or (
        facts.pregnancy in (None, "no") and any(code[:3] == "O96" for code in sheet.codes)
    )
    if is_late and cause[0] == "O" and cause[:3] not in ("O96", "O97"):
        kind = "9" if cause == "O95" else "1" if cause in codes("@indirect_obstetric") else "0"
        sheet.recode("M4", f"O96.{kind}", "late maternal")
