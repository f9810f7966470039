"""The plain values that stage 1's models take and give."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ..codes.code_set import CodeSet
from ..value import Value

State = dict[str, Any]  # what a model saves: plain values and arrays

# A model's opinion on a phrase: a code, its probability, and the first and last word that speak for it.
Guess = tuple[str, float, int, int]


class Proposal(Value):
    """A code that a component proposes for a phrase. `first` and `last` count the phrase's words from 0."""

    code: str
    probability: float
    first: int
    last: int
    source: str  # the component's name

    def decided(self, reason: str) -> "Decision":
        return Decision(self.code, self.probability, self.first, self.last, self.source, reason)


class Decision(Value):
    """A code that a phrase is given or refused, with the reason as it stood when that was decided."""

    code: str
    probability: float
    first: int
    last: int
    source: str
    reason: str


class Outcome(Value):
    """What became of the codes proposed for a phrase."""

    given: tuple[Decision, ...]  # in the order of their words
    refused: tuple[Decision, ...]  # likeliest first


class Term(NamedTuple):
    """A wording with its codes, to learn from. `weight` is how often to show it, against other terms."""

    text: str
    codes: tuple[str, ...]
    weight: float = 1.0


TermSource = Callable[[CodeSet], Iterable[Term]]


class Lesson(NamedTuple):
    """Normalised phrases that between them earn some codes. Which earns which may be unknown."""

    phrases: tuple[str, ...]
    codes: tuple[str, ...]
    allowed: frozenset[str] = frozenset()  # further codes that would be no error
