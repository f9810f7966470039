"""What goes into stage 2 and what comes out, as plain immutable values."""

from typing import NamedTuple

from ..certificate import Facts
from ..codes.code_set import CodeSet
from ..coding import Query
from ..value import Value
from .edits import Dropped, Origin
from .mentions import Mention
from .record_axis import LeftOut, RecordCode
from .rules import Selection, describe

SELECTORS = ("blend", "rules")
ACCEPT_LEVELS = ("code", "category", "113")
LEARNED = "learned"  # the rule of a cause for which the learned selector overruled the rules


class Doubts(Value):
    """What stage 1 was unsure of."""

    probabilities: tuple[float, ...] = ()  # one a mention; 1.0 for written codes and overrides
    # Codes that were not given: the index of the mention in their place or -1, the code, its probability.
    alternatives: tuple[tuple[int, str, float], ...] = ()
    uncoded: tuple[str, ...] = ()  # words left uncoded that call for review
    passed_over: int = 0  # how many other phrases have no code
    ambiguous: tuple[str, ...] = ()  # abbreviations
    unreadable: tuple[str, ...] = ()  # the names of facts, such as "age"
    too_long: bool = False
    unfamiliar: int = 0  # how many phrases have a word that training rarely showed


class Reading(Value):
    """A certificate as stage 1 read it."""

    mentions: tuple[Mention, ...]
    facts: Facts = Facts()
    doubts: Doubts = Doubts()


class Labelled(NamedTuple):
    """A reading with its official codes."""

    reading: Reading
    codes: tuple[str, ...]  # the record axis; empty if it is not known
    underlying: str | None
    code_set: str
    source: str  # "text", or the name of a file of codes
    extra_codes: tuple[str, ...] = ()  # the office's own, beside those of the code set
    # The official cause, where it rests on more than the text and `underlying` is what the text supports.
    official: str | None = None


class Settings(NamedTuple):
    code_set: CodeSet
    selector: str = "blend"  # one of SELECTORS
    accept_level: str = "code"  # one of ACCEPT_LEVELS
    agreement: float = 0.97  # the share of accepted certificates that should be right at that level


class Verdict(Value):
    """What a certificate means. Indices are of `mentions`, and `origins` leads back to the reading's."""

    mentions: tuple[Mention, ...]  # the entity axis, after the edits
    origins: tuple[Origin, ...]
    dropped: tuple[Dropped, ...]  # the reading's mentions that the edits took out
    codes: tuple[RecordCode, ...]  # the record axis, in the order of the form
    left_out: tuple[LeftOut, ...]  # the mentions that are in no record code
    underlying: str | None
    confidence: float | None  # that the underlying cause is right at the accept level
    runners_up: tuple[tuple[str, float], ...]
    rule: str
    selection: Selection | None  # the rules' own answer
    review: tuple[str, ...]
    review_keys: tuple[str, ...]
    queries: tuple[Query, ...]
    threshold: float | None = None  # the confidence that it needed to be accepted


def trace(verdict: Verdict) -> list[str]:
    """The steps that led to the underlying cause, in words."""
    if verdict.selection is None:
        return []
    steps = list(describe(verdict.selection, verdict.mentions))
    if verdict.rule == LEARNED:
        steps.append(
            f"{LEARNED}: the rules give {verdict.selection.code}, and the learned selector overruled them "
            f"with {verdict.underlying}"
        )
    elif verdict.underlying != verdict.selection.code:
        steps.append(f"the office writes {verdict.selection.code} as {verdict.underlying}")
    return steps
