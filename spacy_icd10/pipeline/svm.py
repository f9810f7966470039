"""icd10_svm: scikit-learn's linear SVMs, standing in for `textcat_multilabel`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from spacy.language import Language

from ..bridge.course import Course
from ..bridge.support import term_codes
from ..models.svm import COST, LEAST_WEIGHT, Example, Svm
from ..models.svm_features import features
from ..models.values import Guess, State, Term
from .annotations import ASSIGNS, SCORE_WEIGHTS
from .component import GetExamples
from .dictionary import DictionaryMatcher
from .normalizer import Normalizer
from .proposer import Proposer

# A common phrase is shown a few times with its usual codes, and not with those that it rarely earns.
_MOST_REPEATS = 2
_USUAL = 0.25


class SvmClassifier(Proposer):
    factory = "icd10_svm"

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        features: str,
        tfidf: bool,
        multi_label: bool,
        near_miss: float,
        **options: Any,
    ) -> None:
        super().__init__(nlp, name, **options)
        self.svm = Svm(features, weighted=tfidf)
        self.multi_label, self.near_miss = multi_label, near_miss

    @property
    def needs_dictionary(self) -> bool:  # type: ignore[override]
        return "fst" in self.svm.groups

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.svm.labels)

    def add_label(self, label: str) -> int:
        """Adds a code, which is proposed once training has shown it. Gives 1 if it is new, and else 0."""
        if not isinstance(label, str):
            raise ValueError("A label must be a string.")
        if label in self.svm.labels:
            return 0
        self.svm.add_label(label)
        return 1

    def initialize(  # type: ignore[override]
        self,
        get_examples: GetExamples,
        *,
        nlp: Language,
        cost: float = COST,
        least_weight: float = LEAST_WEIGHT,
        min_count: int = 3,
        tune_threshold: bool = True,
        terms: Mapping[str, Any] = {},
        jobs: int = 1,
    ) -> None:
        """`cost` is scikit-learn's C. Weights under `least_weight` are dropped, which speeds up coding.

        `terms` are further examples. All their features are kept, and a certificate's from `min_count`.
        """
        course = self._find(nlp, Normalizer).course(nlp, get_examples)
        parser = course.parser
        dictionary = self._find(nlp, DictionaryMatcher) if self.needs_dictionary else None

        def features_of(phrase: str) -> dict[str, int]:
            return self._features(phrase, dictionary.guess([phrase])[0] if dictionary else ())

        pairs = {
            (parser.splitter.whole(term.text), term_codes(term, parser)): None
            for source in terms.values()
            for term in source(parser.code_set)
        }
        examples: list[Example] = [(features_of(phrase), codes) for phrase, codes in pairs]
        storable = {name for own, _ in examples for name in own}
        storable.update(name for name, count in course.count(features_of).items() if count >= min_count)
        examples += self.examples(course, dictionary)
        tune = tune_threshold and self.multi_label
        self.svm.fit(examples, storable, cost=cost, least_weight=least_weight, tune=tune, jobs=jobs)
        self.is_trained = True

    def examples(self, course: Course, dictionary: DictionaryMatcher | None) -> Iterator[Example]:
        if dictionary:
            found = list(dictionary.unseen_matches(course))
        else:
            found = [(each, n, [[]] * len(each.phrases)) for each, n in course.all_lessons().items()]
        is_whole = course.parser.unit != "phrase"
        totals: Counter[object] = Counter()
        for lesson, count, _ in found:
            totals.update({lesson.phrases: count, lesson[:2]: count})
        for lesson, count, matches in found:
            if is_whole or totals[lesson[:2]] >= _USUAL * totals[lesson.phrases]:
                own = {
                    name: at
                    for pair in zip(lesson.phrases, matches)
                    for name, at in self._features(*pair).items()
                }
                # Rare phrases may repeat a code that a common one beside them earned.
                repeated = [match[0] for each in matches for match in each if match[0] in lesson.allowed]
                codes = dict.fromkeys([*lesson.codes, *repeated])
                yield from [(own, codes)] * (count if is_whole else min(count, _MOST_REPEATS))

    def term_examples(self, terms: Iterable[Term], dictionary: DictionaryMatcher | None) -> Iterator[Example]:
        """Examples from terms that are normalised already."""
        for words, codes, _ in terms:
            yield self._features(words, dictionary.guess([words])[0] if dictionary else ()), codes

    def _features(self, phrase: str, matches: Sequence[Guess]) -> dict[str, int]:
        return features(self.grammar.words(phrase), matches, self.svm.groups)

    def guess(self, phrases: Sequence[str], matches: Sequence[Sequence[Guess]]) -> list[list[Guess]]:
        rows = list(map(self._features, phrases, matches))
        return self.svm(rows, least=min(self.near_miss, self.threshold), single=not self.multi_label)

    def _state(self) -> State:
        return self.svm.state()

    def _load(self, state: State) -> None:
        self.svm = Svm.from_state(state)


@Language.factory(
    SvmClassifier.factory,
    assigns=ASSIGNS,
    default_config={
        "features": "ubm",
        "tfidf": False,
        "multi_label": True,
        "near_miss": 0.12,
        "threshold": 0.5,
        "by_line": False,
        "settled_from": 1.0,
    },
    default_score_weights=SCORE_WEIGHTS,
)
def make_svm(
    nlp: Language,
    name: str,
    features: str,
    tfidf: bool,
    multi_label: bool,
    near_miss: float,
    threshold: float,
    by_line: bool,
    settled_from: float,
) -> SvmClassifier:
    return SvmClassifier(
        nlp,
        name,
        features=features,
        tfidf=tfidf,
        multi_label=multi_label,
        near_miss=near_miss,
        threshold=threshold,
        by_line=by_line,
        settled_from=settled_from,
    )
