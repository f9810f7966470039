"""Which of the FHIR records about one death counts, after its updates and voids."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import void

NATIONAL_ID = re.compile(r"\d{4}[A-Z]{2}\d{6}", re.A)

SUBMISSION, UPDATE, CODING = "submission", "update", "coding"


class Event(NamedTuple):
    """What one bundle says about a death."""

    kind: str  # SUBMISSION, UPDATE, CODING, or why its row is void whatever the others say
    keys: tuple[str, ...]  # the death's id in the message and in the record, which may differ
    file: int
    time: float | None
    is_message: bool
    block: int = 1  # how many certificate numbers in a row a void covers


class History:
    """Within a file, events count in their order. Between files, their times count too."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._events = events
        self.reasons = [kind if kind not in (SUBMISSION, UPDATE, CODING) else "" for kind, *_ in events]
        self.coded_by: dict[int, int] = {}  # the event that carries each death's latest official codes
        about: dict[str, list[int]] = defaultdict(list)
        for i, event in enumerate(events):
            for key in () if self.reasons[i] else event.keys:
                about[key].append(i)
        self._apply_voids(about)
        for same in about.values():
            self._keep_latest([i for i in same if not self.reasons[i]])

    def _apply_voids(self, about: dict[str, list[int]]) -> None:
        for position, event in enumerate(self._events):
            for key in _covered(event, about) if event.kind == void.VOID else ():
                for i in about.get(key, ()):
                    if not self._follows(i, position):
                        self.reasons[i] = void.VOIDED

    def _follows(self, first: int, second: int) -> bool:
        a, b = self._events[first], self._events[second]
        return first > second and (
            a.file == b.file or (a.time is not None and b.time is not None and a.time > b.time)
        )

    def _latest(self, positions: Sequence[int]) -> int:
        events = [self._events[i] for i in positions]
        if len({event.file for event in events}) > 1 and all(event.time is not None for event in events):
            return max(positions, key=lambda i: (self._events[i].time, i))
        return positions[-1]

    def _keep_latest(self, same: Sequence[int]) -> None:
        codings = [i for i in same if self._events[i].kind == CODING]
        deaths = [i for i in same if self._events[i].kind != CODING]
        records = deaths or codings
        updates = [i for i in records if self._events[i].kind == UPDATE]
        # A message may be sent again. Plain records that share an id are kept, as in any table.
        if updates or any(self._events[i].is_message for i in records):
            latest = self._latest(updates or records)
            for i in records:
                self.reasons[i] = "" if i == latest else void.REPLACED
        if deaths and codings:
            self.coded_by |= dict.fromkeys([i for i in deaths if not self.reasons[i]], self._latest(codings))
            for i in codings:
                self.reasons[i] = void.CODES_ONLY


def _covered(event: Event, known: dict[str, list[int]]) -> Iterator[str]:
    for key in event.keys:
        if event.block <= 1 or not NATIONAL_ID.fullmatch(key):
            yield key
        elif event.block < len(known):
            yield from (f"{key[:6]}{int(key[6:]) + step:06}" for step in range(event.block))
        else:
            last = f"{key[:6]}{min(int(key[6:]) + event.block - 1, 999_999):06}"
            yield from (other for other in known if key <= other <= last and len(other) == len(key))
