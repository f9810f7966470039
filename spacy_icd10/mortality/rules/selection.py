"""What the rules answer: the underlying cause, and the steps that led to it."""

from ...value import Value


class Step(Value):
    """One step that chose, set aside or changed the tentative cause."""

    name: str  # "SP1" to "SP8", or "M1" to "M4"
    code: str  # the tentative cause after the step; for a step that sets a code aside, that code
    mention: int  # the index of the mention that the step chose, linked or set aside
    other: str = ""  # the tentative cause before the step, if there was one
    reason: str = ""  # which of the step's provisions applied: a key of `wording.WORDINGS`
    source: str = ""  # where the table's row comes from, if a row applied


class Selection(Value):
    """The underlying cause by the rules."""

    code: str
    steps: tuple[Step, ...]
    rule: str  # the names of the steps, such as "SP3 M1"
    parts: tuple[int, ...]  # the mentions that the cause was made from: one, or several if they were linked
    is_sequence_accepted: bool  # whether the lowest line of Part I explains the lines above it
