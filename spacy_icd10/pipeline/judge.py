"""Components that learn how far to trust the earlier ones, from certificates that those have not seen."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.training import Example

from ..models.case import Case
from .component import Component, GetExamples
from .normalizer import training_cases
from .proposer import CodeWriter

_WORTH_OF_EARLIER_FIT = 2000  # certificates. A few hundred alone would add more noise than they correct.


def run_all(components: Sequence[Component], cases: Sequence[Case]) -> None:
    """Runs components on Cases as a pipeline would on Docs."""
    last_writer = [c for c in components if isinstance(c, CodeWriter)][-1:]
    for component in components:
        component.run(cases)
        if component in last_writer:
            last_writer[0].decide(cases)


class Judge(Component):
    """The network keeps learning after `initialize`, so after any update a judge refits before use."""

    _trial: tuple[list[Component], list[Case]] | None = None
    _is_stale = False
    # How far the next fit keeps the present weights.
    _inertia = 0.0

    def _learn_priors(self, cases: Sequence[Case]) -> None:
        raise NotImplementedError

    def _fit(self, cases: Sequence[Case]) -> None:
        raise NotImplementedError

    def initialize(self, get_examples: GetExamples, *, nlp: Language) -> None:
        seen, held_out = training_cases(self, nlp, get_examples)
        self._learn_priors(seen)
        self.judge_on(nlp, held_out or seen)

    def judge_on(self, nlp: Language, cases: list[Case]) -> None:
        self._trial = self._before(nlp), cases
        self.is_trained = self._is_stale = True

    def _forget(self, codes: Collection[str]) -> None:
        raise NotImplementedError

    def adapt(self, nlp: Language, seen: list[Case], held_out: list[Case], changed: Collection[str]) -> None:
        """Adds an office's certificates to its counts, and relearns the `changed` codes from them alone."""
        self._forget(changed)
        self._learn_priors(seen)
        if held_out:
            self._inertia = _WORTH_OF_EARLIER_FIT / (_WORTH_OF_EARLIER_FIT + len(held_out))
            self.judge_on(nlp, held_out)

    def update(self, examples: Iterable[Example], **kwargs: Any) -> None:
        self._is_stale = self._trial is not None

    def refresh(self) -> None:
        if self._is_stale and self._trial:
            self._is_stale = False
            earlier, cases = self._trial
            run_all(earlier, cases)
            self._fit(cases)

    def run(self, cases: Sequence[Case]) -> None:
        self.refresh()
        super().run(cases)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self.refresh()
        return super().to_bytes()

    def __getstate__(self) -> dict[str, Any]:
        self.refresh()
        return super().__getstate__() | {"_trial": None}
