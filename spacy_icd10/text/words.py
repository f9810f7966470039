"""Normalised words. A phrase passes between components as one string of them, separated by spaces."""

from collections.abc import Sequence

from ..value import Value

CONTENT, STOP, LINK, BREAK = range(4)
PUNCTUATION = ","  # the form of any punctuation mark
MARK = "#"  # begins a pseudo-word that starts a line or states a fact, where a certificate is coded whole


class Word(Value, cache_hash=True):
    form: str
    stem: str
    kind: int
    is_filler: bool = False


def term_key(words: Sequence[Word]) -> str:
    """The stems of some words, as the dictionary spells a term."""
    return " ".join([word.stem for word in words if word.kind != STOP])


def trim(words: Sequence[Word], first: int, last: int) -> tuple[int, int] | None:
    """The same words without "history of", "probable" and their like at the ends. None if all go."""
    while first <= last and (words[first].is_filler or words[first].kind != CONTENT):
        first += 1
    while first <= last and (words[last].is_filler or words[last].kind != CONTENT):
        last -= 1
    return (first, last) if first <= last else None


def runs(words: Sequence[Word]) -> list[tuple[int, int]]:
    """The first and last content word of each run between links and punctuation."""
    found = []
    first = last = -1
    for index, word in enumerate(words):
        if word.kind == CONTENT:
            last = index
            if first < 0:
                first = index
        elif word.kind != STOP and first >= 0:
            found.append((first, last))
            first = -1
    return [*found, (first, last)] if first >= 0 else found
