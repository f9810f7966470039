"""icd10_encoder_decoder: the neural coder, with the decoder that the config chooses."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.training import Example
from thinc.api import Model, Optimizer

from ..models.arrays import Array
from ..models.case import Case, Proposal, State
from ..models.network import Material, Network, NetworkModel
from .annotations import ASSIGNS, SCORE_WEIGHTS
from .component import GetExamples, held_out_share
from .dictionary import DictionaryMatcher
from .normalizer import Normalizer, training_cases
from .proposer import Proposer


class EncoderDecoder(Proposer):
    factory = "icd10_encoder_decoder"
    is_trainable = True

    def __init__(self, nlp: Language, name: str, *, model: NetworkModel, **options: Any) -> None:
        super().__init__(nlp, name, **options)
        self.model = model
        self._augment: Callable[[Sequence[Case]], Sequence[Case]] = list
        self._held_out = 0.0

    @property
    def network(self) -> Network:
        network: Network = self.model.attrs["network"]
        return network

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.network.labels)

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language,
        all_codes: bool = False,
        terms: Mapping[str, Any] = {},
        augmenter: Any = None,
        causal_table: Any = None,
        averaged_evaluations: int = 1,
    ) -> None:
        """`all_codes` makes an output of every code in the set. The augmenter draws on `terms`.

        The saved weights are the mean of those at the last `averaged_evaluations` evaluations.
        """
        normalizer = self._find(nlp, Normalizer)
        cases, held_out = training_cases(self, nlp, get_examples)
        examples = [term for source in terms.values() for term in source(normalizer.code_set)]
        labels = {code for case in cases for code in case.gold} | {c for term in examples for c in term.codes}
        ordered = sorted(labels.union(normalizer.code_set.current if all_codes else ()))
        dictionary = next((c for c in self._before(nlp) if isinstance(c, DictionaryMatcher)), None)

        def vector_of(word: str) -> Array | None:
            return nlp.vocab.get_vector(word) if nlp.vocab.has_vector(word) else None  # type: ignore[return-value]

        entries = dictionary.dictionary.entries if dictionary else {}
        training = nlp.config.interpolate()["training"]
        steps = [
            training["max_steps"] - n * training["eval_frequency"] for n in range(1, averaged_evaluations)
        ]
        due_to = causal_table and causal_table(ordered)
        self.network.initialize(Material(ordered, cases, entries, vector_of, due_to, steps))
        self._augment = augmenter(normalizer.text, examples, cases) if augmenter else list
        self._held_out = held_out_share(nlp) if held_out else 0.0
        self.is_trained = True

    def predict(self, cases: Sequence[Case]) -> list[dict[str, Proposal]]:
        return self.model.predict(cases)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self._require_trained()
        nlp = self._nlp()
        if nlp is None:
            raise self._missing(Normalizer.factory)
        cases = [c for c in self._find(nlp, Normalizer).from_examples(examples) if c.lot >= self._held_out]
        losses = {} if losses is None else losses
        loss = self.network.learn(self._augment(cases), drop) if cases else 0.0
        losses[self.name] = losses.get(self.name, 0.0) + loss
        if sgd:
            self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        """Takes only the learning rate from Thinc's optimiser: the network's own has several."""
        self.network.finish_update(float(sgd.learn_rate))

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_augment": list}

    def _state(self) -> State:
        return self.network.state()

    def _load(self, state: State) -> None:
        self.network.load(state)


@Language.factory(
    EncoderDecoder.factory,
    assigns=ASSIGNS,
    default_config={
        "model": {"@architectures": "icd10.ParallelDecoder.v1"},
        "threshold": 0.5,
        "by_line": False,
    },
    default_score_weights=SCORE_WEIGHTS,
)
def make_encoder_decoder(
    nlp: Language,
    name: str,
    model: Model,  # type: ignore[type-arg]
    threshold: float,
    by_line: bool,
) -> EncoderDecoder:
    return EncoderDecoder(nlp, name, model=model, threshold=threshold, by_line=by_line)
