"""icd10_svm: scikit-learn's linear SVMs, standing in for `textcat_multilabel`."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.language import Language

from ..models.case import Case, Proposal, State
from ..models.logistic import logit
from ..models.svm import COST, LEAST_WEIGHT, Svm
from .annotations import ASSIGNS, SCORE_WEIGHTS
from .component import GetExamples
from .dictionary import DictionaryMatcher
from .normalizer import Normalizer, training_cases
from .proposer import Proposer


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
    def labels(self) -> tuple[str, ...]:
        return tuple(self.svm.labels)

    def initialize(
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

        `terms` are further one-line examples.
        """
        normalizer = self._find(nlp, Normalizer)
        cases = training_cases(self, nlp, get_examples)[0]
        examples = {term[:2]: None for source in terms.values() for term in source(normalizer.code_set)}
        cases += [normalizer.labelled(text, codes, None) for text, codes in examples]
        if "fst" in self.svm.groups:
            self._find(nlp, DictionaryMatcher).process_for_training(cases)
        tune = tune_threshold and self.multi_label
        self.svm.fit(cases, fewest=min_count, cost=cost, least_weight=least_weight, tune=tune, jobs=jobs)
        self.is_trained = True

    def predict(self, cases: Sequence[Case]) -> list[dict[str, Proposal]]:
        if "fst" in self.svm.groups and any(case.matches is None for case in cases):
            raise self._missing(DictionaryMatcher.factory)
        return self.svm(cases, least=logit(min(self.near_miss, self.threshold)), single=not self.multi_label)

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
    )
