"""Coding certificates without making Docs: what the command and `code_frame` run on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import spacy
from spacy.language import Language

from ..bridge.results import Result
from ..certificate import Certificate
from ..coding import Coding, PlainCoding, named
from ..errors import Icd10Error, InputError, PipelineError
from ..pipeline.combiner import Combiner
from ..pipeline.component import Component, components
from ..pipeline.dictionary import DictionaryMatcher
from ..pipeline.normalizer import Normalizer
from ..pipeline.settings import apply_overrides, apply_settings, find
from ..pipeline.work import Work
from ..pipeline.writer import last_writer

Shown = TypeVar("Shown")

_BATCH = 1000
_BATCH_CHARACTERS = 300_000


def require_pipeline(model: str | Path) -> None:
    if not spacy.util.is_package(str(model)) and not Path(model).is_dir():
        raise InputError(f"{model}: no pipeline of this name is installed, and there is no such folder.")


def load_pipeline(model: str | Path | Language = "en_icd10") -> Language:
    """An installed pipeline by its name, or a saved one by its folder."""
    if isinstance(model, Language):
        return model
    require_pipeline(model)
    try:
        return spacy.load(model)
    except Icd10Error:
        raise
    except Exception as error:  # spaCy's own files fail in many ways when they are damaged
        cause = " ".join(str(error).split())[:160]
        raise PipelineError(f"{model}: not a pipeline, or a damaged one ({cause}).") from error


class Coder:
    """A pipeline with its options. A `Language` passed in is left as it was. Threads may share one."""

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
        self._source = load_pipeline(model)
        given = {
            "agreement": agreement,
            "code_set": code_set,
            "selector": selector,
            "accept_level": accept_level,
        }
        settings = {name: value for name, value in given.items() if value is not None}
        self._is_changed = bool(settings) or overrides is not None
        self.components = [
            copy(each) if self._is_changed and not each.proposes else each
            for each in components(self._source)
        ]
        apply_settings(self.components, settings)
        if overrides is not None:
            apply_overrides(self.components, overrides)
        meta = self._source.meta
        self.name = f"{meta['lang']}_{meta['name']} {meta['version']}"
        self._normalizer = find(self.components, Normalizer)
        self.code_set = self._normalizer.code_set
        writer = last_writer(self.components)
        if writer is None:
            raise PipelineError("The pipeline has no component that gives codes.")
        self._writer = writer
        for component in self.components:
            component.require_trained()

    @cached_property
    def nlp(self) -> Language:
        """The pipeline, with this coder's options."""
        source = self._source
        if not self._is_changed:
            return source
        nlp = spacy.blank(source.lang or "", vocab=source.vocab, meta=source.meta)
        nlp.tokenizer = source.tokenizer
        own = {each.name: each for each in self.components}
        for name in source.pipe_names:
            if name in own:
                config = {
                    key: value for key, value in source.get_pipe_config(name).items() if key != "factory"
                }
                added = nlp.add_pipe(own[name].factory, name, config=config)
                assert isinstance(added, Component)
                added.become(own[name])
            else:
                nlp.add_pipe(name, source=source)
        return nlp

    def work(self, texts: Sequence[str]) -> tuple[Work, list[Result]]:
        """What every component makes of some certificates in their text form, and each one's result."""
        work = self._normalizer.begin(self._normalizer.predict(texts))
        for component in self.components:
            component.advance([work])
        return work, self._writer.results([work]) if texts else []

    def code(self, certificates: Sequence[Certificate]) -> list[Coding]:
        return list(map(named, self.code_texts([each.to_text() for each in certificates])))

    def code_texts(self, texts: Sequence[str]) -> list[PlainCoding]:
        return self._shown(texts, Result.plain)

    def summarize(self, texts: Sequence[str]) -> list[tuple[Any, ...]]:
        """Each certificate's result without its evidence, which is all that a wide table shows."""
        return self._shown(texts, Result.summary)

    def _shown(self, texts: Sequence[str], show: Callable[[Result], Shown]) -> list[Shown]:
        return [show(result) for batch in _batches(texts) for result in self.work(batch)[1]]

    def vocabulary(self) -> list[tuple[str, tuple[str, ...]]]:
        """Every dictionary entry, drug name and override, as stems, with its codes."""
        dictionaries = [each.dictionary for each in self.components if isinstance(each, DictionaryMatcher)]
        for each in self.components:
            if isinstance(each, Combiner):
                dictionaries += [each.drugs, each.overrides]
        convert = self.code_set.convert
        return [
            (term, tuple(filter(None, (convert(code, None) for code in codes))))
            for dictionary in dictionaries
            for term, codes in dictionary.entries.items()
        ]

    def abbreviations(self) -> Mapping[str, str]:
        """What each abbreviation stands for."""
        return self._normalizer.parser.vocabulary.abbreviations

    def code_counts(self) -> Mapping[str, int]:
        """How often each code stood in training."""
        counts = next((each.counts for each in self.components if isinstance(each, Combiner)), {})
        return {
            self.code_set.convert(code, None) or code: n
            for code, n in sorted(counts.items(), key=lambda c: c[1])
        }


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Memory follows the length of a batch's text, and not only its number of certificates."""
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if end - start == _BATCH or size > _BATCH_CHARACTERS or end == len(texts):
            yield texts[start:end]
            start, size = end, 0
