"""Components that can give a certificate its codes. The last one in a pipeline does."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..bridge.reading import read
from ..bridge.results import Result, without_selection
from ..codes.code_set import CodeSet
from ..mortality.conventions import follow
from ..mortality.verdict import Reading, Verdict
from .annotations import score_codes, write_codes
from .component import Component
from .work import Work, code_set_of


class CodeWriter(Component):
    rules = False  # whether stage 2's edits and written merges are applied, when this is the last component

    def decide(self, works: Sequence[Work]) -> None:
        """Makes sure that each phrase has an outcome, after `advance`."""

    def verdicts(self, readings: Sequence[Reading], code_set: CodeSet) -> list[Verdict]:
        return [without_selection(reading, code_set, self.rules) for reading in readings]

    def results(self, works: Sequence[Work]) -> list[Result]:
        """The result of each certificate of these works, in order."""
        results = self._results(works)
        if conventions := works[0].get("conventions"):
            return [replace(each, verdict=follow(conventions, each.verdict)) for each in results]
        return results

    def _results(self, works: Sequence[Work]) -> list[Result]:
        self.decide(works)
        code_set, grammar = code_set_of(works[0]), self.grammar
        parsed, found = [], []
        for work in works:
            outcomes = work["outcomes"]
            for certificate in work["certificates"]:
                parsed.append(certificate)
                found.append(read(certificate, outcomes, grammar, code_set.name))
        verdicts = self.verdicts([each[0] for each in found], code_set)
        return [Result(own, each[1], each[2], verdict) for own, each, verdict in zip(parsed, found, verdicts)]

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[Result]) -> None:
        for doc, result in zip(docs, results):
            write_codes(doc, result)

    def _annotate(self, docs: Sequence[Doc]) -> None:
        works = self._works(docs)
        self.advance(works)
        nlp = self._nlp()
        # A component that another pipeline has borrowed cannot see what follows it there.
        if nlp is None or docs[0].vocab is not nlp.vocab or self._is_last(nlp):
            self.set_annotations(docs, self.results(works))

    def _is_last(self, nlp: Language) -> bool:
        writers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, CodeWriter)]
        return self not in writers[:-1]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        nlp = self._nlp()
        return score_codes(examples) if nlp is None or self._is_last(nlp) else {}


def last_writer(own: Sequence[Component]) -> CodeWriter | None:
    return next((each for each in reversed(own) if isinstance(each, CodeWriter)), None)
