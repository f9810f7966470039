"""Injuries: conditions that an event makes traumatic, and the event that every injury must have."""

from ...certificate import INJURY, PART2
from ...codes import external
from .draft import Draft, Entry
from .tables import Codes, Forms

EVENTS = Codes("U01-U03 V01-Y36 Y85-Y87 Y89.0-Y89.1")
POISONINGS = Codes("X40-X49 X60-X69 X85-X90 Y10-Y19")
ASPIRATIONS = Codes("W78-W80")
LATE_EVENTS = Codes("U02 Y85-Y89")
TRAUMA = Codes("S00-T35 T66-T79")
# These also come with a poisoning, a drowning or a treatment, and then need no event of their own.
INCIDENTAL = Codes("T17 T71 T78-T79")

TRAUMATIC_FORMS = Forms(
    "I62.0 > S06.5; I62.1 > S06.4; I60 > S06.6; I61 I62.9 > S06.8; G93.6 > S06.1; "
    "J93.8-J93.9 > S27.0; J94.2 > S27.1"
)
_FORCE = Codes("S00-T14 V01-W64 X59 X72-X75 X78-X84 X93-X96 X99-Y09 Y22-Y25 Y28-Y36")
_UNDER_THE_SKULL = Codes("I62.0-I62.1")
_NATURAL_BLEEDING = Codes("C00-C96 F14-F15 I10-I15 I63-I64 I67 I72 Q28 T36-T50")
_SUFFOCATIONS = Codes("W75-W77 W81-W84 X70 X91 Y20")
_FRACTURES = Codes(external.FRACTURES)
_WEAK_BONES = Forms("M80-M81 > M80.9; C40-C41 C79.5 C90.0 M83 M84.4 M88 > M84.4")
_CARE = Codes("Y40-Y84 Y88 U12")
_INTOXICATIONS = Codes("X40-X45")
_REACTIONS = Codes("T78")
_CORROSIONS = Codes("T27-T28 T30.4-T30.7 T32")
_HEAT, _COLD = Codes("T67"), Codes("T33-T35 T68")
_MISADVENTURES = Codes("Y60-Y69")
_LATE_INJURIES = Codes("T90-T97 T98.0-T98.2")
# Injuries whose name is also that of their mechanism.
_OWN_EVENTS = Forms(
    "T17 > W80; T33-T35 T68-T69 > X31; T67 > X30; T71 > W84; T73.0 > X53; T73.1 > X54; T74 > Y07.9; "
    "T75.0 > X33; T75.1 > W74; T75.4 > W87"
)


def make_traumatic(draft: Draft) -> None:
    """Bleeding in the head or chest is an injury where force, and no disease, is given as its cause."""
    for entry in draft.worded(TRAUMATIC_FORMS):
        if _follows_force(draft, entry):
            draft.recode(entry, TRAUMATIC_FORMS[entry.code], "it follows an injury")
    if suffocations := draft.having(_SUFFOCATIONS):
        for entry in draft.worded(("R09.0",)):
            if any(other.level >= entry.level and other.slot != PART2 for other in suffocations):
                draft.recode(entry, "T71", "it follows a suffocation")


def _follows_force(draft: Draft, entry: Entry) -> bool:
    forces = [
        other
        for other in draft.having(_FORCE)
        if other.slot != PART2 or entry.is_remote or not other.is_remote
    ]
    beneath = draft.beneath(entry)
    nearest = next((other for other in beneath if other in forces or other.code in _NATURAL_BLEEDING), None)
    if nearest in forces:
        return True
    if not forces and any(other.code in _CARE for other in beneath):
        return False  # as under warfarin
    is_external = draft.facts.manner in external.ALL_INTENTS
    if entry.code in _UNDER_THE_SKULL and (is_external or (forces and entry.slot != PART2)):
        return True
    if nearest or any(other.level < entry.level and other.code >= "V" for other in forces if not entry.part):
        return False  # a disease caused it, or it caused the fall
    if any(other.part == entry.part or other.slot == INJURY or entry.slot == INJURY for other in forces):
        return True
    # The manner alone is enough only where nothing else on the certificate would account for the manner.
    return (
        is_external
        and entry.code[:3] != "I61"
        and not beneath
        and not any(
            other.code[:2] == "F1" or other.code >= "T15" for other in draft.entries if other not in forces
        )
    )


def make_pathological(draft: Draft) -> None:
    """A fracture that is put down to a disease of bone, and to no event, is no injury."""
    if draft.facts.manner in external.ALL_INTENTS or not (diseases := draft.having(_WEAK_BONES)):
        return
    if any(entry.code not in ASPIRATIONS and entry.code != "X59.0" for entry in draft.having(EVENTS)):
        return
    for entry in draft.worded(_FRACTURES):
        if causes := [other for other in diseases if other.part == entry.part and other.level >= entry.level]:
            draft.recode(entry, _WEAK_BONES[causes[0].code], f"the fracture is due to {causes[0].code}")
    if not draft.having(_FRACTURES):
        for entry in draft.worded(("X59.0",)):
            draft.drop(entry, "the fracture is pathological")


def tell_heat_from_cold(draft: Draft) -> None:
    """Bare "exposure" is coded as cold. Beside a heat stroke it was heat."""
    if draft.having(_HEAT) and not draft.having(_COLD):
        for entry in draft.worded(("T69.9", "X31")):
            draft.recode(entry, "X30" if entry.code == "X31" else "T67.9", "the harm was done by heat")


def add_missing_events(draft: Draft) -> None:
    """Every injury has an external cause. Where no words give one, it is the unspecified one."""
    has_any = bool(draft.having(EVENTS) or draft.having(_CARE))  # which is enough for a typed code
    # Part I before Part II, and its lowest injury first: the event began the sequence.
    for entry in sorted(
        draft.having(TRAUMA), key=lambda each: (each.code in INCIDENTAL, each.part, -each.level)
    ):
        if not (has_any if entry.is_written else _has_event(draft, entry)):
            has_any = True
            has_fracture = any(other.part == entry.part for other in draft.having(_FRACTURES))
            event = _OWN_EVENTS[entry.code] or ("X59.0" if has_fracture else "X59.9")
            draft.add(event, entry, f"no event is named for the injury {entry.code}")
    for entry in draft.worded(("X59.9",)):
        if any(entry.part in (other.part, INJURY) for other in draft.having(_FRACTURES)):
            draft.recode(entry, "X59.0", "the injury is a fracture")
    late = draft.having(_LATE_INJURIES)
    if late and not any(entry.is_written or entry.code in LATE_EVENTS for entry in draft.having(EVENTS)):
        draft.add("Y86", late[0], f"no event is named for the old injury {late[0].code}")


def _has_event(draft: Draft, injury: Entry) -> bool:
    events = draft.having(EVENTS)
    if injury.code in _REACTIONS and draft.facts.manner not in external.ALL_INTENTS and draft.beneath(injury):
        return True  # a disease, such as a burst cyst, set it off
    if injury.slot < PART2:  # an intoxication in Part II only contributed
        events = [event for event in events if event.slot != PART2 or event.code not in POISONINGS]
    if injury.code == "T71" and draft.facts.manner == "accident":  # as when the drunk lie face down
        events = [event for event in events if event.code not in _INTOXICATIONS]
    if injury.code in INCIDENTAL:
        return bool(events or draft.having(_CARE))
    is_corrosion = injury.code in _CORROSIONS
    return bool(draft.having(_MISADVENTURES)) or any(
        is_corrosion
        if event.code in POISONINGS
        else event.code not in ASPIRATIONS and event.code not in LATE_EVENTS
        for event in events
    )
