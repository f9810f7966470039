"""The network in its two forms: trainable in PyTorch, and exported for coding and saving."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array
from ..case import Case, Proposal, State
from ..network import Material, require_torch
from .layout import Labels, Sizes
from .merges import Merge, learn_merges
from .runtime import Runtime, compress, decompress

if TYPE_CHECKING:
    from .trainer import Trainer


class ParallelNetwork:
    """Coding always runs the export, so a saved pipeline scores just what it scored in training."""

    def __init__(self, sizes: Sizes) -> None:
        self.sizes = sizes
        self.labels: list[str] = []
        self.merges: list[Merge] = []
        self._trainer: Trainer | None = None
        self._exported: tuple[dict[str, Array], dict[str, bytes]] | None = None
        self._runtime: Runtime | None = None
        self._averaged_steps: Sequence[int] = ()
        self._earlier_weights: list[dict[str, Array]] = []
        self._last_step = -1

    def __getstate__(self) -> dict[str, Any]:
        exported = self._export() if self.labels else None
        return self.__dict__ | {
            "_trainer": None,
            "_runtime": None,
            "_earlier_weights": [],
            "_exported": exported,
        }

    def _start_trainer(self, weights: dict[str, Array] | None) -> "Trainer":
        require_torch()
        from .trainer import Trainer

        self._trainer = Trainer(self.sizes, Labels(self.labels), self.merges, weights)
        self._exported = self._runtime = None
        self._averaged_steps, self._earlier_weights, self._last_step = (), [], -1
        return self._trainer

    def _export(self) -> tuple[dict[str, Array], dict[str, bytes]]:
        if self._exported is None:
            from .export import graphs

            assert self._trainer is not None
            weights = compress(self._trainer.weights())
            if self._earlier_weights:
                versions = [*self._earlier_weights, decompress(weights)]
                weights = compress(
                    {name: np.mean([each[name] for each in versions], 0) for name in versions[0]}
                )
            self._exported = weights, graphs(self._trainer.network, self.sizes)
        return self._exported

    def initialize(self, material: Material) -> None:
        self.labels, self.merges = material.labels, learn_merges(material.cases)
        trainer = self._start_trainer(None)
        self._averaged_steps = [step for step in material.averaged_steps if step > 0]
        if material.due_to is not None:
            trainer.learn_causal_table(material.due_to)

    def add_labels(self, labels: Sequence[str]) -> None:
        weights = decompress(self._export()[0])
        self.labels = list(dict.fromkeys([*self.labels, *labels]))
        self._start_trainer(weights)

    def predict(self, cases: Sequence[Case]) -> list[dict[str, Proposal]]:
        if self._runtime is None:
            self._runtime = Runtime(Labels(self.labels), self.merges, *self._export())
        return self._runtime(cases)

    def learn(self, cases: Sequence[Case], dropout: float) -> float:
        trainer = self._trainer or self._start_trainer(decompress(self._export()[0]))
        return trainer.learn(cases, dropout)

    def finish_update(self, learn_rate: float) -> None:
        if self._trainer is not None:
            if self._last_step in self._averaged_steps:
                self._earlier_weights.append(decompress(compress(self._trainer.weights())))
            self._last_step += 1
            self._trainer.optimizer.step(learn_rate)
            self._exported = self._runtime = None

    def state(self) -> State:
        weights, graphs = self._export()
        about = {"sizes": list(self.sizes), "labels": self.labels, "merges": self.merges}
        return about | {"weights": weights, "graphs": graphs}

    def load(self, state: State) -> None:
        self.sizes, self.labels, self.merges = Sizes(*state["sizes"]), state["labels"], state["merges"]
        self._exported = state["weights"], state["graphs"]
        self._trainer = self._runtime = None
