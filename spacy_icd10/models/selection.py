"""The learned choice of the underlying cause among a certificate's codes, and how sure that choice is."""

from collections import Counter
from collections.abc import Sequence
from math import exp, log

import numpy as np

from ..certificate import PART2
from ..codes.code_set import CodeSet
from ..codes.groups import unsuitable_kind
from .case import Case, State
from .evidence import uncovered_phrases
from .logistic import Array, apply_weights, fit_weights, logit

_RUNNERS_UP = 3
_FEWEST_TO_ACCEPT = 30
_UNSUITABLE_PRIORS = {"ill-defined": 0.05, "intermediate": 0.1}


def _network_chances(case: Case) -> dict[str, float]:
    odds = {code: exp(min(score, 50.0)) for code, score in case.underlying_scores.items()}
    total = sum(odds.values())
    return {code: value / total for code, value in odds.items()}


class Selector:
    """Two logistic regressions: one ranks the codes, and one says whether the winner is right.

    The ranking leans on the network's own opinion. Where the network has none on a code (an override, a
    rule, or no network at all), a second set of weights ranks by the place on the form and the code alone.
    """

    def __init__(self, code_set: CodeSet) -> None:
        self.code_set = code_set
        self.mentions: dict[str, int] = {}
        self.selections: dict[str, int] = {}
        self._weights: dict[str, Array] = {}
        self._about: dict[str, tuple[float, ...]] = {}

    def learn_priors(self, cases: Sequence[Case]) -> None:
        """Adds to what is already counted."""
        labelled = [case for case in cases if case.gold_underlying]
        self.mentions = dict(
            Counter(self.mentions) + Counter(code for case in labelled for code in case.gold)
        )
        self.selections = dict(
            Counter(self.selections) + Counter(case.gold_underlying or "" for case in labelled)
        )
        self._about = {}

    def _about_code(self, code: str) -> tuple[float, ...]:
        about = self._about.get(code)
        if about is None:
            guess = (
                0.8
                if code >= "V" or code[0] == "C"
                else _UNSUITABLE_PRIORS.get(unsuitable_kind(code) or "", 0.35)
            )
            chosen = self.selections.get(code, 0)
            prior = logit((chosen + 3 * guess) / (max(self.mentions.get(code, 0), chosen) + 3))
            about = self._about[code] = (prior, float(code >= "V"), log(1 + chosen) / 5)
        return about

    def _rows(self, case: Case) -> tuple[list[str], list[list[float]], bool]:
        """The eligible codes, their features, and whether the network has an opinion on all of them."""
        decisions = case.decisions or {}
        codes = [code for code in decisions if self.code_set.may_be_underlying(code)]
        chances = _network_chances(case)
        slots = [case.lines[decisions[code].line][0] for code in codes]
        lowest = max([slot for slot in slots if slot < PART2], default=-1)
        rows = []
        previous = -1
        for code, slot in zip(codes, slots):
            prior, is_external, _ = self._about_code(code)
            is_first, is_lowest, in_part2, previous = slot != previous, slot == lowest, slot == PART2, slot
            place = [is_lowest, is_first, is_first and is_lowest, in_part2, in_part2 and lowest < 0]
            chance = chances.get(code, 1e-4)
            rows.append([prior, is_external, *place, decisions[code].probability, log(chance + 1e-4), chance])
        return codes, rows, all([code in chances for code in codes])

    def _rank(self, cases: Sequence[Case]) -> list[list[tuple[float, str]]]:
        """For each certificate, its eligible codes with their share of the odds, likeliest first."""
        tables = [self._rows(case) for case in cases]
        features = np.array([row for _, rows, _ in tables for row in rows]).reshape(-1, 10)
        informed = np.repeat([table[2] for table in tables], [len(table[0]) for table in tables])
        scores = np.where(
            informed,
            apply_weights(self._weights["informed"], features),
            apply_weights(self._weights["plain"], features[:, :-2]),
        )
        odds = iter(np.exp(np.clip(scores, -30, 30) * 0.7).tolist())
        rankings = []
        for codes, _, _ in tables:
            own = [next(odds) for _ in codes]
            total = sum(own)
            rankings.append(sorted([(value / total, code) for value, code in zip(own, codes)], reverse=True))
        return rankings

    def _doubts(self, case: Case, ranking: list[tuple[float, str]]) -> list[float]:
        share, code = ranking[0]
        assert case.decisions is not None
        decision = case.decisions[code]
        chance = _network_chances(case).get(code)
        doubts = [min(p, 1 - p) for p in case.candidates.values()]
        return [
            logit(min(share, 0.999)),
            0.0 if chance is None else logit(min(max(chance, 0.01), 0.999)),
            chance is None,
            chance or 0.0,
            logit(min(decision.probability, 0.999)),
            max(doubts, default=0.0),
            min(sum(doubts), 2.0),
            log(len(ranking)),
            min(len(uncovered_phrases(case)), 3),
            bool(case.uncoded),
            case.manner not in (None, "natural"),
            case.lines[decision.line][0] == PART2,
            *self._about_code(code),
        ]

    def fit(self, cases: Sequence[Case]) -> None:
        tables = [(case, *self._rows(case)) for case in cases]
        features = np.array([row for _, _, rows, _ in tables for row in rows]).reshape(-1, 10)
        is_right = np.array(
            [code == case.gold_underlying for case, codes, _, _ in tables for code in codes], bool
        )
        self._weights = {
            "informed": fit_weights(features, is_right),
            "plain": fit_weights(features[:, :-2], is_right),
        }
        ranked = [(case, ranking) for case, ranking in zip(cases, self._rank(cases)) if ranking]
        doubts = np.array([self._doubts(*pair) for pair in ranked]).reshape(-1, 15)
        agrees = np.array([ranking[0][1] == case.gold_underlying for case, ranking in ranked], bool)
        self._weights["confidence"] = fit_weights(doubts, agrees, regularization=3.0)

    def __call__(self, cases: Sequence[Case]) -> None:
        """Sets each certificate's underlying cause, its confidence and the runners-up."""
        for case in cases:
            case.underlying, case.confidence, case.runners_up = None, None, []
        if not self._weights:
            return
        ranked = [(case, ranking) for case, ranking in zip(cases, self._rank(cases)) if ranking]
        doubts = np.array([self._doubts(*pair) for pair in ranked]).reshape(-1, 15)
        confidences = 1 / (1 + np.exp(-apply_weights(self._weights["confidence"], doubts)))
        for (case, ranking), confidence in zip(ranked, confidences.round(4).tolist()):
            case.underlying, case.confidence = ranking[0][1], confidence
            if confidence < 0.995:
                case.runners_up = _runners_up(case, ranking, self.code_set)

    def state(self) -> State:
        return {"mentions": self.mentions, "selections": self.selections, "weights": self._weights}

    def load(self, state: State) -> None:
        self.mentions, self.selections, self._weights = (
            state["mentions"],
            state["selections"],
            state["weights"],
        )
        self._about = {}


def _runners_up(case: Case, ranking: list[tuple[float, str]], code_set: CodeSet) -> list[tuple[str, float]]:
    """The other codes, and the network's candidates that were not given, sharing out the doubt."""
    shares = _network_chances(case) or {code: share for share, code in ranking}
    shares.pop(ranking[0][1], None)
    others = sorted(((s, c) for c, s in shares.items() if code_set.may_be_underlying(c)), reverse=True)
    others = [(share, code) for share, code in others if code_set.in_use(code, case.year)]
    scale = (1 - (case.confidence or 0)) / max(
        sum([share for share, _ in others]), 1 - (case.confidence or 0)
    )
    return [(code, round(share * scale, 4)) for share, code in others[:_RUNNERS_UP]]


def least_confidence(confidences: Array, is_right: Array, agreement: float) -> float:
    """The lowest confidence at which accepted certificates hold `agreement`, with a margin for chance."""
    order = np.argsort(-confidences, kind="stable")
    count = np.arange(1, len(order) + 1)
    # What happened is noisy, and what was predicted may be biased. Their mean is steadier than either.
    held = np.cumsum((is_right[order] + confidences[order]) / 2) / count
    margin = 1.3 * np.sqrt(agreement * (1 - agreement) / count)
    enough = np.flatnonzero((held - margin >= agreement) & (count >= _FEWEST_TO_ACCEPT))
    if not len(enough):
        return 2.0
    return 0.0 if enough[-1] == len(order) - 1 else float(confidences[order[enough[-1]]])
