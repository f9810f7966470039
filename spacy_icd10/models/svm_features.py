"""The SVM's feature groups, named by letters as in the LIMSI paper."""

import re
from collections.abc import Sequence

from ..errors import PipelineError
from ..text.words import BREAK, CONTENT, MARK, Word
from .values import Guess

GROUPS = {
    "fst": "dictionary output",
    "u": "unigrams",
    "b": "bigrams",
    "t": "character trigrams",
    "c": "character 4- and 5-grams",
    "y": "coding year",
    "a": "age",
    "m": "manner",
}
NO_WORD = -1  # the position of a feature that comes from a fact
_INTERVALS = {"age": ("a", range(0, 105, 5)), "year": ("y", range(1990, 2051))}


def parse_groups(letters: str) -> frozenset[str]:
    groups = re.findall("|".join(GROUPS), letters)
    if "".join(groups) != letters or not groups:
        known = ", ".join(f"{letter} ({name})" for letter, name in GROUPS.items())
        raise PipelineError(f"Cannot read the SVM's features {letters!r}. Join any of: {known}.")
    return frozenset(groups)


def features(words: Sequence[Word], matches: Sequence[Guess], groups: frozenset[str]) -> dict[str, int]:
    """Each feature of a phrase, with the position of the word that it ends on."""
    found = {}
    unigrams, bigrams = "u" in groups, "b" in groups
    lengths = [3] * ("t" in groups) + [4, 5] * ("c" in groups)
    previous = None
    for position, word in enumerate(words):
        form, stem, kind = word.form, word.stem, word.kind
        if kind == CONTENT:
            if unigrams:
                found[stem] = position
            if bigrams and previous:
                found[f"{previous} {stem}"] = position
            for length in lengths:
                marked = f"<{form}>"
                for start in range(len(marked) - length + 1):
                    found["~" + marked[start : start + length]] = position
            previous = stem
        elif kind == BREAK:
            previous = None
            if form[0] == MARK:
                found |= dict.fromkeys(_fact_features(form, groups), NO_WORD)
    for code, _, first, _ in matches if "fst" in groups else ():
        found["=" + code] = first
    return found


def _fact_features(mark: str, groups: frozenset[str]) -> list[str]:
    """Age and year are intervals: 25 is >0, >5 ... >25, <30 ... <100."""
    name, _, value = mark[1:].partition("=")
    if name in _INTERVALS:
        group, bounds = _INTERVALS[name]
        return [f"#{group}{'>' if float(value) >= b else '<'}{b}" for b in bounds] if group in groups else []
    return [f"#{value}"] if name == "manner" and "m" in groups and value != "natural" else []
