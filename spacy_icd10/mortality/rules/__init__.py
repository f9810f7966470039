"""WHO's rules for selecting the underlying cause (ICD-10 volume 2, section 4.2), as functions over tables."""

from collections.abc import Sequence

from ...certificate import Facts
from ...codes.code_set import CodeSet
from ..mentions import Mention
from .rulebook import get_rulebook
from .selection import Selection, Step
from .steps import run_steps
from .wording import describe

__all__ = ["Selection", "Step", "can_cause", "describe", "is_ill_defined", "select"]


def select(mentions: Sequence[Mention], facts: Facts, code_set: CodeSet) -> Selection | None:
    """The underlying cause and the steps that led to it, or None if no code may be an underlying cause.

    The "us" code set follows NCHS's conventions, and every other WHO's.
    """
    return run_steps(mentions, facts, code_set, get_rulebook("us" if code_set.name == "us" else "who"))


def can_cause(cause: str, effect: str, convention: str = "who") -> bool:
    """Whether the effect is accepted as due to the cause, by the "who" or the "us" convention."""
    return get_rulebook(convention).conditions[effect].can_be_due_to[cause]


def is_ill_defined(code: str) -> bool:
    """Whether a code names only a symptom or a mode of dying (volume 2, annex 7.3)."""
    return get_rulebook("who").conditions[code].is_ill_defined
