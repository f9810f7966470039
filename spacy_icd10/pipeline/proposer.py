"""What the four coders share. Each keeps its proposals in a slot of its own, for the combiner."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..models.case import Case, Decision, Proposal
from ..models.evidence import widen
from ..models.logistic import logit, sigmoid
from .annotations import score_codes, write_codes
from .component import Component, components


class CodeWriter(Component):
    """A component that can give codes. The last one in a pipeline does."""

    def decide(self, cases: Sequence[Case]) -> None:
        """Sets each certificate's codes, after `process`."""

    def _is_last(self, nlp: Language | None) -> bool:
        return nlp is None or [c for c in (self, *components(nlp)) if isinstance(c, CodeWriter)][-1] is self

    def set_annotations(self, docs: Sequence[Doc], cases: Sequence[Case]) -> None:
        if self._is_last(self._own_pipeline(docs[0])):
            self.decide(cases)
            for doc, case in zip(docs, cases):
                write_codes(doc, case)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return score_codes(examples) if self._is_last(self._nlp()) else {}


class Proposer(CodeWriter):
    """`threshold` is the probability from which it gives a code, when no combiner follows.

    With `by_line`, each line is coded by itself: for a model that was trained on lines.
    """

    def __init__(self, nlp: Language, name: str, *, threshold: float = 0.5, by_line: bool = False) -> None:
        super().__init__(nlp, name)
        self.threshold = threshold
        self.by_line = by_line

    @property
    def cfg(self) -> dict[str, Any]:
        return {"threshold": self.threshold}

    def predict(self, cases: Sequence[Case]) -> list[dict[str, Proposal]]:
        raise NotImplementedError

    def process(self, cases: Sequence[Case]) -> None:
        for case, proposals in zip(
            cases, self._predict_lines(cases) if self.by_line else self.predict(cases)
        ):
            case.proposals[self.name] = proposals

    def _predict_lines(self, cases: Sequence[Case]) -> Iterable[dict[str, Proposal]]:
        by_line = iter(self.predict([line for case in cases for line in case.line_by_line()]))
        for case in cases:
            merged: dict[str, Proposal] = {}
            for index in range(len(case.lines)):
                for code, (score, _, first, last) in next(by_line).items():
                    if code not in merged or score > merged[code][0]:
                        merged[code] = score, index, first, last
            yield merged

    def decide(self, cases: Sequence[Case]) -> None:
        cut = logit(self.threshold)
        for case in cases:
            chosen = {
                code: Decision(round(sigmoid(score), 4), self.name, line, first, last)
                for code, (score, line, first, last) in case.proposals[self.name].items()
                if score >= cut
            }
            case.decisions = widen(case, chosen)
