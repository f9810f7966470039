"""Dictionary projection: left to right, longest match, no overlap, whole words."""

from collections.abc import Mapping, Sequence

import ahocorasick

from ..text.words import STOP, Word, term_key
from .values import State

Match = tuple[int, int, tuple[str, ...]]  # a term's first and last word, and its codes


class Dictionary:
    """`entries` gives the codes of each term, spelled as `term_key` spells it."""

    def __init__(self, entries: Mapping[str, tuple[str, ...]]) -> None:
        self.entries = dict(entries)
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
        for term in self.entries:
            self._automaton.add_word(f" {term} ")
        self._automaton.make_automaton()

    def __call__(self, words: Sequence[Word]) -> list[Match]:
        if not self.entries:
            return []
        text = f" {term_key(words)} "
        # Matches come by their end, so the last one at each start is the longest.
        longest = {end - length + 1: end for end, length in self._automaton.iter(text)}
        if not longest:
            return []
        positions = [index for index, word in enumerate(words) if word.kind != STOP]
        matches = []
        reached = count = 0
        for start in sorted(longest):
            if start >= reached:
                first = count + text.count(" ", reached, start)
                reached = longest[start]
                term = text[start + 1 : reached]
                count = first + term.count(" ") + 1
                matches.append((positions[first], positions[count - 1], self.entries[term]))
        return matches

    def state(self) -> State:
        return {"terms": list(self.entries), "codes": [" ".join(codes) for codes in self.entries.values()]}

    @classmethod
    def from_state(cls, state: State) -> "Dictionary":
        shared = {codes: tuple(codes.split()) for codes in set(state["codes"])}
        return cls(dict(zip(state["terms"], map(shared.__getitem__, state["codes"]))))
