"""Guarded repair of typing errors."""

from collections import defaultdict
from collections.abc import Mapping

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

_SHORTEST = 6
_TWO_ERRORS_FROM = 10
# One or two letters apart, and different in meaning.
_PREFIXES = ("hyper", "hypo", "intra", "inter", "extra", "micro", "macro", "endo", "exo", "non", "un")


def _prefix(word: str) -> str | None:
    return next((prefix for prefix in _PREFIXES if word.startswith(prefix)), None)


class Speller:
    """Moves an unknown word to the nearest known one. `known` gives how common each word is."""

    def __init__(self, known: Mapping[str, int]) -> None:
        self.known = known
        self._shelves: dict[tuple[str, int], list[str]] = defaultdict(list)
        for word in known:
            self._shelves[word[0], len(word)].append(word)

    def repair(self, word: str) -> str:
        if len(word) < _SHORTEST or word in self.known or not word.isalpha():
            return word
        errors = 1 if len(word) < _TWO_ERRORS_FROM else 2
        prefix = _prefix(word)
        near = [
            (distance, -self.known[other], other)
            for length in range(len(word) - errors, len(word) + errors + 1)
            for other, distance, _ in extract(
                word, self._shelves.get((word[0], length), ()), scorer=OSA.distance, score_cutoff=errors
            )
            if prefix is None or prefix == _prefix(other)
        ]
        return min(near)[2] if near else word
