"""Loads a component from the state that format 1 saved."""

from typing import Any

from ..models.values import State
from ..pipeline.combiner import Combiner
from ..pipeline.component import Component
from ..pipeline.encoder_decoder import EncoderDecoder
from ..pipeline.normalizer import Normalizer
from ..pipeline.underlying import UnderlyingCause
from .combiner import FirstCombiner
from .kept import Kept
from .network import FirstEncoderDecoder, build
from .underlying import FirstUnderlyingCause

_UNUSED = ("graphs", "word_counts")
_FIRST_COSINE_GAIN = 20  # by which KFU's similarities were multiplied


def load(component: Component, state: State) -> None:
    state = {name: value for name, value in state.items() if name not in _UNUSED}
    if isinstance(component, UnderlyingCause):
        _keep(component, FirstUnderlyingCause, state)
    elif isinstance(component, Combiner) and len(state["weights"]):
        _keep(component, FirstCombiner, state)
    elif isinstance(component, EncoderDecoder) and "merges" in state:
        component.model = build(*state["sizes"])
        _keep(component, FirstEncoderDecoder, state)
    elif isinstance(component, EncoderDecoder):
        component._load(state | {"weights": _sequence_weights(state), "may_repeat": True})
    elif isinstance(component, Normalizer):
        _load_normalizer(component, state)
    else:
        component._load(state)


def _keep(component: Any, kind: type[Kept], state: State) -> None:
    """spaCy makes a component before it reads its state, so the class can be chosen only now."""
    component.__class__ = kind
    component.load_first(state)


def _load_normalizer(normalizer: Normalizer, state: State) -> None:
    text = state["text"]
    learned = {"abbreviations": text["abbreviations"], "known": text["known"], "extra_codes": state["extra"]}
    normalizer._load(normalizer._state() | learned)
    normalizer.unit = "certificate"
    if (nlp := normalizer._nlp()) is not None and nlp.has_pipe(normalizer.name):
        nlp.get_pipe_config(normalizer.name)["unit"] = normalizer.unit  # so that it is saved again


def _sequence_weights(state: State) -> State:
    """KFU's encoder was two of PyTorch's LSTMs. Today's adds 1 to the forget gate, and has one bias."""
    from ..models.sequence.network import COSINE_GAIN, Settings

    saved, first = state["weights"], 2 * Settings(*state["settings"]).encoder
    weights = {name: array for name, array in saved.items() if not name.endswith("_l0")}
    inputs = weights["decoder_input.weight"] = saved["decoder_input.weight"].copy()
    inputs[:, first : first + len(state["documents"] or ())] *= _FIRST_COSINE_GAIN / COSINE_GAIN
    for name in ("forwards", "backwards"):
        bias = saved[f"{name}.bias_ih_l0"] + saved[f"{name}.bias_hh_l0"]
        bias.reshape(4, -1)[1] -= 1
        weights[f"{name}_input.bias"] = bias
        weights[f"{name}_input.weight"] = saved[f"{name}.weight_ih_l0"]
        weights[f"{name}_state.weight"] = saved[f"{name}.weight_hh_l0"]
    return weights
