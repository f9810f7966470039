"""Coding certificates without making Docs: what the command and `code_frame` run on."""

from collections.abc import Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..certificate import Certificate, slot_name
from ..codes.code_set import CodeSet
from ..coding import Coding, PlainCoding, named, written_line_codes
from ..collector import rare_collections
from ..errors import Icd10Error, InputError, PipelineError
from ..models import review
from ..models.case import Case
from ..pipeline.combiner import Combiner
from ..pipeline.component import CODING, ComponentT, components
from ..pipeline.dictionary import DictionaryMatcher
from ..pipeline.judge import run_all
from ..pipeline.normalizer import Normalizer
from ..pipeline.proposer import CodeWriter
from ..pipeline.underlying import UnderlyingCause

_BATCH = 1000


def load_pipeline(model: str | Path | Language = "en_icd10") -> Language:
    """An installed pipeline by its name, or a saved one by its folder."""
    if isinstance(model, Language):
        return model
    if not spacy.util.is_package(str(model)) and not Path(model).is_dir():
        raise InputError(f"{model}: no pipeline of this name is installed, and there is no such folder.")
    try:
        return spacy.load(model)
    except Icd10Error:
        raise
    except Exception as error:  # spaCy's own files fail in many ways when they are damaged
        cause = " ".join(str(error).split())[:160]
        raise PipelineError(f"{model}: not a pipeline, or a damaged one ({cause}).") from error


def find_component(nlp: Language, kind: type[ComponentT], purpose: str = "Coding") -> ComponentT:
    for component in components(nlp):
        if isinstance(component, kind):
            return component
    raise PipelineError(f"{purpose} needs a pipeline with {kind.factory}.")


def code_set_of(nlp: Language) -> CodeSet:
    return find_component(nlp, Normalizer).code_set


def set_overrides(nlp: Language, overrides: Mapping[str, Sequence[str]]) -> None:
    """Gives these phrases these codes from now on, in place of any earlier overrides."""
    find_component(nlp, Combiner, "Overriding").set_overrides(overrides, find_component(nlp, Normalizer).text)


class Coder:
    """A pipeline with its options. A `Language` that is passed in is left as it was."""

    def __init__(
        self,
        model: str | Path | Language = "en_icd10",
        *,
        overrides: Mapping[str, Sequence[str]] | None = None,
        agreement: float | None = None,
        code_set: str | None = None,
        selector: str | None = None,
        accept_level: str | None = None,
    ) -> None:
        self.nlp = self._source = load_pipeline(model)
        if overrides is not None or agreement is not None:
            self.nlp = copy(self.nlp)
            self.nlp._components = [
                (name, copy(pipe) if isinstance(pipe, Combiner | UnderlyingCause) else pipe)
                for name, pipe in self._source.components
            ]
        if overrides is not None:
            set_overrides(self.nlp, overrides)
        if agreement is not None:
            find_component(self.nlp, UnderlyingCause, "Setting the agreement").set_agreement(agreement)
        meta = self.nlp.meta
        self.name = f"{meta['lang']}_{meta['name']} {meta['version']}"
        self._normalizer = find_component(self.nlp, Normalizer)
        self._components = components(self.nlp)
        if not any(isinstance(component, CodeWriter) for component in self._components):
            raise PipelineError("The pipeline has no component that gives codes.")
        self._reviews = any(isinstance(component, UnderlyingCause) for component in self._components)
        self.code_set = self._normalizer.code_set

    def vocabulary(self) -> list[tuple[str, tuple[str, ...]]]:
        """Every dictionary entry, drug name and override, with its codes."""
        dictionaries = [each.dictionary for each in self._components if isinstance(each, DictionaryMatcher)]
        for each in self._components:
            if isinstance(each, Combiner):
                dictionaries += [each._drugs, each._overrides]
        return [entry for dictionary in dictionaries for entry in dictionary.entries.items()]

    def abbreviations(self) -> Mapping[str, str]:
        """What each abbreviation stands for."""
        return self._normalizer.text.abbreviations

    def code_counts(self) -> Mapping[str, int]:
        """How often each code stood in training."""
        return next((each.counts for each in self._components if isinstance(each, Combiner)), {})

    def cases(self, texts: Sequence[str]) -> list[Case]:
        """Certificates in their text form, with what every component made of them."""
        with CODING:
            cases = [self._normalizer.read(text) for text in texts]
            run_all(self._components, cases)
        for case in () if self._reviews else cases:
            case.review = review.reasons(case)
        return cases

    def code(self, certificates: Sequence[Certificate]) -> list[Coding]:
        return list(map(named, self.code_texts([each.to_text() for each in certificates])))

    def summarize(self, texts: Sequence[str]) -> list[tuple[Any, ...]]:
        """Each certificate's result without its evidence, which is all that a wide table shows."""
        return [
            (
                " ".join([each.code for each in coding.codes]),
                coding.underlying,
                coding.confidence,
                tuple(coding.review),
                tuple(coding.review_keys),
                written_line_codes(coding.line_codes),
                coding.rule,
                tuple(coding.queries),
                " ".join([each.code for each in coding.codes if each.source == "override"]),
            )
            for coding in map(named, self.code_texts(texts))
        ]

    @rare_collections()
    def code_texts(self, texts: Sequence[str]) -> list[PlainCoding]:
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        return [_plain(case) for batch in batches for case in self.cases(batch)]


def _passage(case: Case, line: int, first: int, last: int) -> tuple[str, int, int, str]:
    return slot_name(case.lines[line][0]), *case.words(line, first, last)


def _plain(case: Case) -> PlainCoding:
    codes = []
    previous = position = -1
    for code, (probability, source, line, first, last) in (case.decisions or {}).items():
        position, previous = position + 1 if line == previous else 1, line
        codes.append((code, probability, source, _passage(case, line, first, last), position))
    uncoded = [_passage(case, *phrase) for phrase in case.uncoded]
    return codes, case.underlying, case.confidence, case.review, case.runners_up, uncoded
