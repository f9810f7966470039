"""Training and running the KFU network. Both need PyTorch."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from ...errors import PipelineError
from ...text.line import CONTENT
from ...values import MANNERS
from ..arrays import Array
from ..case import Case, Proposal, State
from ..logistic import logit
from ..network import Material, require_torch
from .similarity import Similarities

_FEWEST_CERTIFICATES = 3
_MOST_CODES = 20
_CHUNK = 128
_LEAST_PROPOSED = 0.05
# A few small cosines stand beside a thousand encoder states, and would learn far more slowly.
_COSINE_GAIN = 20
_METADATA = 3 + len(MANNERS) + 1


class Settings(NamedTuple):
    embedding: int
    encoder: int
    decoder: int
    cosine: bool
    metadata: bool


def _forms(case: Case) -> list[str]:
    return [word.form for line in case.read for word in line.words]


def _metadata(case: Case) -> list[float]:
    about = [case.age is not None, (case.age or 0) / 100, case.sex == "M", case.sex == "F"]
    return [*about, *(case.manner == manner for manner in MANNERS)]


class SequenceNetwork:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.labels: list[str] = []

    def _build(self, words: Sequence[str], similarities: Similarities | None) -> None:
        torch = require_torch()
        from .modules import EncoderDecoder

        self._words = {word: row for row, word in enumerate(words, 2)}  # 0 pads, 1 is any other word
        self._outputs = {code: row for row, code in enumerate(self.labels, 1)}
        self._similarities = similarities
        extras = (len(similarities.documents) if similarities else 0) + _METADATA * self.settings.metadata
        self._module = EncoderDecoder(len(words) + 2, *self.settings[:3], extras, len(self.labels) + 1)
        self._optimizer = torch.optim.Adam(self._module.parameters(), fused=True)

    def initialize(self, material: Material) -> None:
        self.labels = sorted({code for case in material.cases for code in case.gold})
        seen = Counter(form for case in material.cases for form in dict.fromkeys(_forms(case)))
        words = [w for w, n in seen.items() if n >= _FEWEST_CERTIFICATES or material.vector_of(w) is not None]
        # A code that is never an output needs no similarity.
        known = set(self.labels)
        entries = {term: tuple(c for c in codes if c in known) for term, codes in material.dictionary.items()}
        if self.settings.cosine and not any(entries.values()):
            raise PipelineError(
                "The cosine vector needs icd10_dictionary earlier in the pipeline, with terms for the codes."
            )
        self._build(words, Similarities.from_dictionary(entries) if self.settings.cosine else None)
        torch = require_torch()
        counts = Counter(code for case in material.cases for code in case.gold)
        compared = self._similarities.documents if self._similarities else ()
        self._module.start_from(
            torch.tensor([len(material.cases), *(counts[code] for code in self.labels)]),
            torch.tensor([self._outputs[code] for code in compared], dtype=torch.long),
        )
        table = self._module.words.weight.detach().numpy()
        table *= 0.3
        for word, row in self._words.items():
            if (vector := material.vector_of(word)) is not None:
                if len(vector) != table.shape[1]:
                    raise PipelineError(f"The vectors have {len(vector)} dimensions, not {table.shape[1]}.")
                table[row] = vector

    def add_labels(self, labels: Sequence[str]) -> None:
        raise PipelineError("Only the parallel decoder can be adapted. Train the KFU network afresh.")

    def _states(self, cases: Sequence[Case]) -> Any:
        torch = require_torch()
        ids = [torch.tensor([self._words.get(form, 1) for form in _forms(case)] or [1]) for case in cases]
        extras = [np.zeros((len(cases), 0), np.float32)]
        if self._similarities:
            texts = [" ".join(line.key() for line in case.read) for case in cases]
            extras.append(self._similarities(texts) * _COSINE_GAIN)
        if self.settings.metadata:
            extras.append(np.array([_metadata(case) for case in cases], np.float32))
        words = torch.nn.utils.rnn.pad_sequence(ids, batch_first=True)
        return self._module(
            words, torch.tensor([len(row) for row in ids]), torch.from_numpy(np.hstack(extras))
        )

    def learn(self, cases: Sequence[Case], dropout: float) -> float:
        torch = require_torch()
        self._module.train()
        self._module.dropout.p = dropout
        lists = [
            torch.tensor([*(self._outputs[c] for c in case.gold if c in self._outputs), 0]) for case in cases
        ]
        targets = torch.nn.utils.rnn.pad_sequence(lists, padding_value=-1)
        hidden = torch.stack(list(islice(self._states(cases), len(targets))))
        scores = self._module.scores(hidden[targets >= 0])
        # Summed, so that a line weighs the same in a small batch as in a large one.
        loss = torch.nn.functional.cross_entropy(scores, targets[targets >= 0], reduction="sum")
        loss.backward()
        return float(loss.item()) / len(cases)

    def finish_update(self, learn_rate: float) -> None:
        self._optimizer.param_groups[0]["lr"] = learn_rate
        self._optimizer.step()
        self._optimizer.zero_grad()

    def predict(self, cases: Sequence[Case]) -> list[dict[str, Proposal]]:
        self._module.eval()
        results: list[dict[str, Proposal]] = [{} for _ in cases]
        order = sorted(range(len(cases)), key=lambda index: len(_forms(cases[index])))
        for start in range(0, len(order), _CHUNK):
            chunk = order[start : start + _CHUNK]
            chances = self._chances([cases[index] for index in chunk])
            for row, label in np.argwhere(chances >= _LEAST_PROPOSED).tolist():
                code = self.labels[label]
                if evidence := self._evidence(cases[chunk[row]], code):
                    results[chunk[row]][code] = logit(float(chances[row, label])), *evidence
        return results

    def _chances(self, cases: Sequence[Case]) -> Array:
        """[cases, codes], summed over the list's places: a sure code is often unsure of its place."""
        torch = require_torch()
        chances, goes_on = torch.zeros(len(cases), len(self.labels)), torch.ones(len(cases), 1)
        with torch.no_grad():
            for hidden in islice(self._states(cases), _MOST_CODES):
                step = self._module.scores(hidden).softmax(1) * goes_on
                chances += step[:, 1:]
                goes_on -= step[:, :1]
                # Row by row, so that a result does not depend on its batch.
                goes_on[goes_on < _LEAST_PROPOSED] = 0
                if not goes_on.any():
                    break
        result: Array = chances.clamp(max=0.999).numpy()
        return result

    def _evidence(self, case: Case, code: str) -> tuple[int, int, int] | None:
        """The network points at no words, so this is the word most like the code's terms."""
        words = [
            (self._similarities.weight(code, word.stem) if self._similarities else 0.0, -line, -position)
            for line, read in enumerate(case.read)
            for position, word in enumerate(read.words)
            if word.kind == CONTENT
        ]
        if not words:
            return None
        _, line, position = max(words)
        return -line, -position, -position

    def state(self) -> State:
        return {
            "settings": list(self.settings),
            "labels": self.labels,
            "words": list(self._words),
            "documents": self._similarities and self._similarities.documents,
            "weights": {name: tensor.numpy() for name, tensor in self._module.state_dict().items()},
        }

    def load(self, state: State) -> None:
        self.settings, self.labels = Settings(*state["settings"]), state["labels"]
        self._build(state["words"], state["documents"] and Similarities(state["documents"]))
        self._module.load_state_dict(
            {name: require_torch().tensor(a) for name, a in state["weights"].items()}
        )
