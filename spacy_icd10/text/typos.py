"""Guarded repair of typing errors."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

_SHORTEST = 6
_RARE_WORDS_FROM = 8
_TWO_ERRORS_FROM = 10
# One or two letters apart, and different in meaning.
_PREFIXES = ("hyper", "hypo", "intra", "inter", "extra", "micro", "macro", "endo", "exo", "non", "un")
_ENDINGS = ("itis", "osis", "oma", "emia", "uria", "ectomy", "ostomy", "otomy", "phagia", "phasia", "plasia")


def _prefix(word: str) -> str | None:
    return next((prefix for prefix in _PREFIXES if word.startswith(prefix)), None)


class Speller:
    """Moves an unknown word to the nearest known one. `known` gives how common each word is.

    The `real` words of the language are left as they are, and no word is moved to them.
    """

    def __init__(self, known: Mapping[str, int], real: Collection[str] = ()) -> None:
        self.known, self._real = known, frozenset(real)
        self._shelves: dict[tuple[str, int], list[str]] = defaultdict(list)
        for word in known:
            if len(word) >= _SHORTEST - 1:
                self._shelves[word[0], len(word)].append(word)

    def repair(self, word: str) -> str:
        if len(word) < _SHORTEST or word in self.known or word in self._real or not word.isalpha():
            return word
        errors = 1 if len(word) < _TWO_ERRORS_FROM else 2
        near = [
            (distance, -self.known[other], other)
            for length in range(len(word) - errors, len(word) + errors + 1)
            for other, distance, _ in extract(
                word, self._shelves.get((word[0], length), ()), scorer=OSA.distance, score_cutoff=errors
            )
            if _prefix(word) in (None, _prefix(other))
            # An unknown word is likelier to be a rare real word than a large slip on another rare one.
            and (self.known[other] > 1 or (distance == 1 and len(word) >= _RARE_WORDS_FROM))
            and not _changes_ending(word, other)
        ]
        return min(near)[2] if near else word


def _changes_ending(word: str, other: str) -> bool:
    ours, theirs = (next(filter(each.endswith, _ENDINGS), None) for each in (word, other))
    return bool(ours and theirs and ours != theirs)
