"""icd10_combiner: turns the coders' proposals into each phrase's codes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from msgspec.structs import replace
from spacy.language import Language

from ..bridge.course import TRANSPORT, Course
from ..bridge.labelling import LabelledCertificate
from ..bridge.parsing import Parser
from ..bridge.support import held_out_terms
from ..errors import InputError, PipelineError
from ..models import stacking
from ..models.choice import choose, with_agreed_terms, with_evidence
from ..models.dictionary import Dictionary
from ..models.values import Outcome, Proposal, State, Term
from ..models.wording_rules import everyday_words, harm, one_event, overridden, whole_term
from .annotations import ASSIGNS, SCORE_WEIGHTS
from .calibrator import Calibrator
from .component import Component, GetExamples
from .dictionary import DictionaryMatcher, spell_terms
from .judge import Judge, run
from .normalizer import Normalizer
from .phrase_cache import Proposed, answers
from .proposer import DICTIONARY, Proposer
from .svm import SvmClassifier
from .work import Work

_AGREEING = (Calibrator.factory, SvmClassifier.factory)
METHODS = ("union", "intersection", "learned")


class Combiner(Judge):
    factory = "icd10_combiner"
    _training_terms: Sequence[tuple[str, tuple[str, ...]]] = ()

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        method: str,
        sources: Sequence[str],
        threshold: float,
        fallback_threshold: float,
        held_out: float,
        rules: bool,
    ) -> None:
        super().__init__(nlp, name)
        if method not in METHODS:
            raise PipelineError(f"Unknown method {method!r} for {name}. Choose from: {', '.join(METHODS)}.")
        self.method, self.sources, self.rules = method, list(sources), rules
        self.threshold, self.fallback_threshold = threshold, fallback_threshold
        self.held_out = held_out if method == "learned" else 0.0
        self.counts: dict[str, int] = {}  # how often each code stood in training
        self.learned_sources: list[str] = []
        self.weights = np.zeros(0)
        self.overrides = self.drugs = Dictionary({})
        self.is_trained = method != "learned"

    def initialize(  # type: ignore[override]
        self, get_examples: GetExamples, *, nlp: Language, drugs: Any = None, terms: Mapping[str, Any] = {}
    ) -> None:
        """`drugs` is a term source of names and their T codes, for the rules.

        The held-out part of `terms` shows how far to trust the network on causes that the certificates lack.
        """
        normalizer = self._find(nlp, Normalizer)
        self.drugs = Dictionary(spell_terms(drugs(normalizer.code_set) if drugs else (), normalizer.parser))
        proposers = [(c.name, c.factory) for c in self._before(nlp) if isinstance(c, Proposer)]
        self.learned_sources = []
        self.learned_sources = self._chosen_sources(proposers)
        if self.method == "learned":
            course = normalizer.course(nlp, get_examples)
            self.counts = dict(Counter(code for each in course.coded for code in course.entity_codes(each)))
            found = [term for source in terms.values() for term in source(normalizer.code_set)]
            self._training_terms = held_out_terms(found, normalizer.parser)
            self._begin(nlp, course)

    def refit(self, is_final: bool = True) -> None:
        if course := self._training_course:
            self._fit(self._training_earlier, course, course.held_out or course.seen)

    def _fit(
        self, earlier: Sequence[Component], course: Course, certificates: Sequence[LabelledCertificate]
    ) -> None:
        """Weighs the sources by how they do on `certificates`."""
        certificates = [each for each in certificates if each.codes]
        proposals = run(earlier, certificates, [words for words, _ in self._training_terms])["proposals"]
        pairs = [
            (words, gold)
            for each in certificates
            for gold in [course.entity_codes(each)]
            for words in each.parsed.coded()
        ]
        pairs += self._training_terms
        table = stacking.candidate_table(
            [(w, proposals[w]) for w, _ in pairs], self.learned_sources, self.counts
        )
        is_right = np.array(
            [each.code in pairs[n][1] for n, each in zip(table.phrases, table.proposals)], bool
        )
        is_judged = np.array([each.code not in TRANSPORT for each in table.proposals], bool)
        self.weights = stacking.fit(table.features[is_judged], is_right[is_judged], len(self.learned_sources))

    def set_overrides(self, overrides: Mapping[str, Iterable[str]], parser: Parser) -> None:
        """Phrases that always get these codes, and no others. They are saved with the pipeline."""
        entries: dict[str, tuple[str, ...]] = {}
        for number, (phrase, codes) in enumerate(overrides.items(), 1):
            try:
                read = tuple(map(parser.code_set.read, codes.split() if isinstance(codes, str) else codes))
            except ValueError as error:
                raise InputError(f"Override {number}: {error}.") from None
            spelled = spell_terms([Term(phrase, read)], parser)
            if not spelled:
                raise InputError(f"Override {number}: the phrase has no word that could name a cause.")
            entries |= spelled
        self.overrides = Dictionary(entries)

    def _chosen_sources(self, proposers: Sequence[Sequence[str]]) -> list[str]:
        names = [name for name, _ in proposers]
        if any(factory == Calibrator.factory for _, factory in proposers):  # it speaks for the dictionary
            proposers = [each for each in proposers if each[1] != DictionaryMatcher.factory]
        sources = self.sources or self.learned_sources or [name for name, _ in proposers]
        if not sources:
            raise self._missing("a coder, such as icd10_svm,")
        if self.method == "learned" and self.learned_sources not in ([], sources):
            raise PipelineError(
                f"{self.name} learned to weigh other sources. Train it again, or choose a union."
            )
        for source in sources:
            if source not in names:
                raise self._missing(f"{source}, under that name,")
        return sources

    def advance(self, works: Sequence[Work]) -> None:
        proposers = works[0]["sources"]
        items = chain.from_iterable([work["proposals"].items() for work in works])
        outcomes = iter(self.predict(items, self._chosen_sources(proposers), {name for name, _ in proposers}))
        for work in works:
            work["outcomes"] = dict(zip(work["proposals"], outcomes))

    def predict(
        self,
        phrases: Iterable[tuple[str, Sequence[Proposal]]],
        sources: Sequence[str],
        coders: Iterable[str] = (),
    ) -> list[Outcome]:
        """Each phrase's outcome. A proposal by a user's component, which is not among `coders`, stands."""
        ours = {*sources, *coders}

        def decide(new: list[Proposed]) -> list[Outcome]:
            candidates = (
                self._weighed(new, sources) if self.method == "learned" else self._voted(new, sources)
            )
            for own, (_, proposals) in zip(candidates, new):
                for each in proposals:
                    if each.source not in ours:
                        own[each.code] = each
            return [self._outcome(*pair, own) for pair, own in zip(new, candidates)]

        return answers(self._cache, phrases, decide)

    def _weighed(self, phrases: Sequence[Proposed], sources: Sequence[str]) -> list[dict[str, Proposal]]:
        table = stacking.candidate_table(phrases, sources, self.counts)
        chances = stacking.probabilities(table, self.weights).round(4).tolist()
        candidates: list[dict[str, Proposal]] = [{} for _ in phrases]
        for index, each, chance in zip(table.phrases, table.proposals, chances):
            candidates[index][each.code] = Proposal(each.code, chance, each.first, each.last, each.source)
        return candidates

    def _voted(self, phrases: Sequence[Proposed], sources: Sequence[str]) -> list[dict[str, Proposal]]:
        needed, pick = (1, max) if self.method == "union" else (len(sources), min)
        candidates = []
        for _, proposals in phrases:
            votes: dict[str, dict[str, Proposal]] = {}
            for each in proposals:
                if each.source in sources and each.probability >= self.threshold:
                    votes.setdefault(each.code, {}).setdefault(each.source, each)
            chosen = {}
            for code, own in votes.items():
                if len(own) >= needed:
                    # The earliest source gives the words: a dictionary knows them, where an SVM guesses.
                    best = pick(own.values(), key=lambda each: (each.probability, each.source))
                    earliest = next(iter(own.values()))
                    chosen[code] = replace(
                        earliest, probability=round(best.probability, 4), source=best.source
                    )
            candidates.append(chosen)
        return candidates

    def _outcome(
        self, phrase: str, proposals: Sequence[Proposal], candidates: Mapping[str, Proposal]
    ) -> Outcome:
        words = self.grammar.words(phrase)
        chosen = choose(candidates.values(), self.threshold, self.fallback_threshold)
        if self.method == "learned" and chosen.refused:
            terms, classified = ([p for p in proposals if p.source == name] for name in _AGREEING)
            chosen = with_agreed_terms(chosen, terms, classified)
        if self.rules and self.method == "learned" and len(chosen.given) == 1:
            chosen = everyday_words(chosen, words, self.grammar)
        if self.rules and self.method == "learned" and len(chosen.given) != 1:
            matches = [each for each in proposals if each.source == DICTIONARY]
            chosen = one_event(chosen) if chosen.given else whole_term(chosen, words, matches)
        if self.rules:
            chosen = harm(chosen, phrase, words, self.grammar, self.drugs)
        outcome = Outcome(with_evidence(chosen.given, words, proposals), chosen.refused)
        return overridden(outcome, words, self.overrides) if self.overrides.entries else outcome

    def _state(self) -> State:
        return {
            "sources": self.learned_sources,
            "counts": self.counts,
            "weights": self.weights,
            "overrides": self.overrides.state(),
            "drugs": self.drugs.state(),
        }

    def _load(self, state: State) -> None:
        self.learned_sources, self.counts, self.weights = state["sources"], state["counts"], state["weights"]
        self.overrides, self.drugs = (Dictionary.from_state(state[key]) for key in ("overrides", "drugs"))


@Language.factory(
    Combiner.factory,
    assigns=ASSIGNS,
    default_config={
        "method": "learned",
        "sources": [],
        "threshold": 0.5,
        "fallback_threshold": 0.2,
        "held_out": 0.08,
        "rules": True,
    },
    default_score_weights=SCORE_WEIGHTS,
)
def make_combiner(
    nlp: Language,
    name: str,
    method: str,
    sources: list[str],
    threshold: float,
    fallback_threshold: float,
    held_out: float,
    rules: bool,
) -> Combiner:
    return Combiner(
        nlp,
        name,
        method=method,
        sources=sources,
        threshold=threshold,
        fallback_threshold=fallback_threshold,
        held_out=held_out,
        rules=rules,
    )
