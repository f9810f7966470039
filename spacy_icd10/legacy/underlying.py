"""icd10_underlying as format 1 saved it: today's edits and rules, and then that format's own selector."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from spacy.language import Language

from ..bridge.course import Course
from ..bridge.results import Result
from ..codes.code_set import CodeSet
from ..codes.spelling import Ranges
from ..models.values import Outcome, State
from ..mortality import queries, review
from ..mortality.acceptance import Calibration
from ..mortality.record_axis import RecordCode
from ..mortality.stage import Mortality
from ..mortality.verdict import LEARNED
from ..pipeline.component import Component, GetExamples
from ..pipeline.judge import run
from ..pipeline.storage import FORMAT_1
from ..pipeline.underlying import UnderlyingCause
from ..pipeline.work import Work, code_set_of
from .network import CHANCES
from .selector import Selector

_MATERNAL = Ranges("O00-O99, A34, F53, M83.0")
_SURE = 0.995
_FEWEST_TO_RAISE = 100


class FirstUnderlyingCause(UnderlyingCause):
    """Stage 1's codes are merged already. A certificate that is all written codes is left to the rules."""

    def load_first(self, saved: State) -> None:
        self.saved, self.mortality, self.ranking = saved, Mortality(), Selector(saved["selector"])
        trials = [(saved["confidences"], saved["is_right"]), *saved.get("later_trials", ())]
        self.calibration = Calibration(trials=[np.array([c, (c + is_right) / 2]) for c, is_right in trials])

    def _state(self) -> State:
        return {FORMAT_1: self.saved}

    def _load(self, state: State) -> None:
        self.__class__ = UnderlyingCause  # type: ignore[assignment]
        self._load(state)

    def initialize(
        self, get_examples: GetExamples, *, nlp: Language, start: Any = None, coded: Any = None
    ) -> None:
        self.__class__ = UnderlyingCause  # type: ignore[assignment]
        self.initialize(get_examples, nlp=nlp, start=start, coded=coded)

    def adapt(self, earlier: Sequence[Component], course: Course) -> None:
        """The selector learns no more, but the threshold rises if the held-out certificates call for it."""
        judged = [each for each in course.held_out if each.underlying]
        verdicts = [each.verdict for each in self._results([run(earlier, judged)])] if judged else []
        trial = [
            (verdict.confidence, verdict.underlying == each.underlying)
            for verdict, each in zip(verdicts, judged)
            if verdict.underlying and set(verdict.review_keys) <= {"low_confidence"}
        ]
        if len(trial) >= _FEWEST_TO_RAISE:
            self.load_first(
                self.saved | {"later_trials": [*self.saved.get("later_trials", ()), np.array(trial).T]}
            )

    def _results(self, works: Sequence[Work]) -> list[Result]:
        results, code_set = iter(super()._results(works)), code_set_of(works[0])
        return [
            self._reselected(next(results), work["outcomes"], work.get(CHANCES, {}), code_set)  # type: ignore[arg-type]
            for work in works
            for _ in work["certificates"]
        ]

    def _reselected(
        self,
        result: Result,
        outcomes: Mapping[str, Outcome],
        chances: Mapping[str, Mapping[str, float]],
        code_set: CodeSet,
    ) -> Result:
        verdict, facts, phrases = result.verdict, result.parsed.facts, result.parsed.coded()
        mentions, selection = verdict.mentions, verdict.selection
        if not phrases or not self.saved["selector"]["weights"]:
            return result
        by_network = dict(chances.get(phrases[0], {}))
        codes: dict[str, RecordCode] = {}
        placed = []
        for n, (mention, origin) in enumerate(zip(mentions, verdict.origins)):
            if mention.code not in codes:
                codes[mention.code] = RecordCode(mention.code, (n,))
                if origin.index is not None and code_set.may_be_underlying(mention.code):
                    placed.append((mention.code, mention.slot, result.evidence[origin.index][2].probability))
        if not placed or selection is None:
            return result
        ranking = self.ranking.rank(placed, by_network)
        underlying, outcome = ranking[0][2][0], outcomes[phrases[0]]
        candidates = [each.probability for each in (*outcome.given, *outcome.refused)]
        about = len(codes), bool(result.uncoded), facts.manner
        confidence = self.ranking.confidence(ranking[0], by_network.get(underlying), candidates, about)
        shares = {own[0]: share for _, share, own in ranking} | by_network
        if self.selector == "rules" and selection.code != underlying:
            shares[underlying], underlying = confidence, selection.code
            confidence = round(min(1 - confidence, confidence), 4)
            codes.setdefault(underlying, RecordCode(underlying, selection.parts, "the underlying cause"))
        others = sorted(
            (-share, code)
            for code, share in shares.items()
            if code != underlying and code_set.may_be_underlying(code) and code_set.in_use(code, facts.year)
        )
        scale = (1 - confidence) / max(sum([share for share, _ in others]) * -1, 1 - confidence, 1e-9)
        runners_up = tuple(
            (code, round(-share * scale, 4)) for share, code in others[:3] if confidence < _SURE
        )
        of_text = ("unreadable value", "words left uncoded", "invalid code")
        reasons = [each for each in verdict.review if each.startswith(of_text)]
        reasons += review.of_codes(mentions, facts, underlying, ())
        # The threshold was found without these deaths, which that release always sent to a person.
        if any(code in _MATERNAL for code in codes):
            reasons.append("maternal death")
        if facts.age < 1 if facts.age is not None else any(code[0] == "P" for code in codes):
            reasons.append("infant death")
        if confidence < (threshold := self.calibration.threshold(self.agreement)):
            reasons.append(review.low_confidence(underlying, confidence, runners_up))
        abbreviations = [each for line in result.parsed.lines for each in line[3].ambiguous]
        return result._replace(
            verdict=verdict._replace(
                codes=tuple(codes.values()),
                left_out=(),
                underlying=underlying,
                confidence=confidence,
                runners_up=runners_up,
                rule=selection.rule if underlying == selection.code else LEARNED,
                review=tuple(reasons),
                review_keys=tuple(each.partition(":")[0].replace(" ", "_") for each in reasons),
                queries=queries.of_codes(mentions, underlying, selection)
                + queries.of_abbreviations(abbreviations),
                threshold=threshold,
            )
        )
