"""What all the components share: their way from Docs to Cases, saving, and finding each other."""

import os
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from threading import RLock
from typing import Any, Self, TypeVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..collector import rare_collections
from ..errors import PipelineError
from ..models.case import Case, State
from . import storage

GetExamples = Callable[[], Iterable[Example]]
ComponentT = TypeVar("ComponentT", bound="Component")

# A Case holds arrays and caches, which DocBin and workers cannot carry. So it lives beside its Doc.
CASES: "weakref.WeakKeyDictionary[Doc, Case]" = weakref.WeakKeyDictionary()

# Threads take turns, because the models' caches change as they code.
CODING = RLock()
if hasattr(os, "register_at_fork"):  # or a worker could start with it held by a thread that it lacks
    os.register_at_fork(before=CODING.acquire, after_in_parent=CODING.release, after_in_child=CODING.release)

_FILE = "state"


class Component:
    """A subclass works on Cases in `process`, and puts results on the Doc in `set_annotations`."""

    factory: str
    # The share of the training certificates that this component needs the earlier ones not to have seen.
    held_out = 0.0

    def __init__(self, nlp: Language, name: str) -> None:
        self.name = name
        self.is_trained = False
        self._nlp: Callable[[], Language | None] = weakref.ref(nlp)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_nlp": _no_pipeline}

    def process(self, cases: Sequence[Case]) -> None:
        raise NotImplementedError

    def set_annotations(self, docs: Sequence[Doc], cases: Sequence[Case]) -> None:
        """Most components leave their results on the Case, for the next."""

    def process_for_training(self, cases: Sequence[Case]) -> None:
        """Adds what later components learn from, where this one can say it without having seen the answer."""

    def _state(self) -> State:
        raise NotImplementedError

    def _load(self, state: State) -> None:
        raise NotImplementedError

    def run(self, cases: Sequence[Case]) -> None:
        self._require_trained()
        if cases:
            self.process(cases)

    def _require_trained(self) -> None:
        if not self.is_trained:
            raise PipelineError(
                f"{self.name} is not trained. Fit it with `spacy train` or nlp.initialize(), or take it "
                f'from a trained pipeline: nlp.add_pipe("{self.factory}", source=spacy.load("en_icd10")).'
            )

    def _missing(self, needed: str) -> PipelineError:
        return PipelineError(f"{self.name} needs {needed} earlier in the pipeline.")

    def _cases(self, docs: Sequence[Doc]) -> list[Case]:
        try:
            return [CASES[doc] for doc in docs]
        except KeyError:
            self._require_trained()
            raise self._missing("icd10_normalizer") from None

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        stream = iter(stream)
        with rare_collections():
            while docs := list(islice(stream, batch_size)):
                self._annotate(docs)
                yield from docs

    def _annotate(self, docs: Sequence[Doc]) -> None:
        with CODING:
            cases = self._cases(docs)
            self.run(cases)
        self.set_annotations(docs, cases)

    def _own_pipeline(self, doc: Doc) -> Language | None:
        """The pipeline that is running, unless this component was borrowed by another."""
        nlp = self._nlp()
        return nlp if nlp is not None and doc.vocab is nlp.vocab else None

    def _before(self, nlp: Language) -> "list[Component]":
        own = components(nlp)
        return own[: own.index(self)] if self in own else own

    def _find(self, nlp: Language, kind: type[ComponentT]) -> ComponentT:
        for component in self._before(nlp):
            if isinstance(component, kind):
                return component
        raise self._missing(kind.factory)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return storage.pack(self._state() if self.is_trained else None)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with rare_collections():
            state = storage.unpack(data, self.name)
            if state is not None:
                self._load(state)
        self.is_trained = state is not None
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        (Path(path) / _FILE).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        file = Path(path) / _FILE
        return self.from_bytes(file.read_bytes() if file.is_file() else b"")


def _no_pipeline() -> None:
    return None


def components(nlp: Language) -> list[Component]:
    """This package's active components, in order."""
    # `nlp.pipeline` would take longer than most components do on one certificate.
    return [
        pipe for name, pipe in nlp._components if isinstance(pipe, Component) and name not in nlp._disabled
    ]


def held_out_share(nlp: Language) -> float:
    return max(component.held_out for component in components(nlp))
