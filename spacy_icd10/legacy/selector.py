"""Format 1's selector: two logistic regressions, which rank a certificate's codes and judge the winner."""

from collections.abc import Mapping, Sequence
from math import exp, log

from ..certificate import PART2
from ..codes.groups import unsuitable_kind
from ..models.logistic import logit, sigmoid, total
from ..models.values import State

Placed = tuple[str, int, float]  # a code, its slot and its probability

_OUTSIDER = 0.02  # a code with less than this share of the network's favourite's chance is not ranked
_PRIORS = {"ill-defined": 0.05, "intermediate": 0.1}


def _shares(scores: Sequence[float]) -> list[float]:
    odds = [exp(score - max(scores)) for score in scores]
    return [each / sum(odds) for each in odds]


class Selector:
    def __init__(self, state: State) -> None:
        self._state = state
        self._weights = {name: array.tolist() for name, array in state["weights"].items()}

    def _score(self, name: str, features: Sequence[float]) -> float:
        *weights, bias = self._weights[name]
        return float(sum([weight * feature for weight, feature in zip(weights, features)]) + bias)

    def _precedence(self, placed: Sequence[Placed], index: int) -> float:
        """How a code tended to fare against these others, by their places on the form."""
        code, slot, _ = placed[index]
        slots = [each[1] for each in placed]
        lowest = max([each for each in slots if each < PART2], default=-1)
        part = "II" if slot == PART2 else "lowest" if slot == lowest else "I"
        own = ["#", f"{part}{int(slots.index(slot) == index)}{min(lowest, 1)}"]
        others = [(n, other[:3], at) for n, (other, at, _) in enumerate(placed) if n != index]
        related = own + [
            category
            + ("<" if n < index else ">")
            + ("=" if at == slot else "2" if PART2 in (slot, at) else "1")
            for n, category, at in others
        ]
        features = {
            "": related,
            code[0]: related,
            code[:3]: related + [c for _, c, _ in others],
            f"{code}.": own,
        }
        return sum(
            total(self._state["precedence"].get(owner, {}), names) for owner, names in features.items()
        )

    def rank(
        self, placed: Sequence[Placed], by_network: Mapping[str, float]
    ) -> list[tuple[float, float, Placed]]:
        """The contenders, likeliest first, each with its share of the odds and its share by place alone."""
        chances = [by_network.get(code, -1.0) for code, _, _ in placed]
        is_informed = min(chances) >= 0
        kept = [
            n for n, chance in enumerate(chances) if not is_informed or chance >= max(chances) * _OUTSIDER
        ]
        by_place = _shares([self._precedence(placed, n) for n in kept])
        rows = [
            (log(share + 1e-4), share, placed[n][2], log(abs(chances[n]) + 1e-4), chances[n])
            for n, share in zip(kept, by_place)
        ]
        shares = _shares([0.7 * self._score("informed" if is_informed else "plain", row) for row in rows])
        return sorted(zip(shares, by_place, [placed[n] for n in kept]), reverse=True)

    def confidence(
        self,
        winner: tuple[float, float, Placed],
        chance: float | None,
        candidates: Sequence[float],
        about: tuple[int, bool, str | None],
    ) -> float:
        """`chance` is the network's for the winner, and `candidates` the probabilities of all proposed codes.

        `about` is the number of codes given, whether words were left uncoded, and the manner.
        """
        share, by_place, (code, slot, probability) = winner
        doubts = [min(each, 1 - each) for each in candidates]
        guess = 0.8 if code >= "V" or code[0] == "C" else _PRIORS.get(unsuitable_kind(code) or "", 0.35)
        chosen = self._state["selections"].get(code, 0)
        features = [
            logit(share, most=0.999),
            logit(by_place, 0.01, 0.999),
            0.0 if chance is None else logit(chance, 0.01, 0.999),
            chance is None,
            chance or 0.0,
            logit(probability, most=0.999),
            logit((0.5 if chance is None else chance) * probability, 0.01, 0.999),
            max(doubts, default=0.0),
            min(sum(doubts), 2.0),
            log(about[0]),
            about[1],
            about[2] not in (None, "natural"),
            slot == PART2,
            logit((chosen + 3 * guess) / (max(self._state["mentions"].get(code, 0), chosen) + 3)),
            code >= "V",
            log(1 + chosen) / 5,
        ]
        return round(sigmoid(self._score("confidence", features)), 4)
