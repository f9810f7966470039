"""Dictionary projection: left to right, longest match, no overlap, whole words, within a line."""

from collections.abc import Mapping

import ahocorasick

from ..text.line import STOP, Line
from .case import Match, State


class Dictionary:
    """`entries` gives the codes of each term, spelled as `Line.key` spells it."""

    def __init__(self, entries: Mapping[str, tuple[str, ...]]) -> None:
        self.entries = dict(entries)
        self._automaton = ahocorasick.Automaton(ahocorasick.STORE_LENGTH)
        for term in self.entries:
            self._automaton.add_word(f" {term} ")
        self._automaton.make_automaton()
        self._memo_key = object()

    def __call__(self, line: Line) -> list[Match]:
        matches: list[Match] | None = line.memo.get(self._memo_key)
        if matches is None:
            matches = line.memo[self._memo_key] = self._scan(line) if self.entries else []
        return matches

    def _scan(self, line: Line) -> list[Match]:
        text = f" {line.key()} "
        # Matches come by their end, so the last one at each start is the longest.
        longest = {end - length + 1: end for end, length in self._automaton.iter(text)}
        if not longest:
            return []
        positions = [index for index, word in enumerate(line.words) if word.kind != STOP]
        matches = []
        reached = count = 0
        for start in sorted(longest):
            if start >= reached:
                first = count + text.count(" ", reached, start)
                reached = longest[start]
                term = text[start + 1 : reached]
                count = first + term.count(" ") + 1
                matches.append(Match(positions[first], positions[count - 1], term, self.entries[term]))
        return matches

    def state(self) -> State:
        return {"terms": list(self.entries), "codes": [" ".join(codes) for codes in self.entries.values()]}

    @classmethod
    def from_state(cls, state: State) -> "Dictionary":
        shared = {codes: tuple(codes.split()) for codes in set(state["codes"])}
        return cls(dict(zip(state["terms"], map(shared.__getitem__, state["codes"]))))
