"""icd10_underlying: stage 2, which selects the cause, merges the codes, and says what needs a person."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..bridge.course import Course
from ..bridge.labelling import LabelledCertificate
from ..bridge.parsing import Parser
from ..bridge.results import Result
from ..bridge.stated import as_stated
from ..codes.code_set import CodeSet
from ..errors import InputError
from ..models.values import State
from ..mortality.stage import Mortality
from ..mortality.verdict import ACCEPT_LEVELS, SELECTORS, Labelled, Reading, Settings, Verdict
from .annotations import ASSIGNS, SCORE_WEIGHTS, score_underlying, write_codes, write_underlying
from .component import Component, GetExamples
from .judge import Judge, run
from .normalizer import Normalizer
from .proposer import Proposer
from .work import Work
from .writer import last_writer

_CHOICES = {"selector": SELECTORS, "accept_level": ACCEPT_LEVELS}


class UnderlyingCause(Judge):
    factory = "icd10_underlying"
    _training_start: Any = None
    _training_coded: Any = None

    def __init__(
        self, nlp: Language, name: str, *, selector: str, accept_level: str, agreement: float, held_out: float
    ) -> None:
        super().__init__(nlp, name)
        self.held_out = held_out
        self.mortality = Mortality()
        self.selector, self.accept_level, self.agreement = selector, accept_level, agreement

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "agreement":
            value = value / 100 if value > 1 else value
            if not 0.5 <= value <= 1:
                raise InputError("The agreement must be from 0.5 to 1, or from 50 to 100 percent.")
        elif name in _CHOICES and (value := str(value)) not in _CHOICES[name]:
            choices = ", ".join(_CHOICES[name])
            raise InputError(f"Unknown {name.replace('_', ' ')} {value!r}. Choose from: {choices}.")
        super().__setattr__(name, value)

    def settings(self, code_set: CodeSet) -> Settings:
        return Settings(code_set, self.selector, self.accept_level, self.agreement)

    def initialize(  # type: ignore[override]
        self, get_examples: GetExamples, *, nlp: Language, start: Any = None, coded: Any = None
    ) -> None:
        """`start` reads a trained stage 2 to adapt. `coded` further certificates that have codes only."""
        if last_writer(self._before(nlp)) is None:
            raise self._missing("icd10_combiner, or another component that gives codes,")
        self._training_start, self._training_coded = start, coded
        self.mortality = Mortality()
        self._begin(nlp, self._find(nlp, Normalizer).course(nlp, get_examples))

    def refit(self, is_final: bool = True) -> None:
        course, earlier = self._training_course, self._training_earlier
        if course is None:
            return
        held_out = list(labelled(earlier, course.held_out, course.parser))
        if is_final:
            self.mortality = Mortality()
            if self._training_start:
                self.mortality.load(self._training_start())
            coded = self._training_coded(course.parser) if self._training_coded else ()
            self.mortality.fit([*labelled(earlier, course.seen, course.parser), *coded], held_out)
        else:
            self.mortality.calibrate(held_out)

    def adapt(self, earlier: Sequence[Component], course: Course) -> None:
        """Learns from an office's certificates, on top of what it knows."""
        seen, held_out = (
            list(labelled(earlier, each, course.parser)) for each in (course.seen, course.held_out)
        )
        self.mortality.fit(seen, held_out)

    def advance(self, works: Sequence[Work]) -> None:
        """Its results belong to certificates and not to phrases, so they come from `results`."""

    def decide(self, works: Sequence[Work]) -> None:
        if "outcomes" not in works[0]:
            nlp, sources = self._nlp(), works[0]["sources"]
            coder = nlp.get_pipe(sources[-1][0]) if nlp and sources and nlp.has_pipe(sources[-1][0]) else None
            if not isinstance(coder, Proposer):
                raise self._missing("icd10_combiner, or another component that gives codes,")
            coder.decide(works)

    def predict(self, readings: Sequence[Reading], code_set: CodeSet) -> list[Verdict]:
        return self.mortality.decide(readings, self.settings(code_set))

    verdicts = predict

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[Result]) -> None:
        for doc, result in zip(docs, results):
            write_codes(doc, result)
            write_underlying(doc, result)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        return super().score(examples) | score_underlying(examples)

    def _state(self) -> State:
        return self.mortality.state()

    def _load(self, state: State) -> None:
        self.mortality = Mortality()
        self.mortality.load(state)


def labelled(
    earlier: Sequence[Component], certificates: Sequence[LabelledCertificate], parser: Parser
) -> Iterator[Labelled]:
    """Training certificates as the components before stage 2 read them."""
    outcomes = run(earlier, certificates)["outcomes"]
    return (as_stated(each, outcomes, parser) for each in certificates)


@Language.factory(
    UnderlyingCause.factory,
    assigns=[
        *ASSIGNS,
        *(f"doc._.icd10_{name}" for name in ("underlying", "confidence", "rule", "review", "query")),
    ],
    default_config={"selector": "blend", "accept_level": "code", "agreement": 0.97, "held_out": 0.08},
    default_score_weights=SCORE_WEIGHTS | {"icd10_underlying_acc": 0.2},
)
def make_underlying(
    nlp: Language, name: str, selector: str, accept_level: str | int, agreement: float, held_out: float
) -> UnderlyingCause:
    return UnderlyingCause(
        nlp, name, selector=selector, accept_level=str(accept_level), agreement=agreement, held_out=held_out
    )
