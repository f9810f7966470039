"""What the encoder-decoder component asks of a network, and the Thinc model around one."""

from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple, Protocol

from thinc.api import Model

from ..errors import PipelineError
from .arrays import Array
from .case import Case, Proposal, State


class Material(NamedTuple):
    """What a network may start from. Each takes the parts that it has a use for."""

    labels: list[str]
    cases: Sequence[Case]
    dictionary: Mapping[str, tuple[str, ...]]
    vector_of: Callable[[str], Array | None]
    due_to: Array | None
    averaged_steps: Sequence[int]  # the weights after these are averaged with the latest


class Network(Protocol):
    labels: list[str]

    def initialize(self, material: Material) -> None: ...

    def add_labels(self, labels: Sequence[str]) -> None: ...

    def predict(self, cases: Sequence[Case]) -> list[dict[str, Proposal]]: ...

    def learn(self, cases: Sequence[Case], dropout: float) -> float:
        """Adds up the gradient of a batch, and gives its loss."""

    def finish_update(self, learn_rate: float) -> None: ...

    def state(self) -> State: ...

    def load(self, state: State) -> None: ...


NetworkModel = Model[Sequence[Case], list[dict[str, Proposal]]]


def as_model(name: str, network: Network) -> NetworkModel:
    """The network computes its own loss and holds its own optimiser, so the model has no backward pass."""
    return Model(name, _forward, attrs={"network": network})


def _forward(model: NetworkModel, cases: Sequence[Case], is_train: bool) -> tuple[Any, Callable[[Any], Any]]:
    return model.attrs["network"].predict(cases), lambda gradient: []


def require_torch() -> ModuleType:
    try:
        import torch
    except ImportError:
        raise PipelineError('This needs PyTorch. From a clone, run: pip install ".[train]"') from None
    # Gradients that fade to denormal numbers would slow the processor many times over.
    torch.set_flush_denormal(True)
    return torch
