"""A certificate's mentions while they are being edited, with the reason for each change."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from ...certificate import INJURY, PART2, Facts
from ...value import Value
from ..mentions import Mention


class Origin(Value):
    """Where an edited mention came from."""

    index: int | None  # of the input mention; None if a tick box alone gave it
    reason: str = ""  # why it differs from that mention, or was added beside it


class Dropped(Value):
    """An input mention that has no place after the edits."""

    index: int
    reason: str
    into: int | None = None  # the input mention that now stands for it too


@dataclass(slots=True, eq=False)
class Entry:
    """A mention that may be changed."""

    code: str
    slot: int
    level: int
    is_remote: bool
    is_primary: bool
    is_written: bool
    index: int | None
    reason: str = ""
    is_added: bool = False

    @property
    def part(self) -> int:
        """0 in Part I, else PART2 or INJURY."""
        return self.slot if self.slot >= PART2 else 0


class Draft:
    """The entries of one certificate, in the order of the form."""

    def __init__(self, mentions: Sequence[Mention], facts: Facts, is_us: bool) -> None:
        self.entries = [
            Entry(m.code, m.slot, m.level, m.is_remote, m.is_primary, m.is_written, index)
            for index, m in enumerate(mentions)
        ]
        self.facts = facts
        self.is_us = is_us
        self.dropped: list[Dropped] = []

    def having(self, codes: Container[str]) -> list[Entry]:
        return [entry for entry in self.entries if entry.code in codes]

    def worded(self, codes: Container[str]) -> list[Entry]:
        """As `having`, without the codes that a coder typed."""
        return [entry for entry in self.entries if entry.code in codes and not entry.is_written]

    def beneath(self, entry: Entry) -> list[Entry]:
        """What is given as its cause: the lower levels of Part I."""
        return [other for other in self.entries if entry.level < other.level and other.slot < PART2]

    def main_part(self, codes: Container[str]) -> int:
        """The part that the injury description tells of: Part II, if only that holds any of these codes."""
        return min((entry.part for entry in self.having(codes) if entry.slot != INJURY), default=0)

    def recode(self, entry: Entry, code: str | None, why: str) -> None:
        """Gives an entry another code. None leaves it as it is."""
        if code is not None and code != entry.code:
            entry.reason = f"{entry.reason} {entry.code} becomes {code}: {why}.".lstrip()
            entry.code = code

    def drop(self, entry: Entry, why: str, into: Entry | None = None) -> None:
        self.entries.remove(entry)
        if entry.index is not None and not entry.is_added:
            reason = f"{entry.code} is left out: {why}."
            self.dropped.append(Dropped(entry.index, reason, into.index if into else None))

    def add(self, code: str, after: Entry, why: str) -> Entry:
        reason = f"{code} is added: {why}."
        entry = Entry(code, after.slot, after.level, after.is_remote, False, False, after.index, reason, True)
        self.entries.insert(self.entries.index(after) + 1, entry)
        return entry
