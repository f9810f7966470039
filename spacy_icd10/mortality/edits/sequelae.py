"""Late effects: what began a year or more before death, or is said to be old, is coded as its sequelae."""

from ...certificate import INJURY, PART2
from .draft import Draft, Entry
from .injuries import ASPIRATIONS, LATE_EVENTS, POISONINGS
from .tables import Codes, Forms

_FOUR_WEEKS = 28.5 / 365.25
_INFARCTIONS = Codes("I21-I22")
_STROKES, _RESIDUA = Codes("I60-I64"), Codes("G81 G83 R13 R47")
DISEASES = Forms(
    "I60 > I69.0; I61 > I69.1; I62 > I69.2; I63 > I69.3; I64 > I69.4; I21-I22 > I25.8; A80 > B91; "
    "I00-I02 > I09.9; "
    "A83-A86 > B94.1; G00 G03.0 G03.2-G04 G06 G08 > G09; A17 > B90.0; A18.1 > B90.1; A18.0 > B90.2; "
    "A18 > B90.8; A15-A16 A19 > B90.9; A30 > B92; A71 > B94.0; E55.0 > E64.3"
)
# These can stay active for years, so only words make them past.
_CHRONIC = Codes("A15-A19 A30 A71 E55.0")
_INJURIES = Forms(
    "S00 > T90.0; S01 > T90.1; S02 > T90.2; S04 > T90.3; S05 > T90.4; S06 > T90.5; S00-S09 > T90.9; "
    "S14.0-S14.1 S24.0-S24.1 S34.0-S34.1 T09.3 > T91.3; S12 S22.0-S22.1 S32.0 T08 > T91.1; S22 S32 > T91.2; "
    "S11 S21 S31 T09.1 > T91.0; S26-S27 > T91.4; S36-S37 > T91.5; S10-S39 T09 > T91.9; "
    "S42 S52 T10 > T92.1; S62 > T92.2; S40-S69 T11 > T92.9; S72 > T93.1; S82 S92 T12 > T93.2; "
    "S70-S99 T13 > T93.9; T00-T07 > T94.0; T14 > T94.1; T20-T35 > T95.9; T36-T50 > T96; T51-T65 > T97; "
    "T66-T78 > T98.1"
)
_EVENTS = Forms(
    "V02-V04 V09.0 V09.2 V12-V14 V19.0-V19.2 V19.4-V19.6 V20-V79 V83-V86 V87.0-V87.8 V88.0-V88.8 V89.0 V89.2 "
    "> Y85.0; V01-V99 > Y85.9; W00-X59 > Y86; X60-X84 > Y87.0; X85-Y09 > Y87.1; Y10-Y34 > Y87.2; "
    "Y35 > Y89.0; Y36 > Y89.1"
)
_HARM = Codes("S00-T14 T20-T78 T90-T98 V01-W77 W81-Y36 Y85-Y87 Y89")
_SUBSTANCES = Codes("T36-T65")
_PARALYSES = Codes("G82.2 G82.5")


def _years(draft: Draft, entry: Entry) -> float:
    """The interval of its line. A line without one is at least as old as the lines that it caused."""
    if entry.slot >= PART2:
        return 0
    intervals = dict(draft.facts.intervals)
    above = (years for slot, years in intervals.items() if slot < entry.slot)
    return intervals[entry.slot] if entry.slot in intervals else max(above, default=0)


def _caused_something_old(draft: Draft, entry: Entry) -> bool:
    return entry.slot < PART2 and any(
        other.is_remote and other.level < entry.level for other in draft.entries
    )


def _is_left_by(residuum: Entry, stroke: Entry) -> bool:
    return residuum.part == stroke.part and residuum.level <= stroke.level


def late_diseases(draft: Draft) -> None:
    residua = [entry for entry in draft.having(_RESIDUA) if entry.is_remote]
    for entry in draft.worded(DISEASES):
        years = 0 if entry.code in _CHRONIC else _years(draft, entry)
        if entry.is_remote:
            draft.recode(entry, DISEASES[entry.code], "the words put it in the past")
        elif entry.code in _STROKES and any(_is_left_by(each, entry) for each in residua):
            draft.recode(entry, DISEASES[entry.code], "what it caused is said to be old or residual")
        elif entry.code in _INFARCTIONS and years > _FOUR_WEEKS:
            draft.recode(entry, DISEASES[entry.code], "it began over four weeks before death")
        elif years >= 1:
            draft.recode(entry, DISEASES[entry.code], "it began a year or more before death")


def late_injuries(draft: Draft) -> None:
    """An old injury makes its event old, and an old event its injuries."""
    harms = draft.worded(_HARM)
    late = [entry for entry in harms if _is_late(draft, entry)]
    is_dated = (draft.facts.years_since_injury or 0) >= 1
    if not late and not is_dated:
        return
    main = draft.main_part(_HARM)
    if is_dated or any(entry.slot == INJURY for entry in late):
        late += [
            entry for entry in harms if entry.part in (main, INJURY) and (is_dated or not _is_poison(entry))
        ]
    late += _same_sequence([e for e in harms if e.part == 0 and not _is_poison(e)], late)
    for part in (0, PART2):
        parts = (part, INJURY) if part == main else (part,)
        late += _partners([entry for entry in harms if entry.part in parts], late)
    told = [entry for entry in harms if entry.part == main and not _is_poison(entry)]
    if told and all(entry in late for entry in told):
        late += [entry for entry in harms if entry.slot == INJURY and not _is_poison(entry)]
    for entry in late:
        form = _INJURIES[entry.code] or _EVENTS[entry.code]
        draft.recode(entry, form, "the injury was a year or more before death")
    if draft.is_us:
        for entry in draft.worded(_PARALYSES):
            if any(other in late for other in draft.beneath(entry)):
                draft.recode(entry, "T91.3", "the paralysis is the late effect of an injury")


def _is_poison(entry: Entry) -> bool:
    return entry.code in _SUBSTANCES or entry.code in POISONINGS or entry.code in ASPIRATIONS


def _is_late(draft: Draft, entry: Entry) -> bool:
    if entry.is_remote or entry.code in LATE_EVENTS or "T90" <= entry.code < "T99":
        return True
    # Years beside a poisoning are those of the habit, and not of the dose that killed.
    return not _is_poison(entry) and (
        _caused_something_old(draft, entry) or (bool(draft.facts.intervals) and _years(draft, entry) >= 1)
    )


def _same_sequence(harms: list[Entry], late: list[Entry]) -> list[Entry]:
    """In Part I, what caused an old injury is older still, and the injuries just above are its own."""
    level = min((entry.level for entry in harms if entry in late), default=None)
    if level is None:
        return []
    if not any(entry.level < level and entry.code >= "V" for entry in harms):
        while any(entry.level == level - 1 for entry in harms):
            level -= 1
    return [entry for entry in harms if entry.level >= level]


def _partners(harms: list[Entry], late: list[Entry]) -> list[Entry]:
    """The events of a part all of whose injuries are old, or the injuries of one all of whose events are."""
    found = []
    for is_poison in (False, True):
        injuries = [entry for entry in harms if entry.code < "V" and _is_poison(entry) == is_poison]
        events = [entry for entry in harms if entry.code >= "V" and _is_poison(entry) == is_poison]
        for known, others in ((injuries, events), (events, injuries)):
            if known and all(entry in late for entry in known):
                found += others
    return found
