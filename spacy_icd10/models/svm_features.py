"""The SVM's feature groups, named by letters as in the LIMSI paper."""

import re

from ..errors import PipelineError
from ..text.line import BREAK, CONTENT, Line
from .case import Case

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
MATCHED = "="  # marks the feature for a code that the dictionary found
_AGES = range(0, 105, 5)
_YEARS = range(1990, 2051)


def parse_groups(letters: str) -> frozenset[str]:
    groups = re.findall("|".join(GROUPS), letters)
    if "".join(groups) != letters or not groups:
        known = ", ".join(f"{letter} ({name})" for letter, name in GROUPS.items())
        raise PipelineError(f"Cannot read the SVM's features {letters!r}. Join any of: {known}.")
    return frozenset(groups)


def line_features(line: Line, groups: frozenset[str]) -> dict[str, int]:
    """Each feature of a line's words, with the position of the word that it ends on."""
    features = {}
    unigrams, bigrams = "u" in groups, "b" in groups
    lengths = [3] * ("t" in groups) + [4, 5] * ("c" in groups)
    previous = None
    for position, (form, stem, kind, _) in enumerate(line.words):
        if kind == CONTENT:
            if unigrams:
                features[stem] = position
            if bigrams and previous:
                features[f"{previous} {stem}"] = position
            for length in lengths:
                marked = f"<{form}>"
                for start in range(len(marked) - length + 1):
                    features["~" + marked[start : start + length]] = position
            previous = stem
        elif kind == BREAK:
            previous = None
    return features


def dictionary_features(case: Case) -> list[str]:
    return [MATCHED + code for matches in case.matches or () for match in matches for code in match.codes]


def record_features(
    age: float | None, year: int | None, manner: str | None, groups: frozenset[str]
) -> list[str]:
    """Age and year are intervals: 25 is >0, >5 ... >25, <30 ... <100."""
    features = []
    for group, value, bounds in (("a", age, _AGES), ("y", year, _YEARS)):
        if group in groups and value is not None:
            features += [f"#{group}{'>' if value >= bound else '<'}{bound}" for bound in bounds]
    if "m" in groups and manner not in (None, "natural"):
        features.append(f"#{manner}")
    return features
