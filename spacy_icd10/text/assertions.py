"""Which words of a line name a cause that the dead person did not have."""

from collections.abc import Iterator, Sequence

from .grammar import Grammar

# How a phrase is asserted. Only the first three are coded.
PRESENT = "present"
REMOTE = "remote"  # suffered a year or more before death
WRITTEN = "written"  # a code, typed in place of words
DENIED = "denied"
FAMILY = "family"  # a relative's condition
NAMED = "named"  # as in a vaccine, a test or a lockdown
UNCLEAR = "unclear"  # a word such as "negative" that no rule could tie to its cause: it calls for review
DURATION = "duration"  # no cause, but how long the phrase before it lasted


def _ends_list(initials: Sequence[str]) -> bool:
    """A list ends with its sentence. After a colon, semicolons may part its items in place of commas."""
    return initials[-1] in ".)" or (initials[-1] == ";" and ("," in initials or ":" not in initials))


def stretches(
    forms: Sequence[str], initials: Sequence[str], grammar: Grammar
) -> Iterator[tuple[int, int, str]]:
    """The start, end and assertion of each stretch of a line's words. The first rule to claim a word wins.

    `initials` holds the first character that each word was written with.
    """
    labels = [PRESENT] * len(forms)
    present = set(forms)
    for assertion, cues, pattern, slash in grammar.assertions:
        if cues.isdisjoint(present):
            continue
        is_slashed = slash and "/" in initials
        joined = (
            " ".join([slash if i == "/" else f for f, i in zip(forms, initials)] if is_slashed else forms)
            + " "
        )
        for match in pattern.finditer(joined):
            start = joined.count(" ", 0, match.start())
            for index in range(start, start + match[0].count(" ")):
                if assertion == FAMILY and _ends_list(initials[start : index + 1]):
                    break
                if labels[index] == PRESENT:
                    labels[index] = assertion
    start = 0
    for index in range(1, len(labels) + 1):
        if index == len(labels) or labels[index] != labels[start]:
            yield start, index, labels[start]
            start = index
