"""What all the components share: their way through Docs, saving, and finding each other."""

import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeVar

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..bridge.parsing import Parsed
from ..errors import PipelineError
from ..models.values import State
from ..text.grammar import get_grammar
from . import storage
from .work import KEY, Work, restore

GetExamples = Callable[[], Iterable[Example]]
ComponentT = TypeVar("ComponentT", bound="Component")

_FILE = "state"


class Component(Pipe):
    """A subclass adds its results to the `Work` of some Docs, or of a batch that has no Docs, in `advance`.

    Settings come from the config, and what was learned from the saved state. Attributes that begin with
    `_training` hold certificates, and are neither saved nor copied.
    """

    factory: str
    # The share of the training certificates that this component needs the earlier ones not to have seen.
    held_out = 0.0
    proposes = False

    def __init__(self, nlp: Language, name: str) -> None:
        self.name = name
        self.grammar = get_grammar(nlp.lang or "")
        self.is_trained = False
        self._nlp: Callable[[], Language | None] = weakref.ref(nlp)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name[0] != "_":  # any setting or model may change any answer
            self._cache: dict[str, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        kept = {name: value for name, value in vars(self).items() if not name.startswith("_training")}
        return (
            type(self).__new__,
            (type(self),),
            kept | {"name": self.name, "_nlp": _no_pipeline, "_cache": {}},
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)

    def become(self, other: Self) -> None:
        """Takes another component's settings and models, and stays in its own pipeline."""
        self.__class__ = type(other)
        self.__setstate__(other.__reduce__()[2] | {"_nlp": self._nlp})

    def advance(self, works: Sequence[Work]) -> None:
        raise NotImplementedError

    def _state(self) -> State:
        raise NotImplementedError

    def _load(self, state: State) -> None:
        raise NotImplementedError

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        stream = iter(stream)
        while docs := list(islice(stream, batch_size)):
            try:
                self._annotate(docs)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _annotate(self, docs: Sequence[Doc]) -> None:
        self.advance(self._works(docs))

    def _works(self, docs: Sequence[Doc]) -> list[Work]:
        self.require_trained()
        try:
            works: list[Work] = [doc.user_data[KEY] for doc in docs]
            for work in works:
                if type(work["certificates"][0]) is not Parsed:
                    restore(work)
        except KeyError:
            raise self._missing("icd10_normalizer") from None
        return works

    def require_trained(self) -> None:
        if not self.is_trained:
            raise PipelineError(
                f"{self.name} is not trained. Fit it with `spacy train` or nlp.initialize(), or take it "
                f'from a trained pipeline: nlp.add_pipe("{self.factory}", source=spacy.load("en_icd10")).'
            )

    def _missing(self, needed: str) -> PipelineError:
        return PipelineError(f"{self.name} needs {needed} earlier in the pipeline.")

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
        state = storage.unpack(data, self.name)
        if state is not None and storage.FORMAT_1 in state:
            from ..legacy import migration

            migration.load(self, state[storage.FORMAT_1])
        elif state is not None:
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
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Component)]
