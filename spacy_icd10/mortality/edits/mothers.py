"""Conditions that have a code of their own in pregnancy and the puerperium.

The rules that select the underlying cause give the others theirs (O96, O98 and O99).
"""

from ...certificate import PART2
from ...codes.external import ALL_INTENTS
from .draft import Draft, Entry
from .tables import Codes, Forms

OBSTETRIC = Codes("O00-O95 O98-O99")
_EITHER = (
    "E10 > O24.0; E11 > O24.1; E14 > O24.9; E40-E46 > O25; I10 > O16; I11 > O10.1; I12 > O10.2; "
    "I13 > O10.3; I26 > O88.2; K72 K76 > O26.6; R96-R99 > O95"
)
_FORMS = {
    None: Forms(_EITHER),
    "pregnant": Forms(
        f"{_EITHER}; G08 I63.6 I67.6 > O22.5; I80.1-I80.3 > O22.3; N10 N12 > O23.0; N39.0 > O23.4; "
        "N93.9 R58 > O46.9; O15.9 > O15.0"
    ),
    "within 42 days": Forms(
        f"{_EITHER}; A40-A41 N71 N73 R57.2 > O85; D65 > O72.3; G08 I63.6 I67.6 > O87.3; I42.0 I42.9 > O90.3; "
        "I80.1-I80.3 > O87.1; N10 N12 N39.0 > O86.2; N17 > O90.4; N93.9 R58 > O72.1"
    ),
}
_AFTER_DELIVERY = Codes("O15.2 O70-O73 O80-O92")
_ABORTIONS = Codes("O00-O08")
_WOMB = Forms("S37.6 > O71.1")
_EVENTS = Codes("V01-Y36")
# These say that she was pregnant or was delivered, and not what went wrong.
_NO_CAUSE = Codes("O26.9 O30 O75.9 O80-O84 O90.9 O95 Y83 Z32-Z39")


def obstetric_forms(draft: Draft) -> None:
    facts = draft.facts
    if (
        facts.sex == "M"
        or facts.manner in ALL_INTENTS
        or not 10 <= (30 if facts.age is None else facts.age) <= 55
    ):
        return
    if facts.pregnancy == "43 days to 1 year":
        return
    period = facts.pregnancy if facts.pregnancy in _FORMS else None
    if period is None and draft.having(_AFTER_DELIVERY):
        period = "within 42 days"
    forms = _FORMS[None if draft.having(_ABORTIONS) else period]
    # A coder who typed an obstetric code has chosen the form of the others too.
    is_coded = any(entry.is_written for entry in draft.having(OBSTETRIC))
    for entry in draft.worded(_WOMB) if not draft.having(_EVENTS) else ():
        draft.recode(entry, _WOMB[entry.code], "the womb ruptured in pregnancy or labour")
    causes_of: dict[int, list[Entry]] = {}  # by level
    for entry in reversed(draft.having(forms)):
        if (entry.is_written and is_coded) or (entry.slot >= PART2 and entry.code[0] == "R"):
            continue
        # Sepsis due to pneumonia is not puerperal, and a complication of haemorrhage needs no other code.
        if entry.level not in causes_of:
            causes_of[entry.level] = [other for other in draft.beneath(entry) if other.code not in _NO_CAUSE]
        causes, form = causes_of[entry.level], forms[entry.code]
        if not causes or (form in ("O15.0", "O88.2") and all(other.code in OBSTETRIC for other in causes)):
            draft.recode(entry, form, "the death was in pregnancy or within 42 days of it")
