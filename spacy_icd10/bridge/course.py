"""What stage 1 learns from certificates that have only a record axis: which phrase earned which code."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from ..codes.spelling import Ranges
from ..memo import Memo
from ..models.alignment import FEWEST_CERTIFICATES, Strengths, mine_terms, strengths, term_keys
from ..models.dictionary import Dictionary
from ..models.values import Decision, Lesson, Outcome
from ..mortality.record_axis import RecordAxis
from ..mortality.record_mining import mine, record_example
from ..text.words import CONTENT, Word
from .labelling import LabelledCertificate, certificate_id
from .parsing import Parsed, Parser
from .support import supported, without_intent
from .unmerging import POISONINGS, SURE_ENOUGH, edit, undo, unmerged

Item = TypeVar("Item")

_FOLDS = 4
_OWNS = 0.25  # the strength from which a common phrase is taken to have earned a code
_MAY_OWN = 0.02
_COMMON = 5  # certificates
_NAMED_DRUGS = Ranges("T36-T49")
# Official coders read the road user and the counterpart elsewhere, so only terms can teach these.
TRANSPORT = Ranges("V01-V89")


class Course:
    """Training certificates, and the lessons in them. A share is `held_out` for the components that judge.

    `first_guess` is what a trained pipeline makes of the phrases, and how it merges codes. Without one, both
    are mined from the certificates, with the help of the `usual` codes of some terms.
    """

    def __init__(
        self,
        parser: Parser,
        certificates: Sequence[LabelledCertificate],
        held_out: float = 0.0,
        first_guess: tuple[Mapping[str, Outcome], RecordAxis] | None = None,
        usual: Dictionary | None = None,
    ) -> None:
        self._given_guess, self._usual = first_guess, usual or Dictionary({})
        self.parser, self.share = parser, held_out
        if not any(each.lot >= held_out for each in certificates):
            self.share = 0.0
        self.seen = [each for each in certificates if each.lot >= self.share]
        self.held_out = [each for each in certificates if each.lot < self.share]
        self.coded = [each for each in self.seen if self._teaches(each) and each.parsed.coded()]
        self._keys: Memo[str, list[str]] = Memo(lambda words: term_keys(parser.grammar.words(words)), 10**6)
        self._undone: dict[tuple[object, ...], tuple[str, ...]] = {}
        self._lessons: dict[str, list[Lesson]] = {}
        # A custom scheme has no terms to teach transport, and a language may list no words for vehicles.
        self._leaves_out_transport = parser.code_set.name != "custom" and not supported(
            "V89.2", "", parser.grammar
        )

    def _teaches(self, each: LabelledCertificate) -> bool:
        """The papers' models also learn from lines that earn no code."""
        return bool(each.codes) or (self.parser.unit != "phrase" and not each.underlying)

    def count(self, items_of: Callable[[str], Iterable[Item]]) -> Counter[Item]:
        """In how many different certificates each item of a phrase stands. A repeated row counts once."""
        items: Memo[str, tuple[Item, ...]] = Memo(lambda words: tuple(items_of(words)), 10**6)
        counts: Counter[Item] = Counter()
        for phrases in self._different:
            counts.update(dict.fromkeys(item for words in phrases for item in items[words]).keys())
        return counts

    def storable(self, items_of: Callable[[str], Iterable[Item]]) -> frozenset[Item]:
        return frozenset(item for item, n in self.count(items_of).items() if n >= FEWEST_CERTIFICATES)

    @cached_property
    def _different(self) -> list[list[str]]:
        """Each certificate's phrases. Rows with one id, or alike in every field, may be one person's."""
        by_id: dict[str, dict[str, Parsed]] = {}
        for each in self.seen:
            name = each.identifier if self.parser.unit == "phrase" else certificate_id(each.identifier)
            by_id.setdefault(name or each.wording, {})[each.wording] = each.parsed
        by_wording = {tuple(rows): rows.values() for rows in by_id.values()}
        return [[words for parsed in rows for words in parsed.coded()] for rows in by_wording.values()]

    @cached_property
    def _key_counts(self) -> Counter[str]:
        return self.count(self._keys.__getitem__)

    def _strengths(
        self,
        certificates: Sequence[LabelledCertificate],
        codes: Iterable[Sequence[str]],
        units: Mapping[str, list[str]] | None = None,
    ) -> Strengths:
        units = self._keys if units is None else units
        keys = [[key for words in each.parsed.coded() for key in units[words]] for each in certificates]
        return strengths(keys, list(codes))

    @cached_property
    def _units(self) -> Mapping[str, list[str]]:
        """A phrase's keys. One that is too rare for a record of its own also counts by the terms in it."""

        def units(words: str) -> list[str]:
            keys = self._keys[words]
            if self.parser.unit != "phrase" or self._key_counts[keys[0]] >= FEWEST_CERTIFICATES:
                return keys
            codes = [each.code for each in self._first_guess[0][words].given]
            codes += [code for _, _, own in self._usual(self.parser.grammar.words(words)) for code in own]
            return [*keys, *(f"={code}" for code in codes)]

        return Memo(units, 10**6)

    @cached_property
    def _first_guess(self) -> tuple[Mapping[str, Outcome], RecordAxis]:
        """Each phrase's codes by a dictionary mined from the record axis, and how those become that axis."""
        if self._given_guess:
            return self._given_guess
        table = self._strengths(self.coded, ([*map(without_intent, each.codes)] for each in self.coded))
        entries = {
            key: tuple(c for c in codes if c not in POISONINGS and (c == codes[0] or table[key][c] >= 0.5))
            for key, codes in mine_terms(table, self._key_counts).items()
        }
        dictionary = Dictionary(
            {key: unmerged(own, self._usual_codes(key), table[key]) for key, own in entries.items()}
        )
        # "Hemorrhage" has a code of its own, though the record axis mostly leaves it out beside a better one.
        absorbed = {
            key: codes
            for key, codes in self._usual.entries.items()
            if key not in entries
            and self._key_counts[key] >= FEWEST_CERTIFICATES
            and max(codes, default="V") < "S"
        }

        def outcome(words: str) -> Outcome:
            key = self._keys[words][0]
            whole = absorbed.get(key) or dictionary.entries.get(key)
            matches = [(0, 0, whole)] if whole else dictionary(self.parser.grammar.words(words))
            chance = 1.0 if whole else SURE_ENOUGH / 2
            return Outcome(
                tuple(Decision(c, chance, a, b, "", "") for a, b, codes in matches for c in codes), ()
            )

        outcomes: Memo[str, Outcome] = Memo(outcome, 10**6)
        edited = (record_example(edit(each, outcomes, self.parser)[1], each.codes) for each in self.coded)
        return outcomes, mine(RecordAxis(), edited)

    def _usual_codes(self, key: str) -> list[str]:
        found = self._usual([Word(stem, stem, CONTENT) for stem in key.split()])
        return [code for _, _, codes in found for code in codes]

    def entity_codes(self, each: LabelledCertificate) -> tuple[str, ...]:
        """The codes that the lines earn by themselves: the record axis with its edits and merges undone."""
        if self.parser.unit != "phrase":
            return each.codes
        key = each.wording, each.codes, each.underlying
        if key not in self._undone:
            self._undone[key] = undo(each, *self._first_guess, self.parser)
        return self._undone[key]

    @cached_property
    def _entity_axes(self) -> list[tuple[str, ...]]:
        return list(map(self.entity_codes, self.coded))

    @cached_property
    def _table(self) -> Strengths:
        return self._strengths(self.coded, self._entity_axes, self._units)

    @cached_property
    def terms(self) -> dict[str, tuple[str, ...]]:
        """The common phrases, as dictionary entries."""
        return self._mined(self._table)

    def _mined(self, table: Strengths) -> dict[str, tuple[str, ...]]:
        terms = mine_terms(table, self._key_counts)
        if self.parser.unit != "phrase":
            return terms
        return {
            key: own
            for key, codes in terms.items()
            if (self._key_counts[key] >= _COMMON or self._is_borne_out(key, codes))
            and not (self._leaves_out_transport and any(code in TRANSPORT for code in codes))
            and (own := self._without_unnamed_drugs(key, codes))
        }

    def _is_borne_out(self, key: str, codes: Sequence[str]) -> bool:
        """In a few certificates, a phrase may stand beside a code by chance. Its usual terms must agree."""
        chapters = {code[0] for code in self._usual_codes(key)}
        return not chapters or chapters == {code[0] for code in codes}

    def _without_unnamed_drugs(self, key: str, codes: Iterable[str]) -> tuple[str, ...]:
        """ "Mixed drug overdose" earns no drug's code, however often fentanyl was behind it."""
        stems = self._substance_stems
        names_one = not stems or not stems.isdisjoint(key.split())
        return tuple(code for code in codes if names_one or code not in _NAMED_DRUGS)

    @cached_property
    def _substance_stems(self) -> frozenset[str]:
        words = self.parser.grammar.words(" ".join(self.parser.vocabulary.substances))
        return frozenset(word.stem for word in words)

    def folds(self) -> Iterable[tuple[dict[str, tuple[str, ...]], Counter[Lesson]]]:
        """Each part's lessons, with the terms of the other parts: what a dictionary makes of unseen text."""
        for fold in range(_FOLDS):
            is_in = [int(each.lot * 2**20) % _FOLDS == fold for each in self.coded]
            others = [n for n, inside in enumerate(is_in) if not inside]
            table = self._strengths(
                [self.coded[n] for n in others], (self._entity_axes[n] for n in others), self._units
            )
            own = (
                lesson for each, inside in zip(self.coded, is_in) if inside for lesson in self.lessons(each)
            )
            yield self._mined(table), Counter(own)

    def lessons(self, each: LabelledCertificate) -> list[Lesson]:
        """A lesson for each common phrase, and one in which the rare phrases share the remaining codes."""
        key = f"{each.wording} {each.codes}"
        if key not in self._lessons:
            self._lessons[key] = self._split(each) if self._teaches(each) else []
        return self._lessons[key]

    def _split(self, each: LabelledCertificate) -> list[Lesson]:
        phrases, codes = list(dict.fromkeys(each.parsed.coded())), self.entity_codes(each)
        if self.parser.unit != "phrase":
            return [Lesson((words,), codes) for words in phrases]
        if self._leaves_out_transport:
            phrases = [words for words in phrases if not supported("V89.2", words, self.parser.grammar)]
            codes = tuple(code for code in codes if code not in TRANSPORT)
        common = {
            words: self._table.get(key, {})
            for words in phrases
            if self._key_counts[key := self._keys[words][0]] >= _COMMON
        }
        rare = tuple(words for words in phrases if words not in common)
        for words, own in common.items():
            common[words] = {c: own[c] for c in self._without_unnamed_drugs(self._keys[words][0], own)}
        earned = {words: [c for c in codes if own.get(c, 0) >= _OWNS] for words, own in common.items()}
        left = [code for code in codes if not any(code in own for own in earned.values())]
        for code in left[:] if common else ():
            # A common phrase that would have no code takes one that it sometimes earns.
            strength, words = max((own.get(code, 0), words) for words, own in common.items())
            if strength >= _MAY_OWN and not (rare and earned[words]):
                earned[words].append(code)
                left.remove(code)
        events = frozenset(without_intent(code) for code in each.codes if code in POISONINGS)
        lessons = [
            Lesson((words,), tuple(own), events if own and max(own) >= "T" else frozenset())
            for words, own in earned.items()
        ]
        return lessons + [Lesson(rare, tuple(left), events.union(codes).difference(left))] * bool(rare)

    def all_lessons(self) -> Counter[Lesson]:
        return Counter(lesson for each in self.coded for lesson in self.lessons(each))
