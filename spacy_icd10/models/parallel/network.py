"""The network as a Thinc model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from thinc.types import Floats2d

from ...text.grammar import Grammar
from ..arrays import Array
from ..network import Material, Network, require_torch
from ..values import Guess, Lesson, State
from .layers import initial_parameters
from .layout import Labels, Sizes
from .runtime import Runtime, compress, decompress

if TYPE_CHECKING:
    from .trainer import Trainer


class ParallelNetwork(Network):
    """Coding always runs the compressed weights, so a saved pipeline scores just what it did in training."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__("icd10_parallel")
        self.sizes = sizes
        self._stored: dict[str, Array] | None = None
        self._runtime: Runtime | None = None
        self._trainer: Trainer | None = None

    def _set_parameters(self, parameters: Mapping[str, Array]) -> None:
        require_torch()
        from .trainer import Trainer

        for name, array in parameters.items():
            self.set_param(name, cast(Floats2d, array))
            self.set_grad(name, cast(Floats2d, np.zeros_like(array)))
        self._trainer = Trainer(Labels(self.labels), self.sizes.buckets, self.grammar.words)
        self._stored = self._runtime = None

    def _parameters(self) -> dict[str, Array]:
        return {name: np.asarray(self.get_param(name)) for name in self.param_names}

    def _compressed(self) -> dict[str, Array]:
        if self._stored is None:
            self._stored = compress(self._parameters())
        return self._stored

    def start(self, material: Material) -> None:
        self.grammar, self.labels = material.grammar, material.labels
        self._set_parameters(initial_parameters(self.sizes, Labels(self.labels)))

    def resume(self, labels: Sequence[str]) -> None:
        learned = decompress(self._compressed())
        self.labels = list(dict.fromkeys([*self.labels, *labels]))
        parameters = initial_parameters(self.sizes, Labels(self.labels))
        for name, array in learned.items():
            parameters[name][: len(array)] = array
        self._set_parameters(parameters)

    def guess(self, phrases: Sequence[str]) -> list[list[Guess]]:
        if self._runtime is None:
            self._runtime = Runtime(Labels(self.labels), self._compressed())
        return self._runtime(list(map(self.grammar.words, phrases)))

    def learn(self, lessons: Mapping[Lesson, float], dropout: float) -> float:
        if self._trainer is None:
            self.resume(())
        assert self._trainer is not None
        gradients = {name: np.asarray(self.get_grad(name)) for name in self.param_names}
        return self._trainer.learn(self._parameters(), gradients, lessons, dropout)

    def finish_update(self, optimizer: Any) -> None:
        if self._trainer is not None:
            super().finish_update(optimizer)
            self._stored = self._runtime = None

    def __reduce__(self) -> tuple[Any, ...]:
        return ParallelNetwork, (self.sizes,), (self.state(), self.grammar) if self.labels else None

    def __setstate__(self, saved: tuple[State, Grammar]) -> None:
        self.load(*saved)

    def state(self) -> State:
        return {"sizes": list(self.sizes), "labels": self.labels, "weights": self._compressed()}

    def load(self, state: State, grammar: Grammar) -> None:
        self.grammar, self.sizes, self.labels = grammar, Sizes(*state["sizes"]), state["labels"]
        self._stored, self._runtime, self._trainer = state["weights"], None, None
