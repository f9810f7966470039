"""The learned choice of the underlying cause among a certificate's codes, and how sure that choice is."""

from collections import Counter
from collections.abc import Sequence
from math import exp, log
from typing import NamedTuple

import numpy as np

from ..certificate import PART2
from ..codes.code_set import CodeSet
from ..codes.groups import unsuitable_kind
from .arrays import Array, clipped
from .case import Case, State
from .logistic import Weights, apply_weights, blend, fit_weights, logit
from .precedence import fit_precedence, precedence_scores

_RUNNERS_UP = 3
_SURE = 0.995
_OUTSIDER = 0.02  # a code with less than this share of the network's favourite's chance is not ranked
_PLAIN_FEATURES = 3  # those that need no network
_FEWEST_TO_ACCEPT = 30
_UNSUITABLE_PRIORS = {"ill-defined": 0.05, "intermediate": 0.1}


def _network_chances(case: Case) -> dict[str, float]:
    odds = {code: exp(min(score, 50.0)) for code, score in case.underlying_scores.items()}
    total = sum(odds.values())
    return {code: value / total for code, value in odds.items()}


class _Contest(NamedTuple):
    """A certificate's eligible codes: their chances by two judges, and a row of features for each."""

    case: Case
    by_place: dict[str, float]
    by_network: dict[str, float]
    is_informed: bool  # whether the network has an opinion on them all
    rows: list[list[float]]


_Ranking = list[tuple[float, str]]  # each code's share of the odds, likeliest first


def _fit_ranking(contests: Sequence[_Contest], width: int | None = None) -> Array:
    features = np.array([row[:width] for contest in contests for row in contest.rows])
    is_right = [code == contest.case.gold_underlying for contest in contests for code in contest.by_place]
    return fit_weights(features, np.array(is_right))


class Selector:
    """Two logistic regressions: one ranks the codes, and one says whether the winner is right.

    The ranking leans on the network's own opinion. Where the network has none on a code (an override, a
    rule, or no network at all), a second set of weights ranks by the codes' precedence alone.
    """

    def __init__(self, code_set: CodeSet) -> None:
        self.code_set = code_set
        self.mentions: dict[str, int] = {}
        self.selections: dict[str, int] = {}
        self._precedence: Weights = {}
        self._weights: dict[str, Array] = {}
        self._about: dict[str, tuple[float, ...]] = {}

    def learn_priors(self, cases: Sequence[Case]) -> None:
        """Adds to what is already counted. The precedence of codes is learned only the first time."""
        labelled = [case for case in cases if case.gold_underlying]
        self._precedence = self._precedence or fit_precedence(labelled)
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

    def _contest(self, case: Case, by_network: dict[str, float]) -> _Contest | None:
        decisions = case.decisions or {}
        eligible = self.code_set.may_be_underlying
        placed = [(code, case.lines[each.line][0]) for code, each in decisions.items() if eligible(code)]
        if not placed:
            return None
        chances = [by_network.get(code, -1.0) for code, _ in placed]
        is_informed = min(chances) >= 0
        least = max(chances) * _OUTSIDER if is_informed else -1.0
        indices = [index for index, chance in enumerate(chances) if chance >= least]
        odds = list(map(exp, precedence_scores(self._precedence, placed, indices)))
        total = sum(odds)
        by_place, rows = {}, []
        for index, value in zip(indices, odds):
            code, share, chance = placed[index][0], value / total, abs(chances[index])
            by_place[code] = share
            rows.append([log(share + 1e-4), share, decisions[code].probability, log(chance + 1e-4), chance])
        return _Contest(case, by_place, by_network, is_informed, rows)

    def _rank(self, contests: Sequence[_Contest]) -> list[_Ranking]:
        features = np.array([row for contest in contests for row in contest.rows])
        scores = np.where(
            [contest.is_informed for contest in contests for _ in contest.rows],
            apply_weights(self._weights["informed"], features),
            apply_weights(self._weights["plain"], features[:, :_PLAIN_FEATURES]),
        )
        odds = iter(np.exp(clipped(scores, -30, 30) * 0.7).tolist())
        rankings = []
        for contest in contests:
            own = [(next(odds), code) for code in contest.by_place]
            total = sum([value for value, _ in own])
            rankings.append(sorted([(value / total, code) for value, code in own], reverse=True))
        return rankings

    def _doubts(self, contest: _Contest, ranking: _Ranking) -> list[float]:
        case = contest.case
        share, code = ranking[0]
        assert case.decisions is not None
        decision = case.decisions[code]
        chance = contest.by_network.get(code)
        doubts = [p if p < 0.5 else 1 - p for p in case.candidates.values()]
        return [
            logit(share, most=0.999),
            logit(contest.by_place[code], 0.01, 0.999),
            0.0 if chance is None else logit(chance, 0.01, 0.999),
            chance is None,
            chance or 0.0,
            logit(decision.probability, most=0.999),
            logit((0.5 if chance is None else chance) * decision.probability, 0.01, 0.999),
            max(doubts, default=0.0),
            min(sum(doubts), 2.0),
            log(len(case.decisions)),
            bool(case.uncoded),
            case.manner not in (None, "natural"),
            case.lines[decision.line][0] == PART2,
            *self._about_code(code),
        ]

    def _contests(self, cases: Sequence[Case], with_network: bool = True) -> list[_Contest]:
        contests = (self._contest(case, _network_chances(case) if with_network else {}) for case in cases)
        return [contest for contest in contests if contest]

    def fit(self, cases: Sequence[Case], inertia: float) -> None:
        def keep(name: str, fitted: Array) -> None:
            self._weights[name] = blend(self._weights.get(name), fitted, inertia)

        contests = self._contests(cases)
        if not contests:
            return
        keep("informed", _fit_ranking(contests))
        keep("plain", _fit_ranking(self._contests(cases, with_network=False), _PLAIN_FEATURES))
        ranked = list(zip(contests, self._rank(contests)))
        doubts = np.array([self._doubts(*pair) for pair in ranked])
        agrees = np.array([ranking[0][1] == contest.case.gold_underlying for contest, ranking in ranked])
        keep("confidence", fit_weights(doubts, agrees, regularization=3.0))

    def __call__(self, cases: Sequence[Case]) -> None:
        """Sets each certificate's underlying cause, its confidence and the runners-up."""
        for case in cases:
            case.underlying, case.confidence, case.runners_up = None, None, []
        contests = self._contests(cases) if self._weights else []
        if not contests:
            return
        ranked = list(zip(contests, self._rank(contests)))
        doubts = np.array([self._doubts(*pair) for pair in ranked])
        confidences = 1 / (1 + np.exp(-apply_weights(self._weights["confidence"], doubts)))
        for (contest, ranking), confidence in zip(ranked, confidences.round(4).tolist()):
            contest.case.underlying, contest.case.confidence = ranking[0][1], confidence
            if confidence < _SURE:
                contest.case.runners_up = self._runners_up(contest, 1 - confidence)

    def _runners_up(self, contest: _Contest, doubt: float) -> list[tuple[str, float]]:
        """The other codes, and the network's candidates that were not given, sharing out the doubt."""
        case, code_set = contest.case, self.code_set
        others = [
            (share, code)
            for code, share in (contest.by_place | contest.by_network).items()
            if code != case.underlying
            and code_set.may_be_underlying(code)
            and code_set.in_use(code, case.year)
        ]
        others.sort(reverse=True)
        scale = doubt / max(sum([share for share, _ in others]), doubt)
        return [(code, round(share * scale, 4)) for share, code in others[:_RUNNERS_UP]]

    def state(self) -> State:
        return {
            "mentions": self.mentions,
            "selections": self.selections,
            "precedence": self._precedence,
            "weights": self._weights,
        }

    def load(self, state: State) -> None:
        self.mentions, self.selections = state["mentions"], state["selections"]
        self._precedence, self._weights = state["precedence"], state["weights"]
        self._about = {}


def least_confidence(confidences: Array, is_right: Array, agreement: float) -> float:
    """The lowest confidence at which accepted certificates hold `agreement`, with a margin for chance."""
    order = np.argsort(-confidences, kind="stable")
    count = np.arange(1, len(order) + 1)
    # What happened is noisy, and what was predicted may be biased. Their mean is steadier than either.
    held = np.cumsum((is_right[order] + confidences[order]) / 2) / count
    margin = 0.7 * np.sqrt(agreement * (1 - agreement) / count)
    enough = np.flatnonzero((held - margin >= agreement) & (count >= _FEWEST_TO_ACCEPT))
    if not len(enough):
        return 2.0
    return 0.0 if enough[-1] == len(order) - 1 else float(confidences[order[enough[-1]]])
