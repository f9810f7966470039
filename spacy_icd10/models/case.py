"""A certificate on its way through the models."""

from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple

from ..certificate import Form
from ..text.line import Line

# A model's log-odds for a code, then its evidence: a line of `Case.read`, and the first and last word in it.
# A certificate has dozens, and a named tuple takes ten times as long to make.
Proposal = tuple[float, int, int, int]


class Decision(NamedTuple):
    """A code that the pipeline gives."""

    probability: float
    source: str
    line: int
    first: int
    last: int


class Match(NamedTuple):
    """A dictionary term found in a line."""

    first: int
    last: int
    term: str
    codes: tuple[str, ...]


class Term(NamedTuple):
    """A phrase with its codes, to learn from. `weight` is how often to show it, against other terms."""

    text: str
    codes: tuple[str, ...]
    weight: float = 1.0


State = dict[str, Any]  # what a model saves: plain values and arrays


class Case(Form):
    """A certificate with its normalised lines, what each model made of it and, in training, its labels."""

    __slots__ = (
        "candidates",
        "confidence",
        "decisions",
        "gold",
        "gold_underlying",
        "lot",
        "matches",
        "proposals",
        "read",
        "review",
        "runners_up",
        "uncoded",
        "underlying",
        "underlying_scores",
    )

    def __init__(self, text: str, normalize: Callable[[str], Line]) -> None:
        Form.__init__(self, text)
        self.read = [normalize(line[2]) for line in self.lines]
        self.matches: list[list[Match]] | None = None
        self.proposals: dict[str, dict[str, Proposal]] = {}
        self.underlying_scores: dict[str, float] = {}
        self.candidates: dict[str, float] = {}  # the learned combiner's probabilities
        self.decisions: dict[str, Decision] | None = None
        self.underlying: str | None = None
        self.confidence: float | None = None
        self.runners_up: list[tuple[str, float]] = []
        self.uncoded: list[tuple[int, int, int]] = []  # line, first word, last word
        self.review: list[str] = []
        self.gold: tuple[str, ...] = ()
        self.gold_underlying: str | None = None
        self.lot = 1.0  # a fixed random number below 1, by which training certificates are split

    def words(self, line: int, first: int, last: int) -> tuple[int, int, str]:
        """The start and end within their line of some words, and their text as it was written."""
        read = self.read[line]
        start, end = read.offsets[first][0], read.offsets[last][1]
        return start, end, read.text[start:end]

    def line_by_line(self) -> "list[Case]":
        """Each line as a certificate of its own, for a model that was trained on lines."""
        cases = []
        for index, (_, offset, text) in enumerate(self.lines):
            case = copy(self)
            case.lines, case.read = [(0, offset, text)], [self.read[index]]
            case.matches = self.matches and [self.matches[index]]
            case.proposals = {}
            cases.append(case)
        return cases
