"""How an external cause follows from the substances and the manner of death."""

from collections.abc import Iterable
from functools import lru_cache

from .spelling import Ranges

INTENTS = ("accident", "suicide", "homicide", "undetermined")
INJURIES = Ranges("S00-T98")
DRUGS = Ranges("T36-T50")
SUBSTANCES = Ranges("T36-T65")
TRAUMA = Ranges("S00-T35, T66-T79")  # neither poisonings, complications of care nor sequelae
_FRACTURES = Ranges("S02, S12, S22, S32, S42, S52, S62, S72, S82, S92, T02, T08, T10, T12, T14.2")

# The same event under each of INTENTS. The first row that holds a code is its own.
_POISONINGS = [
    (Ranges("T36-T38, T41, T45-T50"), ("X44", "X64", "X85", "Y14")),
    (Ranges("T39"), ("X40", "X60", "X85", "Y10")),
    (Ranges("T42-T43"), ("X41", "X61", "X85", "Y11")),
    (Ranges("T40"), ("X42", "X62", "X85", "Y12")),
    (Ranges("T44"), ("X43", "X63", "X85", "Y13")),
    (Ranges("T54-T57, T61-T62, T64-T65"), ("X49", "X69", "X89", "Y19")),
    (Ranges("T51"), ("X45", "X65", "X89", "Y15")),
    (Ranges("T52-T53"), ("X46", "X66", "X89", "Y16")),
    (Ranges("T58-T59"), ("X47", "X67", "X88", "Y17")),
    (Ranges("T60"), ("X48", "X68", "X87", "Y18")),
]
_EVENTS = [
    *(codes for _, codes in _POISONINGS),
    ("W76", "X70", "X91", "Y20"),  # hanging and strangulation
    ("W74", "X71", "X92", "Y21"),  # drowning
    ("W32", "X72", "X93", "Y22"),  # handgun
    ("W33", "X73", "X94", "Y23"),  # rifle or shotgun
    ("W34", "X74", "X95", "Y24"),  # other firearm
    ("W40", "X75", "X96", "Y25"),  # explosives
    ("X09", "X76", "X97", "Y26"),  # smoke and fire
    ("W26", "X78", "X99", "Y28"),  # sharp object
    ("W17", "X80", "Y01", "Y30"),  # from a height
    ("X59.9", "X84", "Y09", "Y34"),  # unspecified means
]
_EVENT_OF = {code: event for event in reversed(_EVENTS) for code in event}
# Accidents are told apart more finely than other intents.
_KINDS_OF_ACCIDENT = [
    (Ranges("V02-V09"), ("X81", "Y03", "Y31")),
    (Ranges("V20-V79, V87, V89"), ("X82", "Y03", "Y32")),
    *(
        (Ranges(codes), _EVENT_OF[usual][1:])
        for codes, usual in (
            ("W13-W15", "W17"),
            ("W25-W29", "W26"),
            ("W35-W39", "W40"),
            ("W65-W73", "W74"),
            ("W75, W83-W84", "W76"),
            ("X00-X08", "X09"),
        )
    ),
]
DRUG_POISONINGS = frozenset(code for _, codes in _POISONINGS[:5] for code in codes)


@lru_cache(4096)
def _event(code: str) -> tuple[str, ...] | None:
    others = ((code, *twins) for accidents, twins in _KINDS_OF_ACCIDENT if code in accidents)
    return _EVENT_OF.get(code) or next(others, None)


def with_intent(code: str, manner: str) -> str:
    """The code of the same event under one of INTENTS. A code that has no such twin is returned as it is."""
    event = _event(code)
    return event[INTENTS.index(manner)] if event else code


def unspecified_event(injury: str, manner: str) -> str:
    """The external cause of an injury of which nothing is known but the manner."""
    return "X59.0" if manner == "accident" and injury in _FRACTURES else with_intent("X59.9", manner)


def intent_of(code: str) -> str | None:
    event = _event(code)
    return INTENTS[event.index(code)] if event else None


def poisonings(substances: Iterable[str], manner: str = "accident") -> list[str]:
    """The external causes of a poisoning by these T codes. Drugs of several classes share one code."""
    named = set(substances)
    if any(code in DRUGS and code != "T50.9" for code in named):
        named.discard("T50.9")  # "drugs", beside those that are named
    events = [event for ranges, event in _POISONINGS if any(code in ranges for code in named)]
    drugs = [event for event in events if event[0] in DRUG_POISONINGS]
    if len(drugs) > 1:
        events = [_POISONINGS[0][1], *(event for event in events if event not in drugs)]
    return list(dict.fromkeys(event[INTENTS.index(manner)] for event in events))
