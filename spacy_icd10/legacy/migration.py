"""Loads a component from the state that format 1 saved."""

import numpy as np

from ..models.values import State
from ..pipeline.combiner import Combiner
from ..pipeline.component import Component
from ..pipeline.encoder_decoder import EncoderDecoder
from ..pipeline.normalizer import Normalizer
from ..pipeline.underlying import UnderlyingCause
from .network import FirstEncoderDecoder, FirstNetwork
from .underlying import FirstUnderlyingCause


def load(component: Component, state: State) -> None:
    """spaCy makes a component before it reads its state, so the two that stay as they were change class."""
    if isinstance(component, UnderlyingCause):
        component.__class__ = FirstUnderlyingCause
        assert isinstance(component, FirstUnderlyingCause)
        component.load_first({name: value for name, value in state.items() if name != "word_counts"})
    elif isinstance(component, EncoderDecoder) and "merges" in state:
        component.__class__ = FirstEncoderDecoder
        component.model = FirstNetwork(getattr(component.model, "sizes", None))  # type: ignore[arg-type]
        component._load({name: value for name, value in state.items() if name != "graphs"})
    elif isinstance(component, EncoderDecoder):
        component._load(state | {"weights": _sequence_weights(state["weights"])})
    elif isinstance(component, Normalizer):
        _load_normalizer(component, state)
    elif isinstance(component, Combiner):
        weights = state["weights"]  # today's has two more features, before the bias
        component._load(state | {"weights": np.insert(weights, -1, [0, 0]) if len(weights) else weights})
    else:
        component._load(state)


def _load_normalizer(normalizer: Normalizer, state: State) -> None:
    text = state["text"]
    learned = {"abbreviations": text["abbreviations"], "known": text["known"], "extra_codes": state["extra"]}
    normalizer._load(normalizer._state() | learned)
    normalizer.unit = "certificate"
    if (nlp := normalizer._nlp()) is not None and nlp.has_pipe(normalizer.name):
        nlp.get_pipe_config(normalizer.name)["unit"] = normalizer.unit  # so that it is saved again


def _sequence_weights(saved: State) -> State:
    """KFU's encoder was two of PyTorch's LSTMs. Today's adds 1 to the forget gate, and has one bias."""
    weights = {name: array for name, array in saved.items() if not name.endswith("_l0")}
    for name in ("forwards", "backwards"):
        bias = saved[f"{name}.bias_ih_l0"] + saved[f"{name}.bias_hh_l0"]
        bias.reshape(4, -1)[1] -= 1
        weights[f"{name}_input.bias"] = bias
        weights[f"{name}_input.weight"] = saved[f"{name}.weight_ih_l0"]
        weights[f"{name}_state.weight"] = saved[f"{name}.weight_hh_l0"]
    return weights
