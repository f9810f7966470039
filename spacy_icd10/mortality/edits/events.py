"""One event from its several mentions, with the intent that the manner of death gives it."""

from collections.abc import Sequence

from ...certificate import PART2
from ...codes import external
from ...codes.external import intent_of, with_intent
from ..mentions import Mention
from .draft import Draft, Entry
from .injuries import ASPIRATIONS, EVENTS, INCIDENTAL, LATE_EVENTS, POISONINGS, TRAUMA
from .poisonings import SUBSTANCES
from .tables import Codes

# A vague accident, and those that say more of the same event. Other intents are compared as accidents.
_SAYS_MORE = [
    (Codes(vague), Codes(precise))
    for vague, precise in (
        ("W34", "W32-W33"),
        ("W19", "V01-W18 W66 W68 W70"),
        ("W18", "W00-W17"),
        ("W17", "W09-W16"),
        ("W22", "V01-W21 W50-W52"),
        ("W26", "W25 W27-W29"),
        ("W40", "W35-W39"),
        ("W74", "V01-V99 W65-W73"),
        ("W69", "V90 V92 W70"),
        ("W67", "W68"),
        ("W65", "W66"),
        ("W84", "V01-V99 W20 W23 W65-W83 X00-X09 X47"),
        ("W80", "W78-W79"),
        ("W87", "W85-W86 X33"),
        ("X09", "V01-V99 X00-X08"),
        ("X08", "X00-X06"),
        ("X29", "X20-X28"),
        ("X58", "V01-W77 W81-X39"),
        ("Y86", "Y85"),
        ("Y85.9", "Y85.0"),
        ("V99 V89.9", "V01-V88 V89.0-V89.3 V90-V98"),
        ("V89.0-V89.3", "V01-V88"),
        ("V87-V88", "V01-V86"),
        ("V09.9", "V01-V06 V09.0-V09.3"),
        ("V09", "V01-V06"),
        *((f"V{tens}9.9", f"V{tens}9.0-V{tens}9.8") for tens in range(1, 8)),
        *((f"V{tens}9", f"V{tens}0-V{tens}8") for tens in range(1, 8)),
        ("V49.9", "V01-V39 V50-V86"),  # "car crash" does not say that the dead person sat in the car
        ("V94", "V90-V93"),
    )
]
_OCCUPANTS = Codes("V10-V79")
_UNKNOWN_VICTIM = Codes("V87.0-V87.8 V89.2 V89.9 V99")
# An event whose words state no intent has an accident's code. Only X59.9 says that it was an accident.
_FITTING_WORDS = {
    "accident": ("accident",),
    "suicide": ("accident", "suicide"),
    "homicide": ("accident", "homicide", "legal intervention", "war"),
}
_INTENT_MARKS = ("legal intervention", "war", "suicide", "homicide", "undetermined")


def find_intent(draft: Draft) -> tuple[str, str]:
    """The intent of the death, and why. Part II is passed over: it may tell of an earlier attempt."""
    stated = {intent_of(entry.code) for entry in draft.having(EVENTS) if entry.slot != PART2}
    manner = draft.facts.manner
    # Most forms have no box for a legal intervention or a war, and certifiers tick homicide.
    is_refined = manner == "homicide" and not stated.isdisjoint(("legal intervention", "war"))
    if manner in external.ALL_INTENTS and not is_refined:
        return manner, f"the manner is {manner}"
    intent = next((intent for intent in _INTENT_MARKS if intent in stated), "accident")
    return intent, f"the certificate states {intent}"


def against_the_manner(mentions: Sequence[Mention], manner: str | None) -> str | None:
    """An event whose words state another intent than the manner, which the edits then give it."""
    if manner not in _FITTING_WORDS:
        return None
    events = (each for each in mentions if each.slot != PART2 and not each.is_written and each.code in EVENTS)
    fitting = _FITTING_WORDS[manner]
    return next(
        (
            e.code
            for e in events
            if intent_of(e.code) not in fitting or (e.code == "X59.9" and manner != "accident")
        ),
        None,
    )


def merge_events(draft: Draft, intent: str) -> None:
    """Mentions of one event become one, which keeps the detail and stands lowest in Part I."""
    if len(events := draft.worded(EVENTS)) < 2:
        return
    for vague in sorted(events, key=lambda entry: not _is_unspecified(entry)):
        if vague not in draft.entries:
            continue
        others = [e for e in draft.having(EVENTS) if e is not vague and _covers(draft, e, vague, intent)]
        if not others:
            continue
        precise = min(others, key=lambda entry: (entry.slot == PART2, entry.code in POISONINGS, -entry.level))
        why = f"{precise.code} tells of the same event"
        is_lower = vague.part == precise.part and vague.level > precise.level and not _is_unspecified(vague)
        if (vague.part < precise.part or is_lower) and not precise.is_written:
            draft.recode(vague, precise.code, why)
            draft.drop(precise, "the event stands where the sequence gives it", vague)
        else:
            draft.drop(vague, why, precise)


def _is_unspecified(entry: Entry) -> bool:
    return with_intent(entry.code, "accident")[:3] == "X59"


def _covers(draft: Draft, precise: Entry, vague: Entry, intent: str) -> bool:
    """Whether `precise` says all that `vague` does."""
    if _is_earlier_act(precise, intent) or _is_earlier_act(vague, intent):
        return False
    if not _is_unspecified(vague):
        first, second = with_intent(precise.code, "accident"), with_intent(vague.code, "accident")
        return first == second or any(second in less and first in more for less, more in _SAYS_MORE)
    if precise.code in POISONINGS or precise.code in ASPIRATIONS or precise.code in LATE_EVENTS:
        # These account for no wound, and in Part II they are not what Part I speaks of.
        is_wounded = any(entry.code not in INCIDENTAL for entry in draft.having(TRAUMA))
        return not is_wounded and (precise.slot != PART2 or vague.part != 0)
    return precise.code != "X59.9" or vague.code != "X59.0"


def _is_earlier_act(entry: Entry, intent: str) -> bool:
    return entry.slot == PART2 and intent_of(entry.code) not in ("accident", intent)


def follow_intent(draft: Draft, intent: str, why: str) -> None:
    """Events take the intent of the death, but for those that only stand beside the fatal one."""
    events = draft.having(EVENTS)
    for entry in events:
        if entry.is_written or _is_earlier_act(entry, intent):
            continue
        others = [other for other in events if other is not entry and other.slot != PART2]
        if entry.code in POISONINGS:
            # Who is shot while drunk was not poisoned by the assailant.
            is_aside = intent not in ("suicide", "undetermined") and entry.slot == PART2
        else:
            is_aside = entry.slot == PART2 or entry.code in ASPIRATIONS
        if is_aside and others:
            continue
        code = with_intent(entry.code, intent)
        if code == "X89":  # an assault tells corrosives and unnamed chemicals apart
            named = external.poisonings((each.code for each in draft.having(SUBSTANCES)), intent)
            code = next((each for each in named if each in ("X86", "X89", "X90")), code)
        draft.recode(entry, code, why)


def follow_transport_role(draft: Draft) -> None:
    """The tick box says who the dead person was in a crash, where the words do not."""
    role = draft.facts.transport_role
    for entry in draft.worded(EVENTS) if role else ():
        draft.recode(entry, _with_role(entry.code, role), f"the dead person was a {role}")


def _with_role(code: str, role: str | None) -> str | None:
    if role == "pedestrian":
        if code in _OCCUPANTS and code.endswith("9.9"):
            return "V0" + "1223344"[int(code[1]) - 1] + ".1"  # the vehicle that was named
        return ("V09.9" if code in ("V89.9", "V99") else "V09.2") if code in _UNKNOWN_VICTIM else None
    if code == "V86.9":
        return "V86.5" if role == "driver" else "V86.6"
    if code not in _OCCUPANTS:
        return None
    # For each fourth character that leaves the role open, the driver's and the passenger's.
    if code[2] == "9":
        digits = {"2": "01", "6": "45"}
    else:
        digits = {"2": "01", "9": "45"} if code < "V30" else {"3": "01", "9": "56"}
    pair = digits.get(code[4:])
    return f"{code[:4]}{pair[role != 'driver']}" if pair else None
