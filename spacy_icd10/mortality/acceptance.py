"""Calibrates the confidence on held-out certificates, and finds how much of it holds an agreement."""

from collections.abc import Sequence
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from .confidence import UNCALIBRATED, sigmoid

NEVER = 2.0  # a threshold that no confidence reaches
_FEWEST_TO_ACCEPT = 30
_FEWEST_TO_RAISE = 300  # with fewer, the margin for chance alone would send everything to review
_PULL, _PULL_WHEN_ADAPTING = 1.0, 30.0  # towards the earlier weights
_MARGIN = 0.4  # standard errors
_STEPS = 10_000  # to which a confidence is rounded

# Two rows: held-out certificates' confidences, and how far each counts as right, from 0 to 1.
Trial = np.ndarray


class Outcome(NamedTuple):
    """How one held-out certificate fared."""

    signs: Sequence[float]
    is_right: bool  # as far as the certificate states the cause
    is_official: bool  # right by the official cause too, which may rest on more
    is_plain: bool  # without any other reason for review


def least_confidence(confidences: np.ndarray, credits: np.ndarray, agreement: float) -> float:
    """The lowest confidence at which accepted certificates hold `agreement`, with a margin for chance."""
    order = np.argsort(-confidences, kind="stable")
    confidences, count = confidences[order], np.arange(1, len(order) + 1)
    held = np.cumsum(credits[order]) / count
    margin = _MARGIN * np.sqrt(agreement * (1 - agreement) / count)
    ends_tie = np.diff(confidences, append=-1) < 0
    enough = np.flatnonzero((held - margin >= agreement) & (count >= _FEWEST_TO_ACCEPT) & ends_tie)
    if not len(enough):
        return NEVER
    return 0.0 if enough[-1] == len(order) - 1 else float(confidences[enough[-1]])


def _fit_logistic(signs: np.ndarray, is_right: np.ndarray, earlier: np.ndarray, pull: float) -> np.ndarray:
    """Weights that stay near the earlier ones where there is little to go on."""
    from scipy.optimize import minimize
    from scipy.special import expit

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores, change = signs @ weights, weights - earlier
        total = np.logaddexp(0, scores).sum() - scores @ is_right + pull * change @ change / 2
        return total, signs.T @ (expit(scores) - is_right) + pull * change

    return np.asarray(minimize(loss, earlier, jac=True, method="L-BFGS-B").x)


class Calibration:
    """For one source, selector and accept level: the weights of the signs, and how they fared."""

    def __init__(self, weights: Sequence[float] = UNCALIBRATED, trials: Sequence[Trial] = ()) -> None:
        self.weights, self.trials = tuple(weights), tuple(trials)
        self._thresholds: dict[float, float] = {}

    def confidence(self, signs: Sequence[float]) -> float:
        return round(sigmoid(sum(map(mul, self.weights, signs))) * _STEPS) / _STEPS

    def threshold(self, agreement: float) -> float:
        """The highest that any trial calls for, so adapting never lowers it."""
        found = self._thresholds.get(agreement)
        if found is None:
            found = max(
                (least_confidence(trial[0], trial[1], agreement) for trial in self.trials), default=NEVER
            )
            self._thresholds[agreement] = found
        return found

    def refitted(self, outcomes: Sequence[Outcome]) -> "Calibration":
        """This one, moved towards more certificates."""
        signs, is_right, is_official, is_plain = (np.array(column) for column in zip(*outcomes))
        if self.trials and is_plain.sum() < _FEWEST_TO_RAISE:
            return self
        pull = _PULL_WHEN_ADAPTING if self.trials else _PULL
        fitted = Calibration(_fit_logistic(signs, is_right, np.array(self.weights), pull).tolist())
        earlier, confidences = (np.array([one.confidence(each) for each in signs]) for one in (self, fitted))
        # Higher confidences would slip more certificates past the earlier threshold, on little evidence.
        if self.trials and np.median(confidences) > np.median(earlier):
            fitted, confidences = self, earlier
        # What happened is noisy, and what was predicted may be biased. Their mean is steadier than either.
        credits = np.where(is_right & ~is_official, 0, np.round((is_official + confidences) / 2, 4))
        return Calibration(fitted.weights, (*self.trials, np.array([confidences, credits])[:, is_plain]))

    def state(self) -> dict[str, Any]:
        trials = [np.round(trial * _STEPS).astype(np.int16) for trial in self.trials]
        return {"weights": list(self.weights), "trials": trials}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Calibration":
        return cls(state["weights"], [trial / _STEPS for trial in state["trials"]])
