"""icd10_calibrator: scores the dictionary's matches, so that its likely errors can be dropped."""

from collections.abc import Sequence

from spacy.language import Language

from ..models.calibration import Calibration
from ..models.values import Guess, State
from .annotations import ASSIGNS, SCORE_WEIGHTS
from .component import GetExamples
from .dictionary import DictionaryMatcher
from .normalizer import Normalizer
from .proposer import CALIBRATOR, Proposer


class Calibrator(Proposer):
    factory = CALIBRATOR
    needs_dictionary = True
    calibration: Calibration

    def initialize(  # type: ignore[override]
        self, get_examples: GetExamples, *, nlp: Language, use_entry: bool = True
    ) -> None:
        """`use_entry` adds the matched entry to the features, beside the code and the bag of words."""
        course, words = self._find(nlp, Normalizer).course(nlp, get_examples), self.grammar.words
        examples = (
            (words(phrase), own, lesson.allowed.union(lesson.codes), count)
            for lesson, count, matches in self._find(nlp, DictionaryMatcher).unseen_matches(course)
            for phrase, own in zip(lesson.phrases, matches)
        )
        stems = course.storable(lambda phrase: [word.stem for word in words(phrase)])
        self.calibration = Calibration.fit(examples, stems, use_entry=use_entry)
        self.is_trained = True

    def guess(self, phrases: Sequence[str], matches: Sequence[Sequence[Guess]]) -> list[list[Guess]]:
        words = self.grammar.words
        return [self.calibration(words(phrase), own) if own else [] for phrase, own in zip(phrases, matches)]

    def _state(self) -> State:
        return self.calibration.state()

    def _load(self, state: State) -> None:
        self.calibration = Calibration(**state)


@Language.factory(
    Calibrator.factory,
    assigns=ASSIGNS,
    default_config={"threshold": 0.5, "by_line": False},
    default_score_weights=SCORE_WEIGHTS,
)
def make_calibrator(nlp: Language, name: str, threshold: float, by_line: bool) -> Calibrator:
    return Calibrator(nlp, name, threshold=threshold, by_line=by_line)
