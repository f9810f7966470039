"""The edits: from the codes of each phrase to the entity axis of the whole certificate.

A phrase is coded from its words alone. The edits add what the rest of the certificate says: the manner,
the age, a pregnancy, the intervals, the other lines, and the code set and year in force.
"""

from collections.abc import Sequence
from functools import lru_cache

from ...certificate import INJURY, PART2, Facts
from ...codes.code_set import CodeSet
from ...codes.external import ALL_INTENTS
from ..mentions import Mention
from . import cancers, events, infants, injuries, mothers, poisonings, sequelae
from .draft import Draft, Dropped, Entry, Origin
from .tables import Codes

__all__ = ["Dropped", "Origin", "apply_edits"]

# What a code may call for. Most certificates call for nothing, and these flags show that at once.
_FOREIGN, _HARM, _OBSTETRIC, _PERINATAL, _MAY_BE_HARM, _MAY_BE_LATE, _LUNG, _SITE, _PRIMARY, _NO_CAUSE = (
    1 << n for n in range(10)
)
_ALWAYS = _FOREIGN | _HARM | _OBSTETRIC | _PERINATAL
_CANCERS = _LUNG | _SITE | _PRIMARY
_FLAGGED = (
    (_HARM, Codes("S00-T79 T90-T98 U01-U03 V01-Y36 Y85-Y87 Y89")),
    (_OBSTETRIC, mothers.OBSTETRIC),
    (_PERINATAL, Codes("P00-P96")),
    (_MAY_BE_HARM, injuries.TRAUMATIC_FORMS),
    (_MAY_BE_HARM, poisonings.DRUG_USE),
    (_MAY_BE_LATE, sequelae.DISEASES),
    (_NO_CAUSE, Codes("R99")),
    (_LUNG, cancers.LUNG),
    (_PRIMARY, cancers.OTHER_PRIMARIES),
)
_MANNERS = frozenset(ALL_INTENTS)
_PREGNANT = ("pregnant", "within 42 days")
_UNCHANGED = [tuple(map(Origin, range(count))) for count in range(32)]
_MANY = 64  # mentions
_TOBACCO = Codes("F17")


class _Flags(dict[str, int]):
    """The flags of each code under one code set and year, worked out when first asked for."""

    def __init__(self, code_set: CodeSet, year: int | None) -> None:
        self._code_set, self._year = code_set, year

    def __missing__(self, code: str) -> int:
        flags = sum({flag for flag, codes in _FLAGGED if code in codes})
        if code in cancers.SECONDARY_FORMS and not flags & _LUNG:
            flags |= _SITE
        if code == "B34.2" or self._code_set.convert(code, self._year) != code:
            flags |= _FOREIGN
        return self.setdefault(code, flags)


_flags_of = lru_cache(512)(_Flags)


def apply_edits(
    mentions: Sequence[Mention], facts: Facts, code_set: CodeSet, dropped: list[Dropped] | None = None
) -> tuple[Sequence[Mention], Sequence[Origin]]:
    """The edited mentions, in the order of the form, and where each came from.

    Mentions that are left out are appended to `dropped`, each with its reason.
    """
    flags_of = _flags_of(code_set, facts.year)
    flags = 0
    is_dated = bool(facts.intervals)
    for mention in mentions:
        flags |= flags_of[mention.code]
        if mention.is_remote:
            is_dated = True
    age = facts.age
    if (
        flags & _ALWAYS
        or (flags & _MAY_BE_LATE and is_dated)
        or (flags & _NO_CAUSE and len(mentions) > 1)
        or (flags & _MAY_BE_HARM and facts.manner in _MANNERS)
        or (flags & _CANCERS).bit_count() > 1
        or (age is not None and age < 1)
        or facts.pregnancy in _PREGNANT
        or facts.tobacco
    ):
        draft = Draft(mentions, facts, code_set.name == "us")
        _edit(draft, flags)
        _bring_into_code_set(draft, code_set, flags_of)
        if dropped is not None:
            dropped += draft.dropped
        if draft.dropped or any(entry.reason for entry in draft.entries):
            edited = [
                Mention(e.code, e.slot, e.level, e.is_remote, e.is_primary, e.is_written)
                for e in draft.entries
            ]
            return edited, [Origin(entry.index, entry.reason) for entry in draft.entries]
    count = len(mentions)
    return mentions, _UNCHANGED[count] if count < len(_UNCHANGED) else tuple(map(Origin, range(count)))


def _edit(draft: Draft, flags: int) -> None:
    facts = draft.facts
    if len(draft.entries) > _MANY:
        _drop_repeats(draft)
    if flags & _NO_CAUSE and any(entry.code != "R99" for entry in draft.entries):
        for entry in draft.worded(("R99",)):
            draft.drop(entry, "it says nothing beside a stated cause")
    if facts.age < 1 if facts.age is not None else flags & _PERINATAL:
        infants.infant_forms(draft)
    if flags & _PERINATAL and (facts.age is None or facts.age >= 1):
        infants.adult_forms(draft)
    if facts.pregnancy in _PREGNANT or (
        flags & (_OBSTETRIC | _PERINATAL) and draft.having(mothers.OBSTETRIC)
    ):
        mothers.obstetric_forms(draft)
    if flags & _HARM or (flags & _MAY_BE_HARM and facts.manner in _MANNERS):
        _edit_injuries(draft)
    if flags & _MAY_BE_LATE:
        sequelae.late_diseases(draft)
    if (flags & _CANCERS).bit_count() > 1:
        cancers.secondary_forms(draft)
    if facts.tobacco and draft.is_us and draft.entries and not draft.having(_TOBACCO):
        reason = "F17.9 is added: the certifier ticked that tobacco contributed."
        place = sum(entry.slot != INJURY for entry in draft.entries)
        draft.entries.insert(place, Entry("F17.9", PART2, PART2, False, False, False, None, reason, True))


def _drop_repeats(draft: Draft) -> None:
    """The edits compare worded mentions in pairs, which a runaway text would make slow."""
    first: dict[tuple[str, int, bool], Entry] = {}
    for entry in [entry for entry in draft.entries if not entry.is_written]:
        if (kept := first.setdefault((entry.code, entry.slot, entry.is_remote), entry)) is not entry:
            draft.drop(entry, "the line gives it already", kept)


def _edit_injuries(draft: Draft) -> None:
    intent, why = events.find_intent(draft)
    poisonings.drug_use_as_injury(draft)
    injuries.make_traumatic(draft)
    injuries.make_pathological(draft)
    injuries.tell_heat_from_cold(draft)
    sequelae.late_injuries(draft)
    poisonings.follow_substances(draft, intent)
    events.merge_events(draft, intent)
    injuries.add_missing_events(draft)
    events.follow_transport_role(draft)
    events.follow_intent(draft, intent, why)


def _bring_into_code_set(draft: Draft, code_set: CodeSet, flags_of: _Flags) -> None:
    year = draft.facts.year
    for entry in [entry for entry in draft.entries if flags_of[entry.code] & _FOREIGN]:
        if entry.code == "B34.2" and draft.having(("U07.1",)):
            draft.recode(entry, "U07.1", "the coronavirus is that of COVID-19")
        where = f"the {code_set.name} code set" + (f" in {year}" if year and draft.is_us else "")
        if code := code_set.convert(entry.code, year):
            draft.recode(entry, code, f"that is its code in {where}")
        else:
            draft.drop(entry, f"it has no counterpart in {where}")
