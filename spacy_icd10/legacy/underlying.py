"""icd10_underlying as format 1 saved it: today's edits and rules, and then that format's own selector."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..bridge.course import Course
from ..bridge.results import Result
from ..codes.code_set import CodeSet
from ..codes.external import SUBSTANCES
from ..codes.spelling import Ranges
from ..models.values import Outcome, State
from ..mortality import queries, review
from ..mortality.acceptance import Calibration
from ..mortality.record_axis import LeftOut, RecordCode
from ..mortality.stage import Mortality
from ..mortality.verdict import LEARNED, Verdict
from ..pipeline.component import Component
from ..pipeline.judge import run
from ..pipeline.storage import FORMAT_1
from ..pipeline.underlying import UnderlyingCause
from ..pipeline.work import Work, code_set_of
from .kept import Kept
from .network import CHANCES
from .selector import Selector

logger = logging.getLogger(__name__)

_OF_THE_TEXT = ("unreadable value", "words left uncoded", "invalid code")  # reasons for review
_MATERNAL = Ranges("O00-O99, A34, F53, M83.0")
_SURE = 0.995
_FEWEST_TO_RAISE = 100


class FirstUnderlyingCause(Kept, UnderlyingCause):
    """Stage 1's codes are merged already. A certificate that is all written codes is left to the rules."""

    def load_first(self, state: State) -> None:
        saved = state
        self.saved, self.mortality, self.ranking = saved, Mortality(), Selector(saved["selector"])
        trials = [(saved["confidences"], saved["is_right"]), *saved.get("later_trials", ())]
        self.calibration = Calibration(trials=[np.array([c, (c + is_right) / 2]) for c, is_right in trials])

    def _state(self) -> State:
        return {FORMAT_1: self.saved}

    def adapt(self, earlier: Sequence[Component], course: Course) -> None:
        """The selector learns no more, but the threshold rises if the held-out certificates call for it."""
        if any(each.underlying for each in course.seen):
            logger.warning("The selector is left as it was. One that was saved in format 1 learns no more.")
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
        results, code_set = super()._results(works), code_set_of(works[0])
        owners: list[Any] = [work for work in works for _ in work["certificates"]]
        for n, (result, work) in enumerate(zip(results, owners)):
            phrase = next(iter(result.parsed.coded()), None)
            if phrase and self.saved["selector"]["weights"]:
                chances = work.get(CHANCES, {}).get(phrase, {})
                verdict = self._selected(_unmerged(result), work["outcomes"][phrase], chances, code_set)
                results[n] = replace(result, verdict=_reviewed(verdict, result))
        return results

    def _selected(
        self, result: Result, outcome: Outcome, chances: Mapping[str, float], code_set: CodeSet
    ) -> Verdict:
        verdict, facts, selection = result.verdict, result.parsed.facts, result.verdict.selection
        placed = [
            (code, verdict.mentions[own.mentions[0]].slot, probability)
            for own, (code, probability, _, evidence) in zip(verdict.codes, result.codes())
            if evidence and code_set.may_be_underlying(code)
        ]
        if not placed or selection is None:
            return replace(verdict, underlying=None, confidence=None, runners_up=(), rule="", selection=None)
        ranking = self.ranking.rank(placed, chances)
        cause, codes = ranking[0][2][0], verdict.codes
        candidates = [each.probability for each in (*outcome.given, *outcome.refused)]
        about = len(codes), bool(result.uncoded), facts.manner
        confidence = self.ranking.confidence(ranking[0], chances.get(cause), candidates, about)
        shares = {**{own[0]: share for _, share, own in ranking}, **chances}
        if self.selector == "rules" and selection.code != cause:
            cause, confidence = selection.code, round(min(1 - confidence, confidence), 4)
            if all(each.code != cause for each in codes):
                codes += (RecordCode(cause, selection.parts, "the underlying cause"),)
        others = [
            c
            for c in shares
            if c != cause and code_set.may_be_underlying(c) and code_set.in_use(c, facts.year)
        ]
        others = sorted(others, key=lambda code: (-shares[code], code)) if confidence < _SURE else []
        doubt, total = 1 - confidence, sum(map(shares.__getitem__, others))
        return replace(
            verdict,
            codes=codes,
            underlying=cause,
            confidence=confidence,
            runners_up=tuple(
                (code, round(shares[code] * doubt / max(total, doubt), 4)) for code in others[:3]
            ),
            rule=selection.rule if cause == selection.code else LEARNED,
            threshold=self.calibration.threshold(self.agreement),
        )


def _unmerged(result: Result) -> Result:
    """The edited codes as the record axis. An event that only an injury implies needs a manner."""
    verdict, left_out = result.verdict, []
    codes: dict[str, RecordCode] = {}
    for n, (mention, origin) in enumerate(zip(verdict.mentions, verdict.origins)):
        given = mention.code if origin.index is None else result.evidence[origin.index][2].code
        if given < "V" <= mention.code and given not in SUBSTANCES and result.parsed.facts.manner is None:
            left_out.append(LeftOut(n, "neither the words nor a manner give an external cause"))
        else:
            codes.setdefault(mention.code, RecordCode(mention.code, (n,)))
    return replace(result, verdict=replace(verdict, codes=tuple(codes.values()), left_out=tuple(left_out)))


def _reviewed(verdict: Verdict, result: Result) -> Verdict:
    """The verdict with the reasons for review and the queries that its own cause calls for."""
    mentions, cause, facts = verdict.mentions, verdict.underlying, result.parsed.facts
    reasons = [each for each in verdict.review if each.startswith(_OF_THE_TEXT)]
    reasons += review.of_codes(mentions, facts, cause, ())
    # The threshold was found without these deaths, which 0.2.0 always sent to a person.
    if any(each and each.code in _MATERNAL for each in (*mentions, verdict.selection)):
        reasons.append("maternal death")
    if facts.age < 1 if facts.age is not None else any(each.code[0] == "P" for each in mentions):
        reasons.append("infant death")
    if cause and (confidence := verdict.confidence or 0.0) < (verdict.threshold or 0.0):
        reasons.append(review.low_confidence(cause, confidence, verdict.runners_up))
    abbreviations = [each for line in result.parsed.lines for each in line[3].ambiguous]
    return replace(
        verdict,
        review=tuple(reasons),
        review_keys=tuple(each.partition(":")[0].replace(" ", "_") for each in reasons),
        queries=queries.of_codes(mentions, cause, verdict.selection)
        + queries.of_abbreviations(abbreviations),
    )
