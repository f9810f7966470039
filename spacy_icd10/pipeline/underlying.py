"""icd10_underlying: picks the underlying cause, and says which certificates need a person."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..codes.code_set import get_code_set
from ..errors import InputError
from ..models import review
from ..models.case import Case, State
from ..models.selection import Selector, least_confidence
from .annotations import score_underlying, write_underlying
from .component import GetExamples
from .judge import Judge
from .normalizer import Normalizer


class UnderlyingCause(Judge):
    factory = "icd10_underlying"

    def __init__(self, nlp: Language, name: str, *, agreement: float, held_out: float) -> None:
        super().__init__(nlp, name)
        self.held_out = held_out
        self.selector = Selector(get_code_set("custom"))
        self.word_counts: dict[str, int] = {}
        # How the held-out certificates with no other reason for review fared.
        self._confidences, self._is_right = np.zeros(0), np.zeros(0, bool)
        self.set_agreement(agreement)

    def set_agreement(self, agreement: float) -> None:
        """The share of accepted certificates whose underlying cause should be right: 0.97, or 97."""
        self.agreement = agreement / 100 if agreement > 1 else agreement
        if not 0.5 <= self.agreement <= 1:
            raise InputError("The agreement must be from 0.5 to 1, or from 50 to 100 percent.")
        self.threshold = least_confidence(self._confidences, self._is_right, self.agreement)

    def initialize(self, get_examples: GetExamples, *, nlp: Language) -> None:
        self.selector = Selector(self._find(nlp, Normalizer).code_set)
        super().initialize(get_examples, nlp=nlp)

    def judge_on(self, nlp: Language, cases: list[Case]) -> None:
        self.word_counts = {word: n for word, n in self._find(nlp, Normalizer).text.known.items() if n > 1}
        super().judge_on(nlp, cases)

    def _learn_priors(self, cases: Sequence[Case]) -> None:
        self.selector.learn_priors(cases)

    def _forget(self, codes: Collection[str]) -> None:
        for counts in (self.selector.mentions, self.selector.selections):
            for code in codes:
                counts.pop(code, None)

    def _fit(self, cases: Sequence[Case]) -> None:
        labelled = [case for case in cases if case.gold_underlying]
        if labelled:
            self._find_uncoded(labelled)
            self.selector.fit(labelled, self._inertia)
            self.selector(labelled)
            plain = [case for case in labelled if case.underlying and not review.reasons(case)]
            confidences = np.array([case.confidence for case in plain], float)
            is_right = np.array([case.underlying == case.gold_underlying for case in plain], bool)
            # Adapting never lowers the bar: an office's file may hold certificates that were learned before.
            if not self._inertia or least_confidence(confidences, is_right, self.agreement) > self.threshold:
                self._confidences, self._is_right = confidences, is_right
                self.set_agreement(self.agreement)

    def _find_uncoded(self, cases: Sequence[Case]) -> None:
        for case in cases:
            if case.decisions is None:
                raise self._missing("icd10_combiner, or another component that gives codes,")
            case.uncoded = review.find_uncoded(case, self.word_counts)

    def process(self, cases: Sequence[Case]) -> None:
        self._find_uncoded(cases)
        self.selector(cases)
        for case in cases:
            case.review = review.reasons(case)
            if case.confidence is not None:
                if case.confidence < self.threshold:
                    case.review.append(review.low_confidence(case))
            elif case.decisions and self.selector.selections:
                case.review.append("no underlying cause: none of the codes may be one")

    def set_annotations(self, docs: Sequence[Doc], cases: Sequence[Case]) -> None:
        for doc, case in zip(docs, cases):
            write_underlying(doc, case)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return score_underlying(examples)

    def _state(self) -> State:
        code_set = self.selector.code_set
        return {
            "selector": self.selector.state(),
            "code_set": [code_set.name, code_set.extra],
            "word_counts": self.word_counts,
            "confidences": self._confidences,
            "is_right": self._is_right,
        }

    def _load(self, state: State) -> None:
        self.selector = Selector(get_code_set(state["code_set"][0], tuple(state["code_set"][1])))
        self.selector.load(state["selector"])
        self.word_counts = state["word_counts"]
        self._confidences, self._is_right = state["confidences"], state["is_right"]
        self.set_agreement(self.agreement)


@Language.factory(
    UnderlyingCause.factory,
    assigns=["doc._.icd10_underlying", "doc._.icd10_confidence", "doc._.icd10_review"],
    default_config={"agreement": 0.97, "held_out": 0.06},
    default_score_weights={"icd10_underlying_acc": 0.2},
)
def make_underlying(nlp: Language, name: str, agreement: float, held_out: float) -> UnderlyingCause:
    return UnderlyingCause(nlp, name, agreement=agreement, held_out=held_out)
