"""Splitting a line into the phrases that are coded one by one."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Any
from zlib import crc32

from msgspec.structs import replace

from ..memo import Memo
from ..value import Value
from . import assertions, written_codes
from .assertions import DURATION, PRESENT, REMOTE, WRITTEN
from .normalizer import Offsets, TextNormalizer
from .words import CONTENT, PUNCTUATION, Word, term_key, trim

# Longer runs are cut at a connector, which keeps the time for a line in step with its length.
_LONGEST_JOINED = 40
_LONGEST_ITEM = 80  # characters
LONGEST_INVERTED = 5  # words


_DEPTH = attrgetter("depth")


class Phrase(Value):
    """Words that are coded together, with the characters of the line that each came from."""

    words: str  # normalised, and separated by spaces. For a written code, the code, or "" if it is not valid
    offsets: tuple[tuple[int, int], ...]
    assertion: str = PRESENT
    depth: int = 0  # how many times "due to" leads from the line's last effect to this phrase


class _Piece(Value):
    """The words between two connectors, and the connector before them."""

    start: int
    end: int
    connector: str


def junction(words: str, normalizer: TextNormalizer) -> int:
    """A hash of a term that holds a connector, by which the splitter knows not to cut it."""
    read = normalizer.grammar.words(words)
    first, last = trim(read, 0, len(read) - 1) or (0, -1)
    return crc32(term_key(read[first : last + 1]).replace(" ,", "").encode())


def inversion(words: str) -> int:
    """A hash of a term, by which the splitter knows it in the order of an index."""
    return crc32(f"{PUNCTUATION}{words}".encode())


class Splitter:
    """Cuts a line at its connectors, except where that would cut a term or leave words that name nothing.

    `junctions` are the terms not to cut, and `substances` the names of drugs and poisons. `kept` finds the
    first and last word of whatever else must stay whole, such as a user's override.
    """

    def __init__(
        self,
        normalizer: TextNormalizer,
        written: Callable[[str], str | None],
        *,
        exclusions: bool = True,
        junctions: Collection[int] = (),
        substances: Collection[str] = (),
        kept: Callable[[Sequence[Word]], Sequence[tuple[Any, ...]]] | None = None,
    ) -> None:
        self.normalizer, self.grammar = normalizer, normalizer.grammar
        self._written, self._exclusions, self._kept = written, exclusions, kept
        self._junctions, self._substances = frozenset(junctions), frozenset(substances)
        grammar = self.grammar
        self._connector = re.compile(
            rf"(?<!\S)((?:(?:{grammar.due_to}|{grammar.gives_rise}|{grammar.lists}|,) )+)"
        )
        self._directions: Memo[str, int] = Memo(self._direction)
        self._is_dependent: Memo[str, bool] = Memo(self._cannot_stand_alone)
        self._cues = grammar.connector_cues | grammar.assertion_cues | grammar.events
        self._items: Memo[str, Phrase | None] = Memo(self._item)

    def __call__(self, text: str, is_narrative: bool = False) -> tuple[Phrase, ...]:
        """A line's phrases, effects before their causes. A narrative is not cut at its connectors."""
        codes = written_codes.find_codes(text, self._written) if written_codes.HINT.search(text) else ()
        if not codes:
            is_list = not is_narrative and ("," in text or ";" in text) and self._kept is None
            return tuple(self._of_list(text) if is_list else self._of_words(text, is_narrative))
        characters = list(text)
        for start, end, _ in codes:
            characters[start:end] = ";".ljust(end - start)
        text = "".join(characters)
        written = [Phrase(code or "", ((start, end),), WRITTEN) for start, end, code in codes]
        if not any(map(str.isalpha, text)):
            return tuple(written)
        forms, offsets = self.normalizer(text)
        passed = depth = 0
        for index, phrase in enumerate(written):
            reached = bisect_left(offsets, phrase.offsets[0], passed)
            connectors = self._connector.findall(" ".join(forms[passed:reached]) + " ")
            passed, depth = reached, depth + sum(map(self._directions.__getitem__, connectors))
            written[index] = replace(phrase, depth=max(depth, 0))
        phrases = self._of_words(text, is_narrative) + written
        return tuple(sorted(phrases, key=lambda phrase: (phrase.depth, min(phrase.offsets))))

    def whole(self, text: str) -> str:
        """The asserted words of a term, as one phrase."""
        return " , ".join([p.words for p in self._of_words(text, True) if p.assertion in (PRESENT, REMOTE)])

    def asserts_all(self, text: str) -> bool:
        """Whether `whole` keeps all of a term."""
        return all(p.assertion in (PRESENT, REMOTE) for p in self._of_words(text, True))

    def parts(self, words: str) -> list[tuple[str, bool]]:
        """A normalised term cut at every connector: each part, and whether a causal one leads to it."""
        forms = words.split()
        pieces = self._pieces(forms, 0, len(forms))
        return [(" ".join(forms[p.start : p.end]), bool(self._directions[p.connector])) for p in pieces]

    def _of_list(self, text: str) -> list[Phrase]:
        """Most new lines are lists of known causes, so the items that stand by themselves are read once."""
        if text.count(" ") < LONGEST_INVERTED and (term := self._from_index_order(text)):
            return [term]
        phrases: list[Phrase] = []
        start = previous = 0
        for item in text.replace(";", ",").split(","):
            phrase = self._items[item] if len(item) < _LONGEST_ITEM else None
            if phrase is None:  # it may belong with the item before it
                rest = self._of_words(" " * previous + text[previous:], False)
                # "Causing" puts all that precedes it a step deeper.
                return (
                    self._of_words(text, False)
                    if previous and any(map(_DEPTH, rest))
                    else phrases[:-1] + rest
                )
            if start:
                offsets = tuple([(start + first, start + last) for first, last in phrase.offsets])
                phrase = Phrase(phrase.words, offsets, phrase.assertion)
            phrases.append(phrase)
            start, previous = start + len(item) + 1, start
        return phrases

    def _from_index_order(self, text: str) -> Phrase | None:
        """The term that a line such as "Embolism, amniotic fluid" is, if it is a known one."""
        forms, offsets = self.normalizer(text)
        cuts = [-1, *(at for at, form in enumerate(forms) if form == PUNCTUATION), len(forms)]
        parts = [range(before + 1, after) for before, after in pairwise(cuts)]
        order = [at for part in (parts[::-1] if self.grammar.modifiers_lead else parts) for at in part]
        words = [forms[at] for at in order]
        if inversion(" ".join(words)) not in self._junctions:
            return None
        return self._phrase(words, [offsets[at] for at in order], 0)

    def _item(self, text: str) -> Phrase | None:
        if "(" in text or ")" in text:
            return None
        forms, offsets = self.normalizer(text)
        is_plain = self._cues.isdisjoint(forms) and not all(map(self._is_dependent.__getitem__, forms))
        return self._phrase(forms, offsets, 0) if is_plain else None

    def _of_words(self, text: str, is_narrative: bool) -> list[Phrase]:
        grammar = self.grammar
        forms, offsets = self.normalizer(text)
        if not forms:
            return []
        if self._exclusions and not grammar.assertion_cues.isdisjoint(forms):
            stretches = list(assertions.stretches(forms, [text[start] for start, _ in offsets], grammar))
        elif grammar.connector_cues.isdisjoint(forms):
            return [self._phrase(forms, offsets, 0)]
        else:
            stretches = [(0, len(forms), PRESENT)]
        phrases: list[Phrase] = []
        depth = 0
        is_long_ago = False  # for a duration that comes before its phrase
        for start, end, assertion in stretches:
            if assertion != PRESENT:
                words = " ".join(forms[start:end])
                if assertion == DURATION and grammar.long_ago.search(words):
                    is_long_ago = not phrases or not grammar.since.isdisjoint(forms[end : end + 1])
                    if not is_long_ago and phrases[-1].assertion == PRESENT:
                        phrases[-1] = replace(phrases[-1], assertion=REMOTE)
                phrases.append(Phrase(words, tuple(offsets[start:end]), assertion, depth))
                continue
            pieces = self._pieces(forms, start, end)
            last_connector = " ".join(forms[pieces[-1].end if pieces else start : end]) + " "
            for group in [pieces] if is_narrative or len(pieces) == 1 else self._joined(forms, pieces):
                if group:
                    depth += self._directions[group[0].connector] if phrases else 0
                    phrase = self._phrase(*self._gathered(forms, offsets, group), depth)
                    phrases.append(replace(phrase, assertion=REMOTE) if is_long_ago else phrase)
                    is_long_ago = False
            depth += self._directions[last_connector]
        if len(phrases) > 1 and any(map(_DEPTH, phrases)):
            least = min(map(_DEPTH, phrases))
            phrases = sorted((replace(p, depth=p.depth - least) for p in phrases), key=_DEPTH)
        return phrases

    def _phrase(self, forms: Sequence[str], offsets: Offsets, depth: int) -> Phrase:
        words = " ".join(forms)
        return Phrase(words, tuple(offsets), REMOTE if self.grammar.remote.search(words) else PRESENT, depth)

    def _pieces(self, forms: Sequence[str], start: int, end: int) -> list[_Piece]:
        pieces = []
        parts = ["", *self._connector.split(" ".join(forms[start:end]) + " ")]
        for connector, words in zip(parts[::2], parts[1::2]):
            start += connector.count(" ")
            if words:
                pieces.append(_Piece(start, start := start + words.count(" "), connector))
        for first, last, *_ in self._kept(self.grammar.words(" ".join(forms))) if self._kept else ():
            inside = [n for n, piece in enumerate(pieces) if piece.end > first and piece.start <= last]
            if inside:
                pieces[inside[0] : inside[-1] + 1] = [replace(pieces[inside[0]], end=pieces[inside[-1]].end)]
        return pieces

    def _direction(self, connector: str) -> int:
        """1 where a cause follows, -1 where an effect does, and 0 in a list."""
        if re.search(rf"(?<!\S)(?:{self.grammar.gives_rise}) ", connector):
            return -1
        return 1 if re.search(rf"(?<!\S)(?:{self.grammar.due_to}) ", connector) else 0

    def _cannot_stand_alone(self, form: str) -> bool:
        return (
            form in self.grammar.dependent
            or form in self._substances
            or form.isdigit()
            or len(form) == 1
            or self.grammar.adjective.search(form) is not None
        )

    def _joined(self, forms: list[str], pieces: list[_Piece]) -> list[list[_Piece]]:
        """The pieces in groups, each of which becomes a phrase."""
        is_dependent = self._is_dependent.__getitem__
        leans = [all(map(is_dependent, forms[each.start : each.end])) for each in pieces]
        groups: list[list[_Piece]] = []
        is_open = False  # the last group names nothing yet, and waits for its head
        for index, piece in enumerate(pieces):
            is_causal = self._directions[piece.connector] != 0
            if not groups or piece.end - groups[-1][0].start > _LONGEST_JOINED:
                joins = False
            elif self._names_its_drugs(forms, groups[-1][0].start, piece):
                joins = True
            elif is_open:
                joins = not is_causal
            elif leans[index]:
                joins = self._leans_back(forms, pieces, leans, index)
            else:
                joins = self._continues(forms, groups[-1][0].start, piece)
            if joins:
                groups[-1].append(piece)
            else:
                groups.append([piece])
            is_open = leans[index] and (is_open or not joins)
        return groups

    def _names_its_drugs(self, forms: list[str], start: int, piece: _Piece) -> bool:
        """Whether a piece tells which drugs took part in the poisoning that begins at `start`."""
        grammar, before = self.grammar, forms[start : piece.start]
        if grammar.poisoning_words.isdisjoint(before):
            return False
        own = forms[piece.start : piece.end]
        others = [form for form in own if not self._is_dependent[form]]
        if self._substances.isdisjoint(before):
            return not others or (not self._substances.isdisjoint(own) and grammar.use_words.isdisjoint(own))
        return not self._substances.isdisjoint(own) and grammar.use_words.issuperset(others)

    def _leans_back(self, forms: list[str], pieces: list[_Piece], leans: list[bool], index: int) -> bool:
        """Whether words that name nothing belong to what precedes them, and not to a head that follows."""
        head = next((at for at in range(index, min(index + 9, len(leans))) if not leans[at]), None)
        has_head = (
            head is not None
            and not self._directions[pieces[head].connector]
            and self._is_dependent[forms[pieces[head].start]]
        )
        if self._directions[pieces[index].connector]:
            return not has_head
        is_listed = head is not None and pieces[head].connector != f"{PUNCTUATION} "
        return not (has_head and is_listed) or self._is_dependent[forms[pieces[index - 1].end - 1]]

    def _continues(self, forms: list[str], start: int, piece: _Piece) -> bool:
        """Whether a piece goes on with the event or the term that begins at `start`."""
        grammar = self.grammar
        connector, events = piece.connector[:-1], grammar.events
        if not events.isdisjoint(forms[start : piece.start]) and (
            connector in grammar.loose_links
            or (connector == PUNCTUATION and not grammar.vehicles.isdisjoint(forms[piece.start : piece.end]))
        ):
            return True
        return connector != PUNCTUATION and (
            junction(" ".join(forms[start : piece.end]), self.normalizer) in self._junctions
        )

    def _gathered(self, forms: list[str], offsets: Offsets, group: list[_Piece]) -> tuple[list[str], Offsets]:
        """A group's words. "Hypertension, pulmonary" is put in the order of "pulmonary hypertension"."""
        start, end = group[0].start, group[-1].end
        if (
            1 < len(group) < LONGEST_INVERTED
            and not self._is_dependent[forms[group[0].end - 1]]
            and all(each.connector == f"{PUNCTUATION} " for each in group[1:])
            and all(self._is_modifier(forms[each.start : each.end]) for each in group[1:])
        ):
            pieces = group[::-1] if self.grammar.modifiers_lead else group
            order = [at for piece in pieces for at in range(piece.start, piece.end)]
            return [forms[at] for at in order], [offsets[at] for at in order]
        return forms[start:end], offsets[start:end]

    def _is_modifier(self, forms: list[str]) -> bool:
        words = self.grammar.words(" ".join(forms))
        return self._substances.isdisjoint(forms) and all(
            word.kind == CONTENT and self._is_dependent[word.form] for word in words
        )
