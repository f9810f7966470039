"""What the encoder-decoder component asks of a network."""

from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from thinc.api import Model

from ..errors import PipelineError
from ..text.grammar import Grammar
from .arrays import Array
from .values import Guess, Lesson, State


class Material(NamedTuple):
    """What a network may start from. Each takes the parts that it has a use for."""

    grammar: Grammar
    labels: list[str]
    lessons: Sequence[Lesson]
    storable: frozenset[str]  # the word forms that enough certificates have for them to be saved
    dictionary: Mapping[str, tuple[str, ...]]
    vector_of: Callable[[str], Array | None]


class Network(Model[Sequence[str], list[list[Guess]]]):
    """A Thinc model from phrases to guesses. `learn` adds to its gradients, for any Thinc optimizer."""

    def __init__(self, name: str) -> None:
        super().__init__(name, _forward)
        self.labels: list[str] = []

    def start(self, material: Material) -> None:
        """Makes the parameters, for training from nothing."""
        raise NotImplementedError

    def resume(self, labels: Sequence[str]) -> None:
        """Makes a saved network ready for more training, with these among its labels."""
        raise NotImplementedError

    def guess(self, phrases: Sequence[str]) -> list[list[Guess]]:
        raise NotImplementedError

    def learn(self, lessons: Mapping[Lesson, float], dropout: float) -> float:
        """Adds the gradient of some lessons, each with its weight. Gives their mean loss."""
        raise NotImplementedError

    def state(self) -> State:
        raise NotImplementedError

    def load(self, state: State, grammar: Grammar) -> None:
        raise NotImplementedError


def _forward(model: Any, phrases: Sequence[str], is_train: bool) -> tuple[Any, Callable[[Any], Any]]:
    return model.guess(phrases), lambda gradient: []  # phrases have no gradient


def require_torch() -> ModuleType:
    try:
        import torch
    except ImportError:
        raise PipelineError('This needs PyTorch. From a clone, run: pip install ".[train]"') from None
    return torch
