"""From the learned probabilities to the codes that are given.

Like codes share the odds (W18 or W19), so that none passes the threshold where one of them is surely right.
"""

from collections.abc import Callable, Sequence
from math import inf
from typing import NamedTuple

from ..codes.external import INJURIES
from .case import Case, Decision
from .evidence import shares_a_phrase

Decisions = dict[str, Decision]

# The log-odds by which a doubtful code must lead the sure ones as the underlying cause, to be given too.
_LEAD = 0.5
# The probability from which a phrase that has no other code gets its best.
_ALONE = 0.35
# Text that names no cause draws faint candidates too. Together they stay under this.
_SOME_CAUSE = 0.55
# The probability from which a dictionary term, or an injury's external cause, is better than none.
_FAINTEST = 0.15
# Without an injury, the best external cause needs this, or all of them together the next.
_EVENT = 0.3
_SOME_EVENT = 0.7


class Chooser(NamedTuple):
    """Gives the codes from `threshold`, and some from `fallback_threshold`."""

    sources: Sequence[str]
    threshold: float
    fallback_threshold: float
    may_be_underlying: Callable[[str], bool]

    def __call__(self, case: Case) -> Decisions:
        decisions: Decisions = {}
        doubtful: Decisions = {}
        for code, chance in case.candidates.items():
            if chance >= self.fallback_threshold:
                (decisions if chance >= self.threshold else doubtful)[code] = self._decision(case, code)
        if doubtful:
            for code in sorted(doubtful, key=doubtful.__getitem__, reverse=True):
                is_alone = doubtful[code].probability >= _ALONE and not shares_a_phrase(
                    case, doubtful[code], decisions
                )
                if is_alone or (not decisions and sum(case.candidates.values()) >= _SOME_CAUSE):
                    decisions[code] = doubtful.pop(code)
            if cause := self._missed_cause(case, decisions, doubtful):
                decisions[cause] = doubtful[cause]
        if not decisions and (terms := _terms(case)):
            best = max(terms, key=case.candidates.__getitem__)
            decisions[best] = self._decision(case, best)
        if event := _missed_event(case, decisions):
            decisions[event] = self._decision(case, event)
        return decisions

    def _decision(self, case: Case, code: str) -> Decision:
        # The last source is the strongest, and its evidence the most exact.
        for source in reversed(self.sources):
            if code in case.proposals[source]:
                break
        _, line, first, last = case.proposals[source][code]
        return Decision(case.candidates[code], source, line, first, last)

    def _missed_cause(self, case: Case, given: Decisions, doubtful: Decisions) -> str | None:
        """The network's clear favourite as the underlying cause."""
        eligible, scores = self.may_be_underlying, case.underlying_scores
        ranked = [(scores.get(code, -inf), doubtful[code], code) for code in doubtful if eligible(code)]
        if not ranked:
            return None
        score, _, cause = max(ranked)
        rivals = [scores.get(code, -inf) for code in given if eligible(code)]
        is_missed = score > max(rivals) + _LEAD if rivals else case.manner is not None
        return cause if is_missed else None


def _terms(case: Case) -> list[str]:
    """The candidates that the dictionary gives to a whole phrase."""
    return [
        code
        for line, matches in zip(case.read, case.matches or ())
        for match in matches
        if match[:2] in line.phrases
        for code in match.codes
        if case.candidates.get(code, 0.0) >= _FAINTEST
    ]


def _missed_event(case: Case, given: Decisions) -> str | None:
    """The likeliest external cause, where the words tell of an event and none was given."""
    if max(case.candidates, default="") < "V" or max(given, default="") >= "V":
        return None
    events = {code: chance for code, chance in case.candidates.items() if "V" <= code < "Z"}
    if case.manner is None:  # a guess must not make a suicide or a homicide
        events = {code: chance for code, chance in events.items() if not "X60" <= code < "Y35"}
    has_injury = any(code in INJURIES for code in given)
    if has_injury and (named := [code for code in _terms(case) if code in events]):
        return max(named, key=events.__getitem__)
    best = max(events, key=events.__getitem__, default=None)
    least = 0.0 if sum(events.values()) >= _SOME_EVENT else _FAINTEST if has_injury else _EVENT
    return best if best and events[best] >= least else None
