"""The steps in words."""

from collections.abc import Sequence

from ...certificate import INJURY, PART2, slot_name
from ...codes.titles import title
from ..mentions import Mention
from .rulebook import is_mined
from .selection import Selection

# By a step's reason, or else its name. `mention` is the step's condition, `before` and `after`
# are the tentative cause on either side of the step.
WORDINGS = {
    "SP1": "{mention} {place} is the only condition to choose from",
    "SP2": "{mention} {place} is mentioned first, and no line of Part I is below it",
    "SP3": "{mention} {place} can cause everything above it",
    "SP4": "the lowest line does not explain all above it; "
    "{mention} {place} starts the first sequence that holds",
    "SP5": "nothing on the next line can cause {mention} {place}, which is mentioned first",
    "obvious cause": "{mention} {place} is an obvious cause of {before}",
    "ill-defined": "{after} {place} is ill-defined, so it is set aside",
    "unlikely to kill": "{after} {place} is unlikely to cause death, so it is set aside",
    "gives way": "{after} {place} gives way to the other conditions, so it is set aside",
    "linkage": "{before} gives way to {mention} {place}",
    "specificity": "{mention} {place} says more precisely what {before} was",
    "combination": "{before} with {mention} {place} is coded as {after}",
    "not for underlying cause": "as an underlying cause, {before} is coded as {after}",
    "external cause": "{mention} {place} is the external cause of {before}",
    "no external cause": "no external cause is given for {before}, so it is coded as {after}",
    "reason for procedure": "{mention} {place} is taken as the reason for {before}",
    "drug before alcohol": "{mention} {place} comes before {before}",
    "infant": "at this age, {before} is coded as {after}",
    "maternal": "in or after pregnancy, {before} is coded as {after}",
    "late maternal": "more than 42 days after the pregnancy, {before} is coded as {after}",
    "code set": "the code set has {after} for {before}",
    "not in code set": "{after} {place} may not be an underlying cause in this code set, so it is set aside",
}


def describe(selection: Selection, mentions: Sequence[Mention]) -> list[str]:
    """A sentence a step: "SP3: Chagas disease (B57) on line b can cause everything above it"."""
    sentences = []
    for step in selection.steps:
        mention = mentions[step.mention]
        words = WORDINGS[step.reason or step.name].format(
            mention=_named(mention.code),
            place=_place(mention.slot),
            before=_named(step.other),
            after=_named(step.code),
        )
        mined = " (as coders were seen to do)" if is_mined(step.source) else ""
        sentences.append(f"{step.name}: {words}{mined}")
    return sentences


def _named(code: str) -> str:
    return f"{title(code)} ({code})" if code and title(code) else code


def _place(slot: int) -> str:
    if slot >= PART2:
        return "in the injury description" if slot == INJURY else "in Part II"
    return f"on {slot_name(slot).replace('_', ' ')}"
