"""icd10_calibrator: scores the dictionary's matches, so that its likely errors can be dropped."""

from collections.abc import Sequence

from spacy.language import Language

from ..models.calibration import Calibration
from ..models.case import Case, Proposal, State
from .annotations import ASSIGNS, SCORE_WEIGHTS
from .component import GetExamples
from .dictionary import DictionaryMatcher
from .normalizer import training_cases
from .proposer import Proposer


class Calibrator(Proposer):
    factory = "icd10_calibrator"
    calibration: Calibration

    def initialize(self, get_examples: GetExamples, *, nlp: Language, use_entry: bool = True) -> None:
        """`use_entry` adds the matched entry to the features, beside the code and the bag of words."""
        dictionary = self._find(nlp, DictionaryMatcher)
        cases = training_cases(self, nlp, get_examples)[0]
        dictionary.process_for_training(cases)
        self.calibration = Calibration.fit(cases, use_entry=use_entry)
        self.is_trained = True

    def predict(self, cases: Sequence[Case]) -> list[dict[str, Proposal]]:
        if any(case.matches is None for case in cases):
            raise self._missing(DictionaryMatcher.factory)
        return [self.calibration(case) for case in cases]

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
