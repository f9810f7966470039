"""The KFU network as a Thinc model. Training it and coding with it both need PyTorch."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from spacy.util import minibatch

from ...errors import PipelineError
from ...text.grammar import Grammar
from ...text.words import CONTENT, MARK, PUNCTUATION, term_key
from ...values import MANNERS
from ..arrays import Array
from ..network import Material, Network, require_torch
from ..values import Guess, Lesson, State
from .similarity import Similarities

_MOST_CODES = 20
_CHUNK = 128
_LEAST_PROPOSED = 0.05
# A few small cosines stand beside a thousand encoder states, and would learn far more slowly.
COSINE_GAIN = 8
_UNKNOWN = 1  # the row of any word that the network does not know
_FACTS = re.compile(rf" {MARK}\w+=\S*")


class Settings(NamedTuple):
    embedding: int
    encoder: int
    decoder: int
    cosine: bool
    metadata: bool


def _forms(phrase: str) -> list[str]:
    return [form for form in phrase.split() if form[0] != MARK]


def _pieces(phrase: str) -> list[str]:
    """The items of a list, each as a line with the same facts. A line that is no list is its only piece."""
    items = [item.strip() for item in " ".join(_forms(phrase)).split(PUNCTUATION) if item.strip()]
    facts = "".join(_FACTS.findall(phrase))
    return [f"{MARK}0 {item}{facts}" for item in items] if len(items) > 1 else [phrase]


def _metadata(phrase: str) -> list[float]:
    facts = dict(form[1:].partition("=")[::2] for form in phrase.split() if form[0] == MARK)
    return [
        "age" in facts,
        float(facts.get("age", 0)) / 100,
        *(facts.get("sex") == sex for sex in "MF"),
        *(facts.get("manner") == manner for manner in MANNERS),
    ]


def _tensor(array: Any) -> Any:
    """A NumPy or CuPy array as a tensor in the same memory."""
    return require_torch().from_dlpack(array)


class SequenceNetwork(Network):
    _may_repeat = False  # a network of format 1 learned with its earlier codes still in the running

    def __init__(self, settings: Settings, pieces: bool = False) -> None:
        super().__init__("icd10_lstm")
        self.settings, self.pieces = settings, pieces

    def _know(self, grammar: Grammar, words: Sequence[str], similarities: Similarities | None) -> None:
        self.grammar, self._similarities = grammar, similarities
        self._words = {word: row for row, word in enumerate(words, _UNKNOWN + 1)}
        self._outputs = {code: row for row, code in enumerate(self.labels, 1)}

    def start(self, material: Material) -> None:
        torch = require_torch()
        from .modules import initial_weights

        settings, self.labels, self._may_repeat = self.settings, material.labels, False
        seen = {form for each in material.lessons for phrase in each.phrases for form in _forms(phrase)}
        vectors = {form: material.vector_of(form) for form in sorted(seen)}
        words = [form for form, vector in vectors.items() if form in material.storable or vector is not None]
        # A code that is never an output needs no similarity.
        known = set(self.labels)
        entries = {term: tuple(c for c in codes if c in known) for term, codes in material.dictionary.items()}
        if settings.cosine and not any(entries.values()):
            raise PipelineError(
                "The cosine vector needs icd10_dictionary earlier in the pipeline, with terms for the codes."
            )
        self._know(
            material.grammar, words, Similarities.from_dictionary(entries) if settings.cosine else None
        )
        counts = Counter(code for each in material.lessons for code in each.codes)
        compared = self._similarities.documents if self._similarities else ()
        weights = initial_weights(
            len(words) + _UNKNOWN + 1,
            *settings[:3],
            self._extras([""]).shape[1],
            torch.tensor([len(material.lessons), *(counts[code] or 1 for code in self.labels)]),
            torch.tensor([self._outputs[code] for code in compared], dtype=torch.long),
        )
        table = weights["words.weight"].numpy()
        for word, row in self._words.items():
            if (vector := vectors[word]) is not None:
                if len(vector) != table.shape[1]:
                    raise PipelineError(f"The vectors have {len(vector)} dimensions, not {table.shape[1]}.")
                table[row] = self.ops.to_numpy(vector)
        self._set_weights({name: tensor.numpy() for name, tensor in weights.items()})

    def _set_weights(self, weights: Mapping[str, Array]) -> None:
        """Copies them to where Thinc computes: the GPU, if one was asked for."""
        for name, array in weights.items():
            self.set_param(name, self.ops.xp.array(array))

    def resume(self, labels: Sequence[str]) -> None:
        raise PipelineError("Only the parallel decoder can be adapted. Train the KFU network afresh.")

    def _extras(self, phrases: Sequence[str]) -> Array:
        """What the decoder is given beside the encoder's states."""
        extras = [np.zeros((len(phrases), 0), np.float32)]
        if self._similarities:
            keys = [term_key(self.grammar.words(" ".join(_forms(phrase)))) for phrase in phrases]
            extras.append(self._similarities(keys) * COSINE_GAIN)
        if self.settings.metadata:
            extras.append(np.array(list(map(_metadata, phrases)), np.float32))
        return np.hstack(extras)

    def _weights(self) -> dict[str, Any]:
        """Tensors that share the memory of Thinc's parameters."""
        return {name: _tensor(self.get_param(name)) for name in self.param_names}

    def _encode(self, weights: Mapping[str, Any], phrases: Sequence[str], dropout: float = 0.0) -> Any:
        from .modules import encode

        lines = [[self._words.get(form, _UNKNOWN) for form in _forms(each)] or [_UNKNOWN] for each in phrases]
        return encode(weights, lines, _tensor(self.ops.xp.asarray(self._extras(phrases))), dropout)

    def learn(self, lessons: Mapping[Lesson, float], dropout: float) -> float:
        torch = require_torch()
        from .modules import loss

        # Several times as fast where the processor has it, and far slower where it has not.
        is_halved = self.ops.xp is np and torch.cpu._is_avx512_bf16_supported()
        precision = torch.bfloat16 if is_halved else torch.float32
        weights = {name: tensor.to(precision).requires_grad_() for name, tensor in self._weights().items()}
        encoded = self._encode(weights, [" , ".join(each.phrases) for each in lessons], dropout)
        outputs = [[*(self._outputs[c] for c in each.codes if c in self._outputs), 0] for each in lessons]
        total = loss(weights, encoded, outputs, torch.tensor([*map(float, lessons.values())]), dropout)
        total.backward()
        for name, tensor in weights.items():
            if not self.has_grad(name):
                self.set_grad(name, self.ops.xp.zeros_like(self.get_param(name)))
            if tensor.grad is not None:
                _tensor(self.get_grad(name)).add_(tensor.grad)
        return float(total.item()) / sum(lessons.values())

    def guess(self, phrases: Sequence[str]) -> list[list[Guess]]:
        if not self.settings.metadata:  # lines then differ only in their words, and many are alike
            phrases = [_FACTS.sub("", phrase) for phrase in phrases]
        pieces = {phrase: _pieces(phrase) if self.pieces else [phrase] for phrase in phrases}
        read = self._read([*pieces, *chain.from_iterable(pieces.values())])
        guesses: dict[str, list[Guess]] = {phrase: [] for phrase in pieces}
        for phrase, own in pieces.items():
            # Read whole, a long list loses some causes. Read in pieces, it loses their context.
            whole, apart = read[phrase], [read[piece] for piece in own]
            for code in sorted(set(whole).union(*apart)):
                chance = (whole.get(code, 0.0) + max(each.get(code, 0.0) for each in apart)) / 2
                if chance >= _LEAST_PROPOSED and (at := self._evidence(phrase, code)) is not None:
                    guesses[phrase].append((code, chance, at, at))
        return [guesses[phrase] for phrase in phrases]

    def _read(self, phrases: Sequence[str]) -> dict[str, dict[str, float]]:
        """Each phrase's likely codes, with their chances."""
        read: dict[str, dict[str, float]] = {phrase: {} for phrase in phrases}
        for chunk in minibatch(sorted(read, key=len), _CHUNK):
            chances = self._chances(chunk)
            for row, label in np.argwhere(chances >= _LEAST_PROPOSED).tolist():
                read[chunk[row]][self.labels[label]] = float(chances[row, label])
        return read

    def _chances(self, phrases: Sequence[str]) -> Array:
        """[phrases, codes], summed over the list's places: a sure code is often unsure of its place."""
        weights = self._weights()
        from .modules import decode

        encoded = self._encode(weights, phrases)
        chances = encoded.new_zeros(len(phrases), len(self.labels))
        goes_on = encoded.new_ones(len(phrases), 1)
        for scores in islice(decode(weights, encoded), _MOST_CODES):
            if not self._may_repeat:  # a code stays in the running as far as it has not been given
                scores[:, 1:] += (1 - chances).clamp(min=1e-30).log()
            step = scores.softmax(1)
            chances += step[:, 1:] * goes_on
            goes_on -= step[:, :1] * goes_on
            # Row by row, so that a result does not depend on its batch.
            goes_on[goes_on < _LEAST_PROPOSED] = 0
            if not goes_on.any():
                break
        result: Array = chances.clamp(max=0.999).cpu().numpy()
        return result

    def _evidence(self, phrase: str, code: str) -> int | None:
        """The network points at no words, so this is the word most like the code's terms."""
        words, similarities = self.grammar.words(phrase), self._similarities
        return max(
            (position for position, word in enumerate(words) if word.kind == CONTENT),
            key=lambda position: similarities.weight(code, words[position].stem) if similarities else 0.0,
            default=None,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        saved = (self.state(), self.grammar) if self.param_names else None
        return SequenceNetwork, (self.settings, self.pieces), saved

    def __setstate__(self, saved: tuple[State, Grammar]) -> None:
        self.load(*saved)

    def state(self) -> State:
        return {
            "settings": list(self.settings),
            "labels": self.labels,
            "may_repeat": self._may_repeat,
            "words": list(self._words),
            "documents": self._similarities and self._similarities.documents,
            "weights": {name: self.ops.to_numpy(self.get_param(name)) for name in self.param_names},
        }

    def load(self, state: State, grammar: Grammar) -> None:
        self.settings, self.labels = Settings(*state["settings"]), state["labels"]
        self._know(grammar, state["words"], state["documents"] and Similarities(state["documents"]))
        self._may_repeat = state["may_repeat"]
        self._set_weights(state["weights"])
