"""Step M4: injuries, poisoning, procedures, mothers and infants (volume 2, sections 4.2.6 to 4.2.9 and 4.3.7)."""

from ...certificate import PART2
from .tables import codes
from .worksheet import Worksheet

NEWBORN = 27.9 / 365.25  # in years: under 28 days
CHILDBEARING = (10, 55)
# The external causes that go with each kind of injury. The first kind that holds the injury applies.
_EXTERNAL_CAUSES = (
    ("T36-T65", "@poisoning"),
    ("@complication_of_care", "Y40-Y84 Y88"),
    ("T90-T98", "Y85-Y89"),
    ("T17", "W78-W80 W84"),
    ("S00-T35 T66-T79", "@external !@poisoning !Y40-Y84 !W78-W80"),
)
_ORGAN_SYSTEMS = (
    ("C18-C20", "C19"),
    ("C00-C14", "C14.0"),
    ("C15-C26", "C26.9"),
    ("C30-C39", "C39.9"),
    ("C51-C58", "C57.9"),
    ("C64-C68", "C68.9"),
    ("C81-C96", "C96.9"),
)
# For an injury whose external cause is not stated: that of a drug, of another poison, and of anything else.
_UNSTATED = {
    "suicide": ("X64", "X69", "X84"),
    "homicide": ("X85", "X90", "Y09"),
    "undetermined": ("Y14", "Y19", "Y34"),
}


def select_external_cause(sheet: Worksheet) -> None:
    """An injury is never the underlying cause: what caused it is."""
    injury = sheet.cause.code
    fitting = next(
        (causes for injuries, causes in _EXTERNAL_CAUSES if injury in codes(injuries)), "@external"
    )
    for wanted in (codes(fitting), codes("@external")):
        for i in sheet.order:
            if sheet.codes[i] in wanted:
                sheet.move("M4", i, "external cause")
                return
    sheet.recode("M4", _unstated_external_cause(injury, sheet.facts.manner), "no external cause")


def _unstated_external_cause(injury: str, manner: str | None) -> str:
    if injury in codes("@complication_of_care"):
        return "Y57.9" if injury in codes("T88.6-T88.7") else "Y83.9"
    accident = "Y86" if injury >= "T90" else "X59.0" if injury in codes("@fracture") else "X59.9"
    drug, poison, other = _UNSTATED.get(manner or "", ("X44", "X49", accident))
    return drug if injury in codes("T36-T50") else poison if injury in codes("T51-T65") else other


def select_reason_for_procedure(sheet: Worksheet) -> bool:
    """A procedure gives way to the condition that it was done for: first one at or below it, then one above."""
    level = sheet.levels[sheet.at]
    reasons = [
        i for i in sheet.order if i not in sheet.used and sheet.codes[i] in codes("@reason_for_procedure")
    ]
    if not reasons:
        return False
    sheet.move(
        "M4", next((i for i in reasons if sheet.levels[i] >= level), reasons[0]), "reason for procedure"
    )
    return True


def combine_drugs(sheet: Worksheet) -> None:
    """Drugs that the certifier put in the same part count alike: they come before alcohol, and mix to "other"."""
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
            shared = (
                code for system, code in _ORGAN_SYSTEMS if cause in codes(system) and other in codes(system)
            )
            sheet.combine("M1", i, next(shared, "C97"))
            return


def recode_infant_death(sheet: Worksheet, age: float) -> None:
    """Early in life, some conditions are taken to be perinatal or congenital."""
    row = (sheet.cause.recode_for["newborn"] if age < NEWBORN else None) or sheet.cause.recode_for["infant"]
    if row and row.result != "keep":
        sheet.recode("M4", row.result, "infant", row.source)


def recode_maternal_death(sheet: Worksheet) -> None:
    """A death in or after pregnancy takes a code of the obstetric chapter, unless its cause is excluded from it."""
    facts = sheet.facts
    if facts.sex == "M" or not (facts.age is None or CHILDBEARING[0] <= facts.age < CHILDBEARING[1]):
        return
    row = sheet.cause.recode_for["maternal"]
    if row and row.result != "keep":
        sheet.recode("M4", row.result, "maternal", row.source)
    cause = sheet.cause.code
    if facts.pregnancy == "43 days to 1 year" and cause[0] == "O" and cause[:3] not in ("O96", "O97"):
        kind = "9" if cause == "O95" else "1" if cause in codes("@indirect_obstetric") else "0"
        sheet.recode("M4", f"O96.{kind}", "late maternal")
