"""The same words have other codes in a newborn, in a mother and in anybody else."""

from .draft import Draft
from .tables import Codes, Forms

NEONATAL = 28 / 365.25 - 1e-9
_FIRST_WEEK = 7 / 365.25

# The codes on the left all but vanish from NCHS's and Brazil's lines at ages under 28 days.
NEWBORN_FORMS = Forms(
    "A15-A19 > P37.0; A32 > P37.2; A35 > A33; A40.1 > P36.0; A40 > P36.1; A41.0 > P36.2; "
    "A41.1-A41.2 > P36.3; A41.4 > P36.5; A41.9 R57.2 > P36.9; A41 > P36.8; A51-A53 > A50.9; B00 > P35.2; "
    "B06 > P35.0; B25 > P35.1; B37 > P37.5; B50 > P37.3; B51-B54 > P37.4; B58 > P37.1; B99 > P39.9; "
    "D64.9 > P61.4; D65 > P60; E16.2 > P70.4; G91.9 > Q03.9; G93.1 I67.8 > P91.6; I10 > P29.2; "
    "I27.0 I27.2 > P29.3; I46.9 I49.9 R00.1 > P29.1; I50 > P29.0; I51.9 > Q24.9; I60 > P52.5; "
    "I61.4 > P52.6; I61.5 > P52.3; I61 > P52.4; I62.9 > P52.9; J12 > P23.0; J15.1 > P23.5; J15.2 > P23.2; "
    "J15.3 > P23.3; J15.5 > P23.4; J13-J15 > P23.6; J16.0 > P23.1; J18 > P23.9; J69.0 > P24.9; J80 > P22.0; "
    "J93.1-J93.9 > P25.1; J96 R09.2 > P28.5; J98.1 > P28.1; J98.2 > P25.0; J98.4 > P28.8; K55.3 > P77; "
    "K56.6 > P76.9; K63.1 > P78.0; K65 > P78.1; K92.2 > P54.3; N39.0 > P39.3; R04.8 > P26.9; R06.0 > P22.9; "
    "R06.8 > P28.4; R09.0 > P21.9; R17 > P59.9; R56.8 > P90; R58 > P54.9; R60.1 > P83.2"
)
# NCHS keeps the general codes for these.
WHO_NEWBORN_FORMS = Forms("E86 > P74.1; N17 N19 > P96.0")
# In a natural death these are illnesses of the newborn, and no accidents.
NEWBORN_ILLNESSES = Forms("T17.9 > P24.9; T68 > P80.9; T71 > P21.9")
_THEIR_EVENTS = {"T17.9": ("W80",), "T68": ("X31",), "T71": ("W84",)}
# Malformations are presumed throughout the first year, and a mother's condition is coded by its effect.
INFANT_FORMS = Forms(
    "I35.0 > Q23.0; I37.0 > Q22.1; I51.0 > Q21.0; "
    "O00 > P01.4; O03 O06 > P01.8; O04 > P96.4; O10-O16 > P00.0; O23 > P00.1; "
    "O24.4 > P70.0; O24 > P70.1; O25 > P00.4; O30 > P01.5; O32.1 O64.1 > P03.0; O32 > P01.7; O34.3 > P01.0; "
    "O36.0 > P55.0; O36.3 O68 > P20.9; O36.4 > P95; O36.5 > P05.9; O40 > P01.3; O41.0 > P01.2; "
    "O41.1 > P02.7; O42 > P01.1; O43.0 > P02.3; O43 > P02.2; O44 > P02.0; O45-O46 O67 > P02.1; O48 > P08.2; "
    "O60 > P07.3; O62.3 > P03.5; O62 > P03.6; O33 O64-O66 > P03.1; O69.0 > P02.4; O69 > P02.5; "
    "O63 O71 > P03.8; O75 > P03.9; O82 > P03.4; O95 > P01.6; O98 > P00.2; O99.4-O99.5 > P00.3; O99 > P00.8"
)
# Only codes whose words need not speak of birth. "Neonatal sepsis" at 70 is left for a person to see.
ADULT_FORMS = Forms(
    "P22.0 > J80; P22.9 > R06.0; P24.9 > J69.0; P25.1 > J93.9; P26.9 > R04.8; P28.4 > R06.8; P28.5 > J96.9; "
    "P29.0 > I50.9; P29.1 > I46.9; P29.3 > I27.2; P52.3 > I61.5; P52.4 > I61.9; P52.9 > I62.9; P60 > D65; "
    "P77 > K55.3; P90 > R56.8; P91.6 > G93.1"
)
MOTHERS_FORMS = Forms(
    "P00.0 > O14.9; P01.0 > O34.3; P01.1 > O42.9; P01.2 > O41.0; P01.3 > O40; P01.5 > O30.0; P02.0 > O44.1; "
    "P02.1 > O45.9; P02.4 > O69.0; P02.7 > O41.1; P03.4 > O82.9; P95 > O36.4"
)
_PERINATAL = Codes("P00-P96")
# In the first year, most deaths with a malformation or a hypoxic-ischaemic encephalopathy are of newborns.
_EARLY = Codes("I67.8 Q00-Q99")
_MATERNAL = Codes("O00-O99")
_FROM_BIRTH = Codes("G80 P07 P10-P21 P27")
_OTHER_EVENTS = Codes("V01-W79 W81-W83 W85-X30 X32-Y36")


def infant_forms(draft: Draft) -> None:
    """An age of 0 may be any time in the first year. Then, as with no age, the codes decide."""
    age = draft.facts.age
    is_perinatal = bool(draft.having(_PERINATAL))
    may_be_mother = draft.facts.pregnancy not in (None, "no") or draft.having(_MATERNAL)
    if age is None and (may_be_mother or not is_perinatal):
        return
    for entry in draft.worded(INFANT_FORMS):
        draft.recode(entry, INFANT_FORMS[entry.code], "the death is an infant's")
    if age < NEONATAL if age else is_perinatal or draft.having(_EARLY):
        _newborn_forms(draft, age)


def _newborn_forms(draft: Draft, age: float | None) -> None:
    """What began after the first week is not perinatal. With no interval, it is taken to date from birth."""
    intervals = dict(draft.facts.intervals)
    tables = [NEWBORN_FORMS] if draft.is_us else [NEWBORN_FORMS, WHO_NEWBORN_FORMS]
    if draft.facts.manner in (None, "natural") and not draft.having(_OTHER_EVENTS):
        tables.append(NEWBORN_ILLNESSES)
    for table in tables:
        for entry in draft.worded(table):
            if age and age - intervals.get(entry.slot, age) > _FIRST_WEEK:
                continue
            its_event = _THEIR_EVENTS.get(entry.code, ())
            draft.recode(entry, table[entry.code], "the death is a newborn's")
            for event in draft.worded(its_event):
                draft.drop(event, "it is an illness of the newborn", entry)


def adult_forms(draft: Draft) -> None:
    """Perinatal codes that words gave to someone older. Harm that dates from birth keeps its code."""
    age, sex, pregnancy = draft.facts.age, draft.facts.sex, draft.facts.pregnancy
    if draft.having(_FROM_BIRTH):
        return
    may_be_mother = pregnancy is not None if age is None else 10 <= age <= 55
    if may_be_mother and sex != "M" and pregnancy != "no":
        for entry in draft.worded(MOTHERS_FORMS):
            draft.recode(entry, MOTHERS_FORMS[entry.code], "the death is the mother's")
    for entry in draft.worded(ADULT_FORMS) if age is not None else ():
        draft.recode(entry, ADULT_FORMS[entry.code], "the death is not an infant's")
