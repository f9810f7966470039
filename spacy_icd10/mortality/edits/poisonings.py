"""The external cause of a poisoning follows from its substances."""

from ...certificate import INJURY, PART2
from ...codes import external
from .draft import Draft, Entry
from .injuries import EVENTS, POISONINGS
from .tables import Codes, Forms

SUBSTANCES = Codes("T36-T62 T64-T65")
_DRUGS = Codes(external.DRUGS)
_UNNAMED = ("T50.9", "T65.9")
_ADVERSE_EFFECTS = Codes("Y40-Y69 U12")
_FUMES = Codes("T58 T59.8-T59.9")
_GASSINGS = Codes("X47 X67 X88 Y17")
_FIRES = Codes("W35-W40 X00-X09 X75-X76 X96-X97 Y25-Y26")
_BURNS = Codes("T20-T31")
DRUG_USE = Forms("F11 > T40.6; F12 > T40.7; F14 > T40.5; F15 > T43.6; F13 F16 F19 > T50.9")
_VENOMS = Forms("T63.0-T63.1 > X20; T63.2 > X22; T63.3 > X21; T63.5-T63.6 > X26; T63 > X29")


def drug_use_as_injury(draft: Draft) -> None:
    """Where drug use is all that is said of how an injury occurred, the injury was a poisoning."""
    if draft.facts.manner not in external.INTENTS or any(entry.code >= "S" for entry in draft.entries):
        return
    uses = draft.worded(DRUG_USE)
    if any(entry.slot == INJURY for entry in uses):
        for entry in uses:
            draft.add(DRUG_USE[entry.code] or "", entry, "drug use is given as the injury")


def follow_substances(draft: Draft, intent: str) -> None:
    """Each kind of substance gets one event, and drugs of several classes share theirs."""
    if (venoms := draft.having(_VENOMS)) and not draft.having(EVENTS):
        draft.add(_VENOMS[venoms[0].code] or "X29", venoms[0], f"it is the source of {venoms[0].code}")
    if not (substances := _poisons(draft, intent)):
        return
    unused = draft.worded(POISONINGS)
    placed: dict[str, Entry] = {}
    # Drugs in Part II only contributed, so they do not change the event of those in Part I.
    main = min((entry.part for entry in substances if entry.slot != INJURY), default=0)
    first = {entry.code for entry in substances if entry.part == main and entry.code in _DRUGS}
    # After a bare "drug overdose", those in Part II say which drugs they were.
    groups = [(0, PART2, INJURY)] if first == {"T50.9"} else [(main, INJURY), (0 if main else PART2,)]
    for parts in groups:
        here = [entry for entry in substances if entry.part in parts]
        for code in external.poisonings(entry.code for entry in here):
            if code not in placed:
                own = [entry for entry in here if _kind(external.poisonings([entry.code])[0]) == _kind(code)]
                placed[code] = _place(draft, code, own, unused)
    for entry in unused:
        same = [event for code, event in placed.items() if _kind(code) == _kind(entry.code)]
        if same or _kind(entry.code) in ("drugs", "X49"):
            keeper = (same or list(placed.values()))[0]
            draft.drop(entry, f"the substances give {keeper.code}", keeper)


def _kind(event: str) -> str:
    return "drugs" if event in external.DRUG_POISONINGS else external.with_intent(event, "accident")[:3]


def _place(draft: Draft, code: str, substances: list[Entry], unused: list[Entry]) -> Entry:
    """The event of these substances: the one that the words gave beside them, or else a new one."""
    why = "it is the event for " + ", ".join(dict.fromkeys(entry.code for entry in substances))
    part = min(entry.part for entry in substances)
    given = [entry for entry in unused if _kind(entry.code) == _kind(code) and entry.part <= part]
    if not given:
        return draft.add(code, [entry for entry in substances if entry.part == part][-1], why)
    event = min(given, key=lambda entry: (entry.part, -entry.level))
    unused.remove(event)
    if _kind(code) == "drugs":
        draft.recode(event, external.with_intent(code, external.intent_of(event.code) or "accident"), why)
    return event


def _poisons(draft: Draft, intent: str) -> list[Entry]:
    """The substances that need an event of poisoning."""
    substances = draft.having(SUBSTANCES)
    if any(entry.is_written and entry.code >= "V" for entry in draft.entries):
        substances = [entry for entry in substances if not entry.is_written]
    if _from_fire(draft, [entry for entry in substances if entry.code in _FUMES]):
        substances = [entry for entry in substances if entry.code not in _FUMES]
    if intent == "accident" and draft.having(_ADVERSE_EFFECTS) and not draft.having(POISONINGS):
        substances = [entry for entry in substances if entry.code not in _DRUGS]
    # "Overdose" or "poisoning" says no more than a substance that is named. "Drugs and alcohol" does.
    named = [entry for entry in substances if entry.code not in _UNNAMED]
    if any(entry.code[:3] != "T51" and entry.slot != PART2 for entry in named):
        return named
    if any(entry.code != "T65.9" and entry.slot != PART2 for entry in substances):
        return [entry for entry in substances if entry.code != "T65.9"]
    return substances


def _from_fire(draft: Draft, fumes: list[Entry]) -> bool:
    """Smoke and carbon monoxide beside a fire, or beside burns, are the fire's doing."""
    fires = draft.having(_FIRES)
    if fumes and not fires and draft.having(_BURNS):
        fires = [draft.add("X09", fumes[0], "burns with smoke or carbon monoxide come from a fire")]
    for entry in draft.worded(_GASSINGS) if fires else ():
        if entry.part < fires[0].part:
            draft.recode(entry, fires[0].code, "the fumes came from the fire")
        else:
            draft.drop(entry, "the fumes came from the fire", fires[0])
    return bool(fires)
