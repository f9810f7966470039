"""How the underlying causes that a pipeline selected compare with the official ones."""

from array import array
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from ..codes import groups
from ..codes.scoring import percent
from ..codes.titles import title
from ..coding import Coding
from ..formats import Coded
from ..formats.table import Fixed
from .intervals import share_interval

DISAGREEMENT_COLUMNS = {
    "id": str,
    "row": int,
    "gold_underlying": str,
    "gold_title": str,
    "underlying_cause": str,
    "underlying_title": str,
    "confidence": float,
    "review": str,
    "rule": str,
    "trace": str,
    "certificate": str,
}

_LEVELS: dict[str, Callable[[str], object]] = {
    "code": str,
    "category": lambda code: code[:3],
    "113": lambda code: groups.selected_cause(code) or code,
}
_LEADING = 15
_SHARES = (50, 60, 70, 75, 80, 85, 90, 95, 100)


def disagreement(row: int, record: Coded, coding: Coding) -> list[Any]:
    """The cells under DISAGREEMENT_COLUMNS."""
    return [
        record.id,
        row,
        record.underlying,
        title(record.underlying or ""),
        coding.underlying,
        coding.underlying and title(coding.underlying),
        None if coding.confidence is None else Fixed(round(coding.confidence, 4)),
        "; ".join(coding.review),
        coding.rule,
        " | ".join(coding.trace),
        record.certificate.to_text().replace("\n", " | "),
    ]


class Audit:
    def __init__(self) -> None:
        self._outcomes: Counter[tuple[str, str, bool]] = Counter()  # gold, given, and whether accepted
        self._reasons: Counter[str] = Counter()
        self._confidences, self._right = array("d"), bytearray()

    def add(self, gold: str, coding: Coding) -> None:
        self._outcomes[gold, coding.underlying or "", not coding.review] += 1
        self._confidences.append(coding.confidence or 0)
        self._right.append(gold == coding.underlying)
        for kind in dict.fromkeys([reason.partition(":")[0] for reason in coding.review]):
            self._reasons[kind] += 1

    def _agreement(self, level: str, only_accepted: bool = False) -> float:
        same = _LEVELS[level]
        outcomes = [(key, n) for key, n in self._outcomes.items() if key[2] or not only_accepted]
        agreeing = sum(n for (gold, given, _), n in outcomes if same(gold) == same(given))
        return round(percent(agreeing, sum(n for _, n in outcomes)), 2)

    def report(self, accept_level: str) -> dict[str, Any] | None:
        """None if no certificate had both an official cause and a selected one."""
        if not any(given for _, given, _ in self._outcomes):
            return None
        total = len(self._right)
        surest_first = np.array(self._right)[np.argsort(-np.array(self._confidences), kind="stable")]
        accepted = sum(n for (_, _, is_accepted), n in self._outcomes.items() if is_accepted)
        by_level = {level: self._agreement(level, only_accepted=True) for level in _LEVELS}
        return {
            "certificates": total,
            "agreement": self._agreement("code"),
            "agreement_interval": share_interval(self._right.count(1), total),
            "agreement_category": self._agreement("category"),
            "agreement_113_causes": self._agreement("113"),
            "accepted": round(percent(accepted, total), 2),
            "accepted_agreement": by_level["code"],
            "accepted_agreement_by_level": by_level,
            "accept_level": accept_level,
            "accepted_agreement_at_level": by_level[accept_level],
            "agreement_by_share": {
                share: round(100 * float(surest_first[: max(1, total * share // 100)].mean()), 2)
                for share in _SHARES
            },
            "review_reasons": dict(self._reasons.most_common()),
            "leading_causes": self._leading_causes(),
        }

    def _leading_causes(self) -> list[dict[str, Any]]:
        wanted: Counter[groups.Group | None] = Counter()
        selected: Counter[groups.Group | None] = Counter()
        for (gold, given, _), n in self._outcomes.items():
            wanted[groups.rankable_cause(gold)] += n
            selected[groups.rankable_cause(given)] += n
        return [
            {
                "cause": cause.name,
                "gold": n,
                "given": selected[cause],
                "error": round(percent(selected[cause] - n, n), 1),
                "change": selected[cause] - n,
            }
            for cause, n in wanted.most_common()
            if cause
        ][:_LEADING]
