"""icd10_dictionary: finds known terms."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy.language import Language

from ..errors import PipelineError
from ..models.alignment import mine_terms
from ..models.case import Case, Proposal, State, Term
from ..models.dictionary import Dictionary
from ..text.normalizer import TextNormalizer
from .annotations import ASSIGNS, SCORE_WEIGHTS
from .component import GetExamples
from .normalizer import Normalizer, training_cases
from .proposer import Proposer

_FOLDS = 4
_MATCH_SCORE = 2.0  # log-odds: the dictionary has no scores of its own, and is right more often than not


def spell_terms(
    terms: Iterable[Term], text: TextNormalizer, longest_code: int = 0
) -> dict[str, tuple[str, ...]]:
    """Dictionary entries from terms. Terms that are spelled alike pool their codes."""
    entries: dict[str, tuple[str, ...]] = {}
    for term in terms:
        line = text.analyze(term.text)
        codes = [code[: longest_code + 1].rstrip(".") if longest_code else code for code in term.codes]
        for key in dict.fromkeys((line.key(), line.key().replace(" ,", ""))) if line.phrases else ():
            entries[key] = tuple(dict.fromkeys((*entries.get(key, ()), *codes)))
    return entries


def _fold(case: Case) -> int:
    return int(case.lot * 2**20) % _FOLDS


class DictionaryMatcher(Proposer):
    factory = "icd10_dictionary"

    def __init__(self, nlp: Language, name: str) -> None:
        super().__init__(nlp, name)
        self.dictionary = Dictionary({})
        self._mined_without_fold: list[Dictionary] = []

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({code for codes in self.dictionary.entries.values() for code in codes}))

    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language,
        terms: Mapping[str, Any] = {},
        mine: bool = True,
        own_terms: Any = None,
        longest_code: int = 0,
    ) -> None:
        """Later entries replace earlier ones: each source in `terms`, phrases mined, then `own_terms`.

        `longest_code` cuts the terms' codes to so many characters, not counting the dot.
        """
        normalizer = self._find(nlp, Normalizer)

        def spelled(source: Any) -> dict[str, tuple[str, ...]]:
            return spell_terms(source(normalizer.code_set), normalizer.text, longest_code) if source else {}

        general = {key: codes for source in terms.values() for key, codes in spelled(source).items()}
        own = spelled(own_terms)
        cases = training_cases(self, nlp, get_examples)[0] if mine else []
        self.dictionary = Dictionary(general | mine_terms(cases) | own)
        if not self.dictionary.entries:
            raise PipelineError(f"{self.name} has no terms: name a term file, or give it more certificates.")
        self._mined_without_fold = [
            Dictionary(general | mine_terms([case for case in cases if _fold(case) != fold]) | own)
            for fold in range(_FOLDS * mine)
        ]
        self.is_trained = True

    def process_for_training(self, cases: Sequence[Case]) -> None:
        for case in cases:
            dictionary = (
                self._mined_without_fold[_fold(case)] if self._mined_without_fold else self.dictionary
            )
            case.matches = [dictionary(line) for line in case.read]

    def predict(self, cases: Sequence[Case]) -> list[dict[str, Proposal]]:
        dictionary = self.dictionary
        results = []
        for case in cases:
            case.matches = [dictionary(line) for line in case.read]
            proposals: dict[str, Proposal] = {}
            for index, matches in enumerate(case.matches):
                for first, last, _, codes in matches:
                    for code in codes:
                        if code not in proposals:
                            proposals[code] = _MATCH_SCORE, index, first, last
            results.append(proposals)
        return results

    def _state(self) -> State:
        return self.dictionary.state()

    def _load(self, state: State) -> None:
        self.dictionary = Dictionary.from_state(state)
        self._mined_without_fold = []


@Language.factory(DictionaryMatcher.factory, assigns=ASSIGNS, default_score_weights=SCORE_WEIGHTS)
def make_dictionary(nlp: Language, name: str) -> DictionaryMatcher:
    return DictionaryMatcher(nlp, name)
