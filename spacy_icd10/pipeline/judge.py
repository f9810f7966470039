"""Components that learn how far to trust the earlier ones, from certificates that those have not seen."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.language import Language
from spacy.training import Example

from ..bridge.course import Course
from ..bridge.labelling import LabelledCertificate
from .component import Component, components
from .normalizer import Normalizer
from .work import Work
from .writer import CodeWriter, last_writer


def run(
    own: Sequence[Component], certificates: Sequence[LabelledCertificate], phrases: Iterable[str] = ()
) -> Work:
    """What some components, which begin with the normalizer, make of training certificates and phrases."""
    normalizer = next(each for each in own if isinstance(each, Normalizer))
    work = normalizer.begin([each.parsed for each in certificates])
    work["proposals"] |= dict.fromkeys(phrases, ())
    for component in own:
        component.advance([work])
    if writer := last_writer(own):
        writer.decide([work])
    return work


class Judge(CodeWriter):
    """A network keeps learning after `initialize`, so a judge is fitted anew before each evaluation."""

    _training_earlier: Sequence[Component] = ()
    _training_course: Course | None = None
    _training_step = 0
    _training_schedule = (0, 0)  # the updates between evaluations, and in all

    def refit(self, is_final: bool = True) -> None:
        """Learns from what the earlier components now give. Call it after a training loop of your own."""
        raise NotImplementedError

    def _begin(self, nlp: Language, course: Course) -> None:
        training = nlp.config.interpolate()["training"]
        self._training_earlier, self._training_course = self._before(nlp), course
        self._training_step, self.is_trained = 0, True
        self._training_schedule = (0, 0)
        is_learning = any(
            c.is_trainable and c.name not in training["frozen_components"] for c in components(nlp)
        )
        if is_learning:
            parts = training["accumulate_gradient"]
            self._training_schedule = training["eval_frequency"] * parts, training["max_steps"] * parts
        self.refit(is_final=not is_learning)

    def update(self, examples: Iterable[Example], **kwargs: Any) -> None:
        step, (interval, last) = self._training_step, self._training_schedule
        self._training_step += 1
        if step and interval and (step % interval == 0 or step == last):
            # Training may stop at any evaluation, so the first one is fitted in full too.
            self.refit(is_final=step in (interval, last) or not last or step + interval > last)
