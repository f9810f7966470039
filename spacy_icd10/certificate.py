"""A death certificate, and its way into and out of the text of a Doc."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import date
from functools import lru_cache
from itertools import repeat
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any, NamedTuple

from . import values
from .values.breaks import on_one_line, unwrapped

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# A longer certificate is not coded, and goes to review. The US form holds about 1,000 characters.
MAX_LENGTH = 20_000

# A slot is where a line stands: Part I counts from 0, and these two sort after it.
PART2 = 1_000_000
INJURY = PART2 + 1

_LABEL = re.compile(
    r"[ \t]*(part[ \t]*(?:ii|i|1|2)|interval[ \t]*[a-z]|injury(?:[ \t_]*date)?"
    r"|age|sex|manner|year|pregnancy|tobacco|transport[ \t_]*role)[ \t]*: ?",
    re.I | re.A,
)
_READERS: dict[str, Callable[[str], Any]] = {
    "age": values.read_age,
    "sex": values.read_sex,
    "manner": values.read_manner,
    "year": values.read_year,
    "pregnancy": values.read_pregnancy,
    "tobacco": values.read_tobacco,
    "transport_role": values.read_transport_role,
    "injury_date": values.read_date,
}
_NEXT_LINE = -1
_CAUSE_LABELS = {"parti": _NEXT_LINE, "part1": _NEXT_LINE, "partii": PART2, "part2": PART2, "injury": INJURY}
_FACT_LABELS = {name.replace("_", ""): name for name in _READERS}
# The labels of facts as `to_text` writes them, which need no pattern to be recognised.
_WRITTEN_FACTS = frozenset(
    [name.replace("_", " ").capitalize() for name in _READERS] + [f"Interval {c}" for c in ascii_lowercase]
)
_LONGEST_CACHED = 1000
_NOT_GIVEN = (None, "")


def slot_name(slot: int) -> str:
    """ "line_a", "line_b" and so on, "part2" or "injury"."""
    if slot >= PART2:
        return "part2" if slot == PART2 else "injury"
    return f"line_{ascii_lowercase[slot] if slot < len(ascii_lowercase) else slot + 1}"


@dataclass(frozen=True, slots=True)
class Certificate:
    """One certificate, with Part I from the immediate cause down.

    Facts are kept as given ("3 months", "female", "A"). One that cannot be read sends the certificate to
    review. `year` may be the whole date of death, which tells more exactly how old an injury was.
    """

    part1: Sequence[str] = ()
    part2: str = ""
    age: float | str | None = None
    sex: str | int | None = None
    manner: str | None = None
    year: int | str | None = None
    injury: str = ""
    intervals: Sequence[str] = ()
    pregnancy: str | int | None = None
    tobacco: str | bool | None = None
    transport_role: str | None = None
    injury_date: str | date | None = None

    def __post_init__(self) -> None:
        if type(self.part1) is not tuple or None in self.part1:
            object.__setattr__(self, "part1", _as_lines(self.part1))
        if type(self.intervals) is not tuple or None in self.intervals:
            object.__setattr__(self, "intervals", _as_lines(self.intervals))

    def to_text(self) -> str:
        """The text form. A field stays on one line and keeps its length, so offsets in it stay true.

        A line break in a cause becomes a semicolon, or a space where it only wraps a phrase.
        """
        lines = list(self.part1)
        while lines and not lines[-1]:
            lines.pop()
        if ":" in "".join(lines):
            lines = [f"Part I: {line}" if _LABEL.match(line) else line for line in lines]
        if self.part2:
            lines.append(f"Part II: {self.part2}")
        if any(self.intervals):
            lines += [f"Interval {c}: {text}" for c, text in zip(ascii_lowercase, self.intervals) if text]
        if self.injury:
            lines.append(f"Injury: {self.injury}")
        # Written out, as a loop takes twice the time and this runs for every certificate.
        if self.age not in _NOT_GIVEN:
            lines.append(f"Age: {self.age}")
        if self.sex not in _NOT_GIVEN:
            lines.append(f"Sex: {self.sex}")
        if self.manner not in _NOT_GIVEN:
            lines.append(f"Manner: {self.manner}")
        if self.year not in _NOT_GIVEN:
            lines.append(f"Year: {self.year}")
        if self.pregnancy not in _NOT_GIVEN:
            lines.append(f"Pregnancy: {self.pregnancy}")
        if self.tobacco not in _NOT_GIVEN:
            lines.append(f"Tobacco: {self.tobacco}")
        if self.transport_role:
            lines.append(f"Transport role: {self.transport_role}")
        if self.injury_date:
            lines.append(f"Injury date: {self.injury_date}")
        text = "\n".join(lines)
        if text and (text.count("\n") >= len(lines) or "\r" in text):
            if len(text) > MAX_LENGTH:  # it is not read
                return text
            return self._without_breaks().to_text()
        return text

    def _without_breaks(self) -> "Certificate":
        causes: dict[str, Any] = {
            "part1": tuple(map(on_one_line, self.part1)),
            "part2": on_one_line(str(self.part2 or "")),
            "injury": on_one_line(str(self.injury or "")),
            "intervals": tuple(unwrapped(str(text)) for text in self.intervals),
        }
        facts = {
            name: unwrapped(str(given)) for name in _READERS if (given := getattr(self, name)) is not None
        }
        return Certificate(**(facts | causes))

    @classmethod
    def from_columns(cls, count: int, columns: Mapping[str, Iterable[Any]]) -> list["Certificate"]:
        """Many certificates from the values of each field, several times as fast as one by one.

        `part1` and `intervals` must hold tuples of texts.
        """
        certificates = list(map(object.__new__, repeat(cls, count)))
        for field in fields(cls):
            column = columns.get(field.name, repeat(field.default))
            deque(map(getattr(cls, field.name).__set__, certificates, column), maxlen=0)
        return certificates

    def to_doc(self, nlp: "Language") -> "Doc":
        return nlp.make_doc(self.to_text())


def _as_lines(lines: str | Sequence[str | None]) -> tuple[str, ...]:
    return (lines,) if isinstance(lines, str) else tuple([line or "" for line in lines])


class Facts(NamedTuple):
    """What a certificate says beside its causes. None is unknown."""

    age: float | None = None  # in years
    sex: str | None = None  # "M" or "F"
    manner: str | None = None  # one of values.ALL_MANNERS
    year: int | None = None
    pregnancy: str | None = None  # "no", "pregnant", "within 42 days" or "43 days to 1 year"
    tobacco: bool | None = None  # whether the certifier ticked that it contributed, or probably did
    transport_role: str | None = None  # "driver", "passenger" or "pedestrian"
    years_since_injury: float | None = None  # the least that the dates of injury and death allow
    intervals: tuple[tuple[int, float], ...] = ()  # years from onset to death, for each slot that says


class Form:
    """What the text of a certificate says.

    `lines` holds (slot, offset, text) for each line with a cause, and `unreadable` names the facts that are
    given but cannot be read.
    """

    __slots__ = ("age", "facts", "intervals", "lines", "manner", "sex", "too_long", "unreadable", "year")

    def __init__(self, text: str) -> None:
        self.too_long = len(text) > MAX_LENGTH
        if self.too_long:
            text = ""
        elif "\r" in text:
            text = text.replace("\r\n", " \n").replace("\r", "\n")
        lines: list[tuple[int, int, str]] = []
        labelled = []
        start = slot = 0
        for line in text.split("\n"):
            if ":" not in line:
                if line:
                    lines.append((slot, start, line))
                slot += 1
            elif (head := line.partition(":")[0]) in _WRITTEN_FACTS:
                labelled.append(line)
            elif head == "Part II":
                cut = 9 if line[8:9] == " " else 8
                lines.append((PART2, start + cut, line[cut:]))
            else:
                name, cut = _label(line)
                place = _CAUSE_LABELS.get(name) if name else _NEXT_LINE
                if place is None:
                    labelled.append(line)
                else:
                    lines.append((slot if place == _NEXT_LINE else place, start + cut, line[cut:]))
                    slot += place == _NEXT_LINE
            start += len(line) + 1
        self.lines = lines
        stated = "\n".join(labelled)
        facts, self.unreadable = (_known_facts if len(stated) < _LONGEST_CACHED else _read_facts)(stated)
        self.facts = facts
        self.age, self.sex, self.manner, self.year = facts[:4]
        self.intervals = dict(facts.intervals) if facts.intervals else {}


def _label(line: str) -> tuple[str, int]:
    """A line's label in lower case without spaces, or "", and where the rest of the line starts."""
    label = _LABEL.match(line)
    return ("".join(label[1].lower().replace("_", "").split()), label.end()) if label else ("", 0)


_UNREADABLE = object()


@lru_cache(4096)
def _read_fact(line: str) -> tuple[str, Any, str]:
    """The name and the value of the fact on a labelled line, and the value as written."""
    label, cut = _label(line)
    written = line[cut:]
    if label not in _FACT_LABELS:
        return label, values.read_interval(written), written
    name = _FACT_LABELS[label]
    try:
        return name, _READERS[name](written), written
    except ValueError:
        return name, _UNREADABLE, written


def _read_facts(stated: str) -> tuple[Facts, tuple[str, ...]]:
    """The facts on these labelled lines, and the names of those that cannot be read."""
    found: dict[str, Any] = {}
    intervals: dict[int, float] = {}
    unreadable: tuple[str, ...] = ()
    death = ""
    for name, value, written in map(_read_fact, stated.split("\n") if stated else ()):
        if value is _UNREADABLE:
            unreadable += (name,)
        elif name in _READERS:
            found[name] = value
            if name == "year":
                death = written
        elif value is not None:
            intervals[ascii_lowercase.index(name[-1])] = value
    if (injured := found.pop("injury_date", None)) and death:
        with suppress(ValueError):  # a year among other words is no date
            if died := values.read_date(death):
                found["years_since_injury"] = values.years_between(injured, died)
    return Facts(**found, intervals=tuple(intervals.items())), unreadable


# Certificates share few sets of facts, so most are never read again.
_known_facts = lru_cache(16384)(_read_facts)
