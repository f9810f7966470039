"""icd10_dictionary: finds known terms."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from spacy.language import Language

from ..bridge.course import Course
from ..bridge.parsing import Parser
from ..bridge.support import term_codes
from ..errors import PipelineError
from ..models.dictionary import Dictionary
from ..models.values import Guess, Lesson, State, Term
from ..text.words import Word, term_key
from .annotations import ASSIGNS, SCORE_WEIGHTS
from .component import GetExamples
from .normalizer import Normalizer
from .proposer import DICTIONARY, Proposer

Entries = dict[str, tuple[str, ...]]

_MATCH = 0.8808  # the dictionary has no probabilities of its own, and is right more often than not


def spell_terms(terms: Iterable[Term], parser: Parser, longest_code: int = 0) -> Entries:
    """Dictionary entries from terms. Terms that are spelled alike pool their codes.

    What remains of "migraine without aura" or "flu shot" gives way to a term that has only those words.
    """
    complete: Entries = {}
    shortened: Entries = {}
    for term in terms:
        entries = complete if parser.splitter.asserts_all(term.text) else shortened
        key = term_key(parser.grammar.words(parser.splitter.whole(term.text)))
        codes = [code[: longest_code + 1].rstrip(".") if longest_code else code for code in term.codes]
        for each in dict.fromkeys((key, key.replace(" ,", ""))) if key else ():
            entries[each] = tuple(dict.fromkeys((*entries.get(each, ()), *codes)))
    return shortened | complete


def matches(dictionary: Dictionary, words: Sequence[Word]) -> list[Guess]:
    return [(code, _MATCH, first, last) for first, last, codes in dictionary(words) for code in codes]


class DictionaryMatcher(Proposer):
    factory = DICTIONARY
    _training_folds: Sequence[tuple[Dictionary, Counter[Lesson]]] = ()

    def __init__(self, nlp: Language, name: str) -> None:
        super().__init__(nlp, name)
        self.dictionary = Dictionary({})

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({code for codes in self.dictionary.entries.values() for code in codes}))

    def initialize(  # type: ignore[override]
        self,
        get_examples: GetExamples,
        *,
        nlp: Language,
        terms: Mapping[str, Any] = {},
        mine: bool = True,
        own_terms: Any = None,
        longest_code: int = 0,
    ) -> None:
        """Later entries replace earlier ones: each source in `terms`, phrases mined, then `own_terms`.

        `longest_code` cuts the terms' codes to so many characters, not counting the dot.
        """
        normalizer = self._find(nlp, Normalizer)
        parser = normalizer.parser

        def spelled(source: Any) -> Entries:
            own = (
                [term._replace(codes=term_codes(term, parser)) for term in source(parser.code_set)]
                if source
                else []
            )
            return spell_terms([term for term in own if term.codes], parser, longest_code)

        general = {key: codes for source in terms.values() for key, codes in spelled(source).items()}
        own = spelled(own_terms)
        course = normalizer.course(nlp, get_examples) if mine else None
        self.dictionary = Dictionary(general | (course.terms if course else {}) | own)
        if not self.dictionary.entries:
            raise PipelineError(f"{self.name} has no terms: name a term file, or give it more certificates.")
        self._training_folds = [
            (Dictionary(general | mined | own), each) for mined, each in (course.folds() if course else ())
        ]
        self.is_trained = True

    def unseen_matches(self, course: Course) -> Iterator[tuple[Lesson, int, list[list[Guess]]]]:
        """Each lesson, its count, and its phrases' matches by a dictionary that was not mined from it."""
        folds = self._training_folds or [(self.dictionary, course.all_lessons())]
        for dictionary, lessons in folds:
            for lesson, count in lessons.items():
                yield (
                    lesson,
                    count,
                    [matches(dictionary, self.grammar.words(each)) for each in lesson.phrases],
                )

    def guess(self, phrases: Sequence[str], _: Sequence[Sequence[Guess]] = ()) -> list[list[Guess]]:
        return [matches(self.dictionary, self.grammar.words(phrase)) for phrase in phrases]

    def _state(self) -> State:
        return self.dictionary.state()

    def _load(self, state: State) -> None:
        self.dictionary, self._training_folds = Dictionary.from_state(state), ()


@Language.factory(DictionaryMatcher.factory, assigns=ASSIGNS, default_score_weights=SCORE_WEIGHTS)
def make_dictionary(nlp: Language, name: str) -> DictionaryMatcher:
    return DictionaryMatcher(nlp, name)
