"""How often the rules' answer is the official one. Where it is in doubt, the network is asked."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..certificate import PART2
from .agreement import agrees
from .ruled import Ruled

_FEWEST = 5
_LEAST_WEIGHT = 0.03
_UNTRAINED = 1.0  # about 73%


def _features(ruled: Ruled) -> list[str]:
    """The answer, the steps, the kind of input, and each other code by itself and beside the answer."""
    answer, mentions = ruled.selection.code, ruled.mentions
    is_written = mentions[0].is_written
    # One country's habits in WHO's codes say nothing about words, whichever code set they are given in.
    shared = "w" if is_written and ruled.code_set.name == "who" else ""
    kind, rule = shared + ("=" if is_written else ":"), ruled.selection.rule
    own = shared + answer
    names = ["", own, shared + rule, kind, kind + answer, kind + rule]
    level = mentions[ruled.selection.parts[0]].level
    rivals = 0
    for mention in mentions:
        if (code := mention.code) != answer:
            place = "*" if mention.slot >= PART2 else "^" if mention.level < level else "+"
            rivals += place != "^"
            names += shared + place + code, own + code[:3]
    names.append(f"{shared}{rule[:3]} {min(rivals, 3)}")
    return names


def is_plain(ruled: Ruled) -> bool:
    """Whether the answer explains all above it, and nothing beside or below it could have been the cause."""
    mentions, selection = ruled.mentions, ruled.selection
    level = mentions[selection.parts[0]].level
    return selection.is_sequence_accepted and all(
        n in selection.parts or each.level < level or each.code == selection.code or "S" <= each.code < "U"
        for n, each in enumerate(mentions)
    )


class Reliability:
    """A logistic regression on the answer, the steps, and the other codes. A rare code counts for nothing."""

    def __init__(self, weights: dict[str, float] | None = None) -> None:
        self.weights = weights or {"": _UNTRAINED}

    def __call__(self, ruled: Ruled) -> float:
        """The log-odds."""
        weights = self.weights
        return sum(filter(None, map(weights.get, _features(ruled))))

    def fit(self, examples: Sequence[tuple[Ruled, str]]) -> None:
        """Starts from the weights that it has, and keeps near them where the examples say little."""
        from scipy.optimize import minimize
        from scipy.sparse import csr_array
        from scipy.special import expit

        rows = [_features(ruled) for ruled, _ in examples]
        is_right = np.array([agrees(ruled.selection.code, official) for ruled, official in examples])
        counts = Counter(name for row in rows for name in row)
        columns = {name: n for n, name in enumerate(name for name, k in counts.items() if k >= _FEWEST)}
        if not columns:
            return
        cells = [(n, columns[name]) for n, row in enumerate(rows) for name in row if name in columns]
        table = csr_array((np.ones(len(cells)), np.array(cells).T), (len(rows), len(columns)))
        before = np.array([self(ruled) for ruled, _ in examples])
        scale = 1 / np.sqrt(1 + table.sum(0) / 20)  # puts common and rare features on one footing

        def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
            changes = steps * scale
            scores = before + table @ changes
            total = np.logaddexp(0, scores).sum() - scores @ is_right + changes @ changes
            return total, (table.T @ (expit(scores) - is_right) + 2 * changes) * scale

        fitted = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", options={"maxiter": 80})
        weights = dict(self.weights)
        for name, change in zip(columns, (fitted.x * scale).tolist()):
            weights[name] = weights.get(name, 0.0) + change
        self.weights = {n: round(w, 2) for n, w in weights.items() if abs(w) >= _LEAST_WEIGHT or not n}
