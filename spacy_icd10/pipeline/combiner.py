"""icd10_combiner: turns the coders' proposals into the certificate's codes."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from spacy.language import Language

from ..codes.code_set import get_code_set
from ..errors import InputError, PipelineError
from ..models import rules, stacking
from ..models.case import Case, Decision, Proposal, State, Term
from ..models.choice import Chooser
from ..models.dictionary import Dictionary
from ..models.evidence import widen
from ..models.logistic import blend, logit, sigmoid
from ..text.grammar import get_grammar
from ..text.normalizer import TextNormalizer
from .annotations import ASSIGNS, SCORE_WEIGHTS
from .calibrator import Calibrator
from .component import GetExamples
from .dictionary import DictionaryMatcher, spell_terms
from .judge import Judge
from .normalizer import Normalizer
from .proposer import CodeWriter, Proposer

METHODS = ("union", "intersection", "learned")
OVERRIDE = "override"


class Combiner(Judge, CodeWriter):
    factory = "icd10_combiner"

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
        self.counts: dict[str, int] = {}
        self.code_set = get_code_set("custom")
        self._language = nlp.lang or ""
        self._weights = np.zeros(0)
        self._overrides = self._drugs = Dictionary({})
        self.is_trained = method != "learned"

    def initialize(self, get_examples: GetExamples, *, nlp: Language, drugs: Any = None) -> None:
        """`drugs` is a term source of names and their T codes, for the rules."""
        normalizer = self._find(nlp, Normalizer)
        self.code_set = normalizer.code_set
        self._drugs = Dictionary(spell_terms(drugs(self.code_set) if drugs else (), normalizer.text))
        proposers = [c for c in self._before(nlp) if isinstance(c, Proposer)]
        if any(isinstance(c, Calibrator) for c in proposers):  # it speaks for the dictionary
            proposers = [c for c in proposers if not isinstance(c, DictionaryMatcher)]
        self.sources = self.sources or [proposer.name for proposer in proposers]
        if not self.sources:
            raise self._missing("a coder, such as icd10_svm,")
        if self.method == "learned":
            self.counts = {}
            super().initialize(get_examples, nlp=nlp)

    def _learn_priors(self, cases: Sequence[Case]) -> None:
        self.counts = dict(Counter(self.counts) + Counter(code for case in cases for code in case.gold))

    def _forget(self, codes: Collection[str]) -> None:
        self.counts = {code: count for code, count in self.counts.items() if code not in codes}

    def _fit(self, cases: Sequence[Case]) -> None:
        sources = self._sources(cases[0])
        fitted = stacking.fit(stacking.candidate_table(cases, sources, self.counts), cases, len(sources))
        self._weights = blend(self._weights, fitted, self._inertia)

    def set_overrides(self, overrides: Mapping[str, Iterable[str]], text: TextNormalizer) -> None:
        """Phrases that always get these codes, and no others. They are saved with the pipeline."""
        entries: dict[str, tuple[str, ...]] = {}
        for number, (phrase, codes) in enumerate(overrides.items(), 1):
            try:
                read = tuple(map(self.code_set.read, codes.split() if isinstance(codes, str) else codes))
            except ValueError as error:
                raise InputError(f"Override {number}: {error}.") from None
            spelled = spell_terms([Term(phrase, read)], text)
            if not spelled:
                raise InputError(f"Override {number}: the phrase has no word that could name a cause.")
            entries |= spelled
        self._overrides = Dictionary(entries)

    def _sources(self, case: Case) -> list[str]:
        sources = self.sources or list(case.proposals)
        if not sources:
            raise self._missing("a coder, such as icd10_svm,")
        for source in sources:
            if source not in case.proposals:
                raise self._missing(f"{source}, under that name,")
        return sources

    def process(self, cases: Sequence[Case]) -> None:
        sources = self._sources(cases[0])
        if self.method == "learned":
            table = stacking.candidate_table(cases, sources, self.counts)
            for case in cases:
                case.candidates = {}
            chances = stacking.probabilities(table, self._weights).round(4).tolist()
            for index, code, chance in zip(table.cases, table.codes, chances):
                cases[index].candidates[code] = chance
        choose = Chooser(sources, self.threshold, self.fallback_threshold, self.code_set.may_be_underlying)
        grammar = get_grammar(self._language)
        for case in cases:
            decisions = choose(case) if self.method == "learned" else self._vote(case, sources)
            if self.rules:
                decisions = rules.apply_rules(case, decisions, grammar, self._drugs)
            case.decisions = widen(case, rules.keep_in_use(case, decisions, self.code_set))
            if self._overrides.entries:
                self._override(case, case.decisions)

    def _vote(self, case: Case, sources: Sequence[str]) -> dict[str, Decision]:
        cut = logit(self.threshold)
        votes: dict[str, list[tuple[Proposal, str]]] = {}
        for source in sources:
            for code, proposal in case.proposals[source].items():
                if proposal[0] >= cut:
                    votes.setdefault(code, []).append((proposal, source))
        needed, pick = (1, max) if self.method == "union" else (len(sources), min)
        decisions = {}
        for code, own in votes.items():
            if len(own) >= needed:
                (_, line, first, last), source = own[0]
                decisions[code] = Decision(round(sigmoid(pick(own)[0][0]), 4), source, line, first, last)
        return decisions

    def _override(self, case: Case, decisions: dict[str, Decision]) -> None:
        found = [(index, match) for index, line in enumerate(case.read) for match in self._overrides(line)]
        kept = {
            code: decision
            for code, decision in decisions.items()
            if not any(
                i == decision.line and m.first <= decision.last and decision.first <= m.last for i, m in found
            )
        }
        for index, match in reversed(found):
            kept |= dict.fromkeys(match.codes, Decision(1.0, OVERRIDE, index, match.first, match.last))
        case.decisions = dict(
            sorted(kept.items(), key=lambda item: (case.lines[item[1].line][0], item[1][2:]))
        )

    def _state(self) -> State:
        return {
            "sources": self.sources,
            "counts": self.counts,
            "weights": self._weights,
            "code_set": [self.code_set.name, self.code_set.extra],
            "overrides": self._overrides.state(),
            "drugs": self._drugs.state(),
        }

    def _load(self, state: State) -> None:
        self.sources, self.counts, self._weights = state["sources"], state["counts"], state["weights"]
        self.code_set = get_code_set(state["code_set"][0], tuple(state["code_set"][1]))
        self._overrides, self._drugs = (Dictionary.from_state(state[key]) for key in ("overrides", "drugs"))


@Language.factory(
    Combiner.factory,
    assigns=ASSIGNS,
    default_config={
        "method": "learned",
        "sources": [],
        "threshold": 0.5,
        "fallback_threshold": 0.22,
        "held_out": 0.06,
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
