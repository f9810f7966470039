"""icd10_encoder_decoder: the neural coder, with the network that the config chooses."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.training import Example
from thinc.api import Model, Optimizer

from ..bridge.course import Course
from ..denormals import without_denormals
from ..errors import PipelineError
from ..models.arrays import Array
from ..models.network import Material, Network, require_torch
from ..models.values import Guess, Lesson, State
from .annotations import ASSIGNS, SCORE_WEIGHTS
from .component import GetExamples
from .dictionary import DictionaryMatcher
from .normalizer import Normalizer, rows_of
from .proposer import Proposer

# From a batch's lessons and its number of certificates, the lessons to learn from and their weights.
Augment = Callable[[Counter[Lesson], int], Mapping[Lesson, float]]


class EncoderDecoder(Proposer, TrainablePipe):  # type: ignore[misc]
    factory = "icd10_encoder_decoder"
    model: Network
    _training_course: Course | None = None
    _training_augment: Augment | None = None

    def __init__(self, nlp: Language, name: str, *, model: Network, **options: Any) -> None:
        Proposer.__init__(self, nlp, name, **options)
        TrainablePipe.__init__(self, nlp.vocab, model, name)
        self._training_lessons: dict[tuple[Any, ...], list[Lesson] | None] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        create, arguments, state = super().__reduce__()
        return (
            create,
            arguments,
            state | {"vocab": self.vocab, "model": self.model, "cfg": {}, "_training_lessons": {}},
        )

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.model.labels)

    def add_label(self, label: str) -> int:
        if label in self.model.labels:
            return 0
        if self.is_trained:
            self.model.resume([label])
        else:
            self.model.labels.append(label)
        return 1

    def initialize(  # type: ignore[override]
        self,
        get_examples: GetExamples,
        *,
        nlp: Language,
        all_codes: bool = False,
        terms: Mapping[str, Any] = {},
        augmenter: Any = None,
        causal_table: None = None,  # in 0.2.0's configs: see icd10.TableD.v1
    ) -> None:
        """`all_codes` makes an output of every code in the set. The augmenter draws on `terms`."""
        course = self._find(nlp, Normalizer).course(nlp, get_examples)
        code_set, lessons = course.parser.code_set, course.all_lessons()
        examples = [term for source in terms.values() for term in source(code_set)]
        labels = {code for each in (*lessons, *examples) for code in each.codes}
        labels.update(self.labels, code_set.current if all_codes else ())
        dictionary = next((c for c in self._before(nlp) if isinstance(c, DictionaryMatcher)), None)

        def vector_of(word: str) -> Array | None:
            return nlp.vocab.get_vector(word) if nlp.vocab.has_vector(word) else None  # type: ignore[return-value]

        entries = dictionary.dictionary.entries if dictionary else {}
        self.model.start(
            Material(
                self.grammar,
                sorted(labels),
                list(lessons.elements()),
                course.storable(str.split),
                entries,
                vector_of,
            )
        )
        self._training_course, self._training_lessons = course, {}
        self._training_augment = augmenter(course.parser, examples, course.terms) if augmenter else None
        self.is_trained = True

    def guess(self, phrases: Sequence[str], matches: Sequence[Sequence[Guess]]) -> list[list[Guess]]:
        return self.model.predict(phrases)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self.require_trained()
        found = [own for own in map(self._lessons, examples) if own is not None]
        lessons = Counter(lesson for own in found for lesson in own)
        weighted = self._training_augment(lessons, len(found)) if self._training_augment else lessons
        losses = {} if losses is None else losses
        require_torch()
        with without_denormals():
            loss = self.model.learn(weighted, drop) if weighted else 0.0
        losses[self.name] = losses.get(self.name, 0.0) + loss
        if sgd:
            self.finish_update(sgd)
        return losses

    def _lessons(self, example: Example) -> list[Lesson] | None:
        """None for a certificate that is held out."""
        doc = example.reference
        key = (doc.to_array("ORTH").tobytes(), *doc.cats.items())
        if key not in self._training_lessons:
            nlp = self._nlp()
            if nlp is None:
                raise self._missing(Normalizer.factory)
            normalizer = self._find(nlp, Normalizer)
            course = self._training_course = self._training_course or Course(normalizer.parser, [])
            (certificate,) = normalizer.labelled(rows_of([example]))
            self._training_lessons[key] = (
                course.lessons(certificate) if certificate.lot >= course.share else None
            )
        return self._training_lessons[key]

    def finish_update(self, sgd: Optimizer) -> None:
        with without_denormals():
            self.model.finish_update(sgd)
        self._cache = {}

    def _state(self) -> State:
        return self.model.state()

    def _load(self, state: State) -> None:
        self.model.load(state, self.grammar)


@Language.factory(
    EncoderDecoder.factory,
    assigns=ASSIGNS,
    default_config={
        "model": {"@architectures": "icd10.ParallelDecoder.v2"},
        "threshold": 0.5,
        "by_line": False,
        "settled_from": 1.0,
    },
    default_score_weights=SCORE_WEIGHTS,
)
def make_encoder_decoder(
    nlp: Language,
    name: str,
    model: Model,  # type: ignore[type-arg]
    threshold: float,
    by_line: bool,
    settled_from: float,
) -> EncoderDecoder:
    if not isinstance(model, Network):
        raise PipelineError(
            f"{name} needs one of this package's architectures, such as icd10.ParallelDecoder.v2."
        )
    return EncoderDecoder(
        nlp, name, model=model, threshold=threshold, by_line=by_line, settled_from=settled_from
    )
