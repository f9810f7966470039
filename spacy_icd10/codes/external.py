"""How an external cause follows from the mechanism, the substances and the intent."""

from collections.abc import Iterable
from functools import lru_cache

from .spelling import Ranges

INTENTS = ("accident", "suicide", "homicide", "undetermined")
ALL_INTENTS = (*INTENTS, "legal intervention", "war")
INJURIES = Ranges("S00-T98")
DRUGS = Ranges("T36-T50")
SUBSTANCES = Ranges("T36-T65")
TRAUMA = Ranges("S00-T35, T66-T79")  # neither poisonings, complications of care nor sequelae
FRACTURES = Ranges("S02, S12, S22, S32, S42, S52, S62, S72, S82, S92, T02, T08, T10, T12, T14.2")

_CODES_OF_INTENT = [
    Ranges(codes)
    for codes in (
        "V01-X59 Y85-Y86",
        "X60-X84 Y87.0 U03",
        "X85-Y09 Y87.1 U01-U02",
        "Y10-Y34 Y87.2",
        "Y35 Y89.0",
        "Y36 Y89.1",
    )
]
# Substances, and a poisoning by them under each of ALL_INTENTS. The drugs come first.
_POISONINGS = [
    (Ranges(substances), tuple(event.split()))
    for substances, event in (
        ("T36-T38 T41 T45-T50", "X44 X64 X85 Y14 Y35.6 Y36.7"),
        ("T39", "X40 X60 X85 Y10 Y35.6 Y36.7"),
        ("T42-T43", "X41 X61 X85 Y11 Y35.6 Y36.7"),
        ("T40", "X42 X62 X85 Y12 Y35.6 Y36.7"),
        ("T44", "X43 X63 X85 Y13 Y35.6 Y36.7"),
        ("T55-T57 T61-T62 T64 T65.0-T65.8", "X49 X69 X89 Y19 Y35.6 Y36.7"),
        ("T54", "X49 X69 X86 Y19 Y35.6 Y36.7"),
        ("T65.9", "X49 X69 X90 Y19 Y35.6 Y36.7"),
        ("T51", "X45 X65 X89 Y15 Y35.6 Y36.7"),
        ("T52-T53", "X46 X66 X89 Y16 Y35.6 Y36.7"),
        ("T58-T59", "X47 X67 X88 Y17 Y35.2 Y36.7"),
        ("T60", "X48 X68 X87 Y18 Y35.6 Y36.7"),
    )
]
# Accidents are told apart more finely than other intents. A row holds the accidents of one mechanism, and
# the mechanism under each of ALL_INTENTS. The first row that holds a code is its own.
_MECHANISMS = [
    (Ranges(accidents), tuple(event.split()))
    for accidents, event in (
        ("X59", "X59.9 X84 Y09 Y34 Y35.7 Y36.9"),  # unspecified means
        ("X58", "X58 X83 Y08 Y33 Y35.6 Y36.4"),  # other specified means
        ("W34", "W34 X74 X95 Y24 Y35.0 Y36.4"),  # other and unspecified firearms
        ("W32", "W32 X72 X93 Y22 Y35.0 Y36.4"),  # handguns
        ("W33", "W33 X73 X94 Y23 Y35.0 Y36.4"),  # rifles and shotguns
        ("W75-W84", "W76 X70 X91 Y20 Y35.6 Y36.4"),  # hanging, strangulation and suffocation
        ("W65-W74 V90 V92", "W74 X71 X92 Y21 Y35.6 Y36.4"),  # drowning
        ("W35-W40", "W40 X75 X96 Y25 Y35.1 Y36.2"),  # explosions
        ("X00-X09", "X09 X76 X97 Y26 Y35.6 Y36.3"),  # smoke and fire
        ("X10-X19", "X19 X77 X98 Y27 Y35.6 Y36.3"),  # steam and hot objects
        ("W25-W29 W45-W46", "W26 X78 X99 Y28 Y35.4 Y36.4"),  # sharp objects
        ("W20-W22", "W22 X79 Y00 Y29 Y35.3 Y36.4"),  # blunt objects
        ("W50-W52", "W50 X83 Y04 Y33 Y35.6 Y36.4"),  # bodily force
        ("W10-W17", "W17 X80 Y01 Y30 Y35.6 Y36.4"),  # from a height
        ("W19", "W19 X80 Y08 Y30 Y35.6 Y36.4"),  # an unspecified fall
        ("V20-V79 V83-V89", "V89.2 X82 Y03 Y32 Y35.6 Y36.4"),  # a crash
        ("V01-V04 V06-V19", "V09.9 X81 Y03 Y31 Y35.6 Y36.4"),  # before a moving vehicle
        ("V05 V81-V82", "V05.9 X81 Y02 Y31 Y35.6 Y36.4"),  # before a train
        ("V01-X57", "X58 X83 Y08 Y33 Y35.6 Y36.4"),
        ("Y85-Y86", "Y86 Y87.0 Y87.1 Y87.2 Y89.0 Y89.1"),  # sequelae
    )
]
_EVENT_OF = {code: event for _, event in reversed(_POISONINGS) for code in event[:4]} | {
    code: event for _, event in reversed(_MECHANISMS) for code in event
}
_EVENT_OF |= {"Y35.2": _EVENT_OF["X47"], "Y36.7": _EVENT_OF["X49"]}
DRUG_POISONINGS = frozenset(code for _, codes in _POISONINGS[:5] for code in codes[:4])


@lru_cache(4096)
def intent_of(code: str) -> str | None:
    """Which of ALL_INTENTS an external cause has. None for other codes, and for complications of care."""
    return next((intent for intent, codes in zip(ALL_INTENTS, _CODES_OF_INTENT) if code in codes), None)


@lru_cache(8192)
def with_intent(code: str, manner: str) -> str:
    """The code of the same event under one of ALL_INTENTS. A code that has no twin is returned as it is."""
    if intent_of(code) in (None, manner):
        return code
    kinds = (event for accidents, event in _MECHANISMS if code in accidents)
    event = _EVENT_OF.get(code) or _EVENT_OF.get(code[:3]) or next(kinds, None)
    return event[ALL_INTENTS.index(manner)] if event else code


def unspecified_event(injury: str, manner: str) -> str:
    """The external cause of an injury of which nothing is known but the manner."""
    return "X59.0" if manner == "accident" and injury in FRACTURES else with_intent("X59.9", manner)


def poisonings(substances: Iterable[str], manner: str = "accident") -> list[str]:
    """The external causes of a poisoning by these T codes. Drugs of several classes share one code."""
    named = set(substances)
    if any(code in DRUGS and code != "T50.9" for code in named):
        named.discard("T50.9")  # "drugs", beside those that are named
    events = [event for ranges, event in _POISONINGS if any(code in ranges for code in named)]
    drugs = [event for event in events if event[0] in DRUG_POISONINGS]
    if len(drugs) > 1:
        events = [_POISONINGS[0][1], *(event for event in events if event not in drugs)]
    return list(dict.fromkeys(event[ALL_INTENTS.index(manner)] for event in events))
