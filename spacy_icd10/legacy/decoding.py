"""How format 1's network codes a certificate: its words propose codes, which then merge and compete."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations, count, pairwise
from math import exp, log, prod
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..certificate import PART2
from ..codes.spelling import Ranges
from ..memo import Memo
from ..models.arrays import Array
from ..models.logistic import sigmoid
from ..models.values import Guess, State
from ..text.grammar import Grammar
from ..text.words import CONTENT, MARK, Word
from .layers import FIRST_RANK_OF_PART2, Layers

Item = TypeVar("Item")
Line = tuple[tuple[Word, ...], int]  # its words, and the setting that it is read in
Answer = tuple[list[Guess], dict[str, float]]  # with each code's chance of being the underlying cause

_MANNERS = (None, "natural", "accident", "suicide", "homicide", "undetermined")
# The network was trained on lines padded to these widths, and reads the padding.
_WIDTHS = (1, 2, 3, 4, 6, 9, 14, 22, *(32 * 2**n for n in range(16)))
_LEAST_PROPOSED, _STATED, _LEAST_SCORE = 0.02, 0.3, -4.0
_PLACES = 7  # lines a to e, Part II, the injury description
_MOST_CANDIDATES = 256
_CELLS = 2048  # words, or pairs of candidates, at a time
_PRIMARY_SITES = Ranges("C00-C76, C81-C96")


class _Found(NamedTuple):
    """A word's proposal."""

    code: int
    chance: float
    position: int
    state: Array
    line: int = 0


class _Certificate(NamedTuple):
    slots: list[int]
    starts: list[int]  # where each line's words begin in the phrase
    lines: list[Line]
    context: tuple[int, int, int]  # the setting, the age group and the sex


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> dict[Any, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[tuple[int, list[Item]]]:
    for own, members in _grouped(items, size).items():
        step = max(_CELLS // max(own, 1), 1)
        yield from ((own, members[start : start + step]) for start in range(0, len(members), step) if own)


def _pooled(
    found: Sequence[_Found], preference: Callable[[_Found], float] = lambda each: each.chance
) -> _Found:
    """The preferred proposal, with the chance that any of them is right."""
    return max(found, key=preference)._replace(chance=1 - prod([1 - 0.99999 * each.chance for each in found]))


class Decoder:
    def __init__(self, state: State, grammar: Grammar) -> None:
        self._grammar, self._codes = grammar, state["labels"]
        self._layers = Layers(self._codes, state["weights"])
        self._vectors = Memo(self._layers.embed, 10_000)
        # For a category: the other categories with which it earns a code that neither earns alone.
        self._merges = defaultdict(list)
        index = dict(zip(self._codes, count()))
        sites = sorted({code[:3] for code in self._codes if code[:3] in _PRIMARY_SITES})
        for a, b, code, strength in state["merges"]:
            for one, other in combinations(sites, 2) if a == b == "C" else [(a, b)]:
                # The code takes its evidence from the cause that it is nearer to.
                if (other == code[:3], other[0] == code[0]) > (one == code[:3], one[0] == code[0]):
                    one, other = other, one
                self._merges[one].append((other, index[code], strength))

    def _certificate(self, phrase: str) -> _Certificate:
        forms, words = phrase.split(), self._grammar.words(phrase)
        facts = dict(form[1:].split("=") for form in forms if form[0] == MARK and "=" in form)
        age, manner = float(facts.get("age", -1)), facts.get("manner")
        setting = 2 * (_MANNERS.index(manner) if manner in _MANNERS else 0) + (0 <= age < 1)
        age_group = 0 if age < 0 else 1 if age < 1 else 2 + int(min(age, 90) // 5)
        marks = [n for n, form in enumerate(forms) if form[0] == MARK and "=" not in form]
        starts = [mark + 1 for mark in marks] or [0]
        return _Certificate(
            [int(forms[mark][1:]) for mark in marks] or [0],
            starts,
            [(tuple(words[a : b - 1]), setting) for a, b in pairwise([*starts, len(forms) - len(facts) + 1])],
            (setting, age_group, (None, "M", "F").index(facts.get("sex"))),
        )

    def _read(self, lines: Iterable[Line]) -> dict[Line, list[_Found]]:
        found: dict[Line, list[_Found]] = {line: [] for line in lines}
        for width, batch in _batches(found, lambda line: next(w for w in _WIDTHS if w >= len(line[0]))):
            vectors = np.zeros((len(batch), width, len(self._vectors[batch[0][0][0]])))
            for row, (words, _) in zip(vectors, batch):
                row[: len(words)] = [self._vectors[word] for word in words]
            places = [
                (n, at) for n, line in enumerate(batch) for at, w in enumerate(line[0]) if w.kind == CONTENT
            ]
            if places:
                states = self._layers.encode(vectors, [line[1] for line in batch])[*zip(*places)]
                proposals = self._layers.propose(states, _LEAST_PROPOSED / 2)
                for word, code, chance in zip(*(column.tolist() for column in proposals)):
                    found[batch[places[word][0]]].append(_Found(code, chance, places[word][1], states[word]))
        pooled = {
            line: map(_pooled, _grouped(own, lambda each: each.code).values()) for line, own in found.items()
        }
        return {line: [each for each in own if each.chance > _LEAST_PROPOSED] for line, own in pooled.items()}

    def _merged(self, found: Sequence[_Found]) -> list[_Found]:
        by_category = _grouped(
            (each for each in found if each.chance > _STATED), lambda f: self._codes[f.code][:3]
        )
        stated = {category: _pooled(own) for category, own in by_category.items()}
        return [
            anchor._replace(code=code, chance=strength * anchor.chance * stated[other].chance)
            for category, anchor in stated.items()
            for other, code, strength in self._merges.get(category, ())
            if other in stated
        ]

    def _candidates(self, certificate: _Certificate, read: dict[Line, list[_Found]]) -> list[tuple[Any, ...]]:
        """Each code's best proposal, its features, and where it stands."""
        slots, _, lines, _ = certificate
        found = [_Found(*each[:4], n) for n, line in enumerate(lines) for each in read[line]]
        places = [slot - PART2 + 5 if slot >= PART2 else min(slot, 4) for slot in slots]
        lowest = max((slot for slot in slots if slot < PART2), default=-1)
        candidates = []
        for own in _grouped(found + self._merged(found), lambda each: each.code).values():
            # A cause that stands in both parts counts where it is lowest in Part I.
            best = _pooled(
                own, lambda f: f.chance * (1.5 + 0.05 * places[f.line] if places[f.line] < 5 else 1)
            )
            code, chance, at, _, line = best
            length, by_place = len(lines[line][0]), [0.0] * (2 * _PLACES)
            for each in own:
                by_place[places[each.line]] = max(by_place[places[each.line]], each.chance)
            by_place[_PLACES + places[line]] = 1
            features = [min(max(log(chance / (1 - chance + 1e-9)), -6), 4) / 3, chance, slots[line] == lowest]
            features += [min(lowest, 4) / 2, min(at, 12) / 6, at / length, at < 2, log(length) / 2]
            rank = min(slots[line], FIRST_RANK_OF_PART2 - 5) + places[line]
            where = rank, at, self._layers.group_of[code]
            candidates.append((best, [*features, min(len(lines), 6) / 3, *by_place], where))
        room = min(5 + 1.5 * sum(len(words) for words, _ in lines), _MOST_CANDIDATES)
        return sorted(candidates, key=lambda each: (-each[1][1], each[0].code))[: int(room + 0.5)]

    def __call__(self, phrases: Sequence[str]) -> list[Answer]:
        certificates = list(map(self._certificate, phrases))
        read = self._read(line for each in certificates for line in each.lines)
        candidates = [self._candidates(each, read) for each in certificates]
        answers: list[Answer] = [([], {}) for _ in phrases]
        for _, batch in _batches(range(len(phrases)), lambda n: len(candidates[n]) ** 2):
            rows = [[(f.code, f.state, *rest) for f, *rest in candidates[n]] for n in batch]
            codes, states, features, where = (
                np.array([[c[i] for c in row] for row in rows]) for i in range(4)
            )
            context = np.array([certificates[n].context for n in batch])
            for n, scores in zip(
                batch, self._layers.decode(codes, states, features, where, context).round(6)
            ):
                guesses, odds = [], {}
                for (best, _, _), (score, as_cause) in zip(candidates[n], scores.tolist()):
                    if score > _LEAST_SCORE:
                        code, at = self._codes[best.code], certificates[n].starts[best.line] + best.position
                        guesses.append((code, sigmoid(score), at, at))
                        odds[code] = exp(min(as_cause, 50))
                answers[n] = guesses, {code: value / sum(odds.values()) for code, value in odds.items()}
        return answers
