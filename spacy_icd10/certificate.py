"""A death certificate, and its way into and out of the text of a Doc."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import TYPE_CHECKING, Any, NamedTuple

from . import values

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

# A longer certificate is not coded, and goes to review. The US form holds about 1,000 characters.
MAX_LENGTH = 20_000

# A slot is where a line stands: Part I counts from 0, and these two sort after it.
PART2 = 1_000_000
INJURY = PART2 + 1

_LABEL = re.compile(
    r"[ \t]*(part[ \t]*(?:ii|i|1|2)|interval[ \t]*[a-z]|injury|age|sex|manner|year)[ \t]*: ?", re.I | re.A
)
_READERS: dict[str, Callable[[str], Any]] = {
    "age": values.read_age,
    "sex": values.read_sex,
    "manner": values.read_manner,
    "year": values.read_year,
}


def slot_name(slot: int) -> str:
    """ "line_a", "line_b" and so on, "part2" or "injury"."""
    if slot >= PART2:
        return "part2" if slot == PART2 else "injury"
    return f"line_{ascii_lowercase[slot] if slot < len(ascii_lowercase) else slot + 1}"


@dataclass(frozen=True, slots=True)
class Certificate:
    """One certificate, with Part I from the immediate cause down.

    Age, sex, manner and year are kept as given ("3 months", "female", "A"). One that cannot be read
    sends the certificate to review.
    """

    part1: Sequence[str] = ()
    part2: str = ""
    age: float | str | None = None
    sex: str | int | None = None
    manner: str | None = None
    year: int | str | None = None
    injury: str = ""
    intervals: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name in ("part1", "intervals"):
            lines = getattr(self, name)
            lines = (lines,) if isinstance(lines, str) else tuple(line or "" for line in lines)
            object.__setattr__(self, name, lines)

    def to_text(self) -> str:
        """The text form. Line breaks in a field become spaces one for one, so offsets in it stay true."""
        lines = [f"Part I: {line}" if ":" in line and _is_labelled(line) else line for line in self.part1]
        while lines and not lines[-1]:
            lines.pop()
        if self.part2:
            lines.append(f"Part II: {self.part2}")
        lines += [f"Interval {c}: {text}" for c, text in zip(ascii_lowercase, self.intervals) if text]
        for label, value in (
            ("Injury", self.injury),
            ("Age", self.age),
            ("Sex", self.sex),
            ("Manner", self.manner),
            ("Year", self.year),
        ):
            if value is not None and value != "":
                lines.append(f"{label}: {value}")
        return "\n".join(map(_one_line, lines))

    def to_doc(self, nlp: "Language") -> "Doc":
        return nlp.make_doc(self.to_text())


def _one_line(text: str) -> str:
    return text.replace("\n", " ").replace("\r", " ")


def _is_labelled(line: str) -> bool:
    return _LABEL.match(_one_line(line)) is not None


class Facts(NamedTuple):
    """What a certificate says beside its causes. None is unknown."""

    age: float | None = None  # in years
    sex: str | None = None  # "M" or "F"
    manner: str | None = None  # one of values.MANNERS
    year: int | None = None
    pregnancy: str | None = None  # "no", "pregnant", "within 42 days" or "43 days to 1 year"
    tobacco: bool | None = None  # whether the certifier ticked that it contributed, or probably did
    transport_role: str | None = None  # "driver", "passenger" or "pedestrian"
    years_since_injury: float | None = None  # the least that the dates of injury and death allow
    intervals: tuple[tuple[int, float], ...] = ()  # years from onset to death, for each slot that says


class Form:
    """What the text of a certificate says. `lines` holds (slot, offset, text) for each line with a cause."""

    __slots__ = ("age", "intervals", "lines", "manner", "sex", "too_long", "unreadable", "year")

    def __init__(self, text: str) -> None:
        self.lines: list[tuple[int, int, str]] = []
        self.intervals: dict[int, float] = {}
        self.age: float | None = None
        self.sex: str | None = None
        self.manner: str | None = None
        self.year: int | None = None
        self.unreadable: tuple[str, ...] = ()
        self.too_long = len(text) > MAX_LENGTH
        if self.too_long:
            return
        if "\r" in text:
            text = text.replace("\r\n", " \n").replace("\r", "\n")
        start = slot = 0
        for line in text.split("\n"):
            label = _LABEL.match(line) if ":" in line else None
            if label is None:
                if line:
                    self.lines.append((slot, start, line))
                slot += 1
            else:
                name, cut = "".join(label[1].lower().split()), label.end()
                if name in _READERS:
                    self._read(name, line[cut:])
                elif name in ("parti", "part1"):
                    self.lines.append((slot, start + cut, line[cut:]))
                    slot += 1
                elif not name.startswith("interval"):
                    self.lines.append((INJURY if name == "injury" else PART2, start + cut, line[cut:]))
                elif (years := values.read_interval(line[cut:])) is not None:
                    self.intervals[ascii_lowercase.index(name[-1])] = years
            start += len(line) + 1

    @property
    def facts(self) -> Facts:
        return Facts(self.age, self.sex, self.manner, self.year, intervals=tuple(self.intervals.items()))

    def _read(self, name: str, value: str) -> None:
        try:
            setattr(self, name, _READERS[name](value))
        except ValueError:
            self.unreadable += (name,)
