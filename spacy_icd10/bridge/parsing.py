"""From the text of a certificate to its phrases and facts."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ..certificate import INJURY, Facts, Form
from ..codes.code_set import CodeSet
from ..memo import Memo
from ..models.dictionary import Dictionary
from ..text.assertions import PRESENT, REMOTE
from ..text.grammar import Grammar
from ..text.normalizer import TextNormalizer
from ..text.phrases import Phrase, Splitter
from ..text.typos import Speller
from ..text.words import MARK, PUNCTUATION
from ..value import Value

UNITS = ("phrase", "certificate")
WHOLE = -1  # the slot of the one phrase of a certificate that is coded whole

# A word in this many training certificates is one that the model has learned to code or to pass over.
_FAMILIAR = 8
_LONGEST_CACHED = 300

Meanings = tuple[tuple[str, str], ...]  # abbreviations, each with what it stands for on one certificate


class Vocabulary(NamedTuple):
    """What training teaches about reading text."""

    abbreviations: Mapping[str, str]
    known: Mapping[str, int] = {}  # rightly spelled words, and how common each is
    real: Sequence[str] = ()  # other words of the language, which repair must leave alone
    junctions: Sequence[int] = ()  # terms that are not cut at their connectors
    substances: Sequence[str] = ()


class Line(Value):
    """What a line says, wherever it stands."""

    phrases: tuple[Phrase, ...]
    coded: tuple[str, ...]  # the words of those phrases that stage 1 reads
    unfamiliar: tuple[str, ...]  # those of them with a word that training rarely showed; if WHOLE, the words
    ambiguous: tuple[str, ...]  # abbreviations


PlacedLine = tuple[
    int, int, str, Line
]  # a line's slot, its offset in the text, its own text, and what it says


class Parsed(Value):
    """A certificate as phrases and facts."""

    lines: tuple[PlacedLine, ...]
    facts: Facts
    unreadable: tuple[str, ...]
    too_long: bool

    def coded(self) -> list[str]:
        return [words for line in self.lines for words in line[3].coded]


class Parser:
    """Parses certificates. Lines recur, so each is split once."""

    def __init__(
        self,
        grammar: Grammar,
        code_set: CodeSet,
        vocabulary: Vocabulary,
        *,
        unit: str = "phrase",
        exclusions: bool = True,
        repair_typos: bool = True,
        kept_whole: Sequence[str] = (),
    ) -> None:
        self.grammar, self.code_set, self.vocabulary, self.unit = grammar, code_set, vocabulary, unit
        known = vocabulary.known
        speller = Speller(known, [*vocabulary.real, *grammar.everyday]) if known and repair_typos else None
        kept = Dictionary(dict.fromkeys(kept_whole, ())) if kept_whole else None

        def splitter(meanings: Meanings) -> Splitter:
            return Splitter(
                TextNormalizer(grammar, {**vocabulary.abbreviations, **dict(meanings)}, speller),
                code_set.written,
                exclusions=exclusions,
                junctions=vocabulary.junctions,
                substances=vocabulary.substances,
                kept=kept,
            )

        self._splitters: Memo[Meanings, Splitter] = Memo(splitter, 16)
        self.splitter = self._splitters[()]
        self._ambiguous = re.compile(rf"\b(?:{'|'.join(sorted(grammar.ambiguous))})\b")
        self._lines: Memo[str, Line] = Memo(self._line)

    @cached_property
    def _familiar(self) -> frozenset[str]:
        common = (word for word, count in self.vocabulary.known.items() if count >= _FAMILIAR)
        grammar = self.grammar
        return grammar.stop.union(common, grammar.links, grammar.fillers, map(str, range(100)), PUNCTUATION)

    def __call__(self, text: str) -> Parsed:
        form, cached = Form(text), self._lines
        if self.unit != "phrase":
            return self._whole(form)
        lines = []
        for slot, start, written in form.lines:
            is_usual = slot != INJURY and len(written) < _LONGEST_CACHED
            line = cached[written] if is_usual else self._line(written, slot)
            if line.ambiguous and (meanings := self._other_meanings(line.ambiguous, form.facts)):
                line = self._line(written, slot, meanings)
            lines.append((slot, start, written, line))
        return Parsed(tuple(lines), form.facts, form.unreadable, form.too_long)

    def _other_meanings(self, abbreviations: Sequence[str], facts: Facts) -> Meanings:
        """In a man, PPH is no postpartum hemorrhage."""
        return tuple(
            (short, meaning)
            for short, meaning, youngest, oldest, sex in self.grammar.other_meanings
            if short.upper() in abbreviations
            and self.vocabulary.abbreviations
            and (sex == facts.sex if sex else facts.age is not None and youngest <= facts.age < oldest)
        )

    def _line(self, text: str, slot: int = 0, meanings: Meanings = ()) -> Line:
        phrases = self._splitters[meanings](text, slot == INJURY or self.unit != "phrase")
        coded = tuple([each.words for each in phrases if each.assertion in (PRESENT, REMOTE)])
        if not coded:
            return Line(phrases, (), (), ())
        familiar = self._familiar
        unfamiliar = tuple([words for words in coded if not familiar.issuperset(words.split())])
        return Line(phrases, coded, unfamiliar, tuple(map(str.upper, self._ambiguous.findall(text.lower()))))

    def _whole(self, form: Form) -> Parsed:
        """As the papers read a certificate: one phrase, with marks for its lines and facts."""
        lines: list[PlacedLine] = []
        words: list[str] = []
        offsets: list[tuple[int, int]] = []
        for slot, start, text in form.lines:
            line = self._lines[text]
            phrases, coded, ambiguous = line.phrases, line.coded, line.ambiguous
            lines.append(
                (
                    slot,
                    start,
                    text,
                    Line(tuple(p for p in phrases if p.words not in coded), (), (), ambiguous),
                )
            )
            for number, phrase in enumerate(each for each in phrases if each.words in coded):
                words += [PUNCTUATION if number else f"{MARK}{slot}", phrase.words]
                own = [(start + first, start + last) for first, last in phrase.offsets]
                offsets += [own[0], *own]
        if words:
            facts: dict[str, Any] = {
                name: getattr(form.facts, name) for name in ("age", "sex", "manner", "year")
            }
            stated = [
                f"{MARK}{name}={str(v).replace(' ', '_')}" for name, v in facts.items() if v is not None
            ]
            whole = Phrase(" ".join(words + stated), (*offsets, *offsets[-1:] * len(stated)))
            unfamiliar = tuple(f for f in whole.words.split() if f.isalpha() and f not in self._familiar)
            lines.append((WHOLE, 0, "", Line((whole,), (whole.words,), unfamiliar, ())))
        return Parsed(tuple(lines), form.facts, form.unreadable, form.too_long)
