"""Finds where the rules' answer is so seldom wrong that the learned selector need not be asked."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..mortality.rules import Selection
from .rule_mining import LEAST_CERTIFICATES, Example, agrees

_LEAST_FOR_A_CAUSE = 10
# A cause with this many certificates and this share of errors is certain beside all but the conditions seen to matter.
_FIRM_CERTIFICATES, _FIRM_ERRORS = 40, 0.008
_MOST_ERRORS = 0.01
_LEAST_FOR_A_COMPANION = 4


class _Case(NamedTuple):
    rule: str
    companions: frozenset[str]  # the categories of the other conditions
    is_wrong: bool


def find_certainties(answers: Iterable[tuple[Example, Selection]]) -> Iterator[tuple[str, str, str]]:
    """For each cause that has been seen enough: the rules by which, and the conditions beside which, it is certain."""
    by_cause = defaultdict(list)
    for example, answer in answers:
        companions = frozenset(
            mention.code[:3] for mention in example.mentions if mention.code != answer.code
        )
        by_cause[answer.code].append(_Case(answer.rule, companions, not agrees(example, answer.code)))
    for cause, cases in sorted(by_cause.items()):
        if len(cases) >= _LEAST_FOR_A_CAUSE:
            yield cause, *_certainty(cases)


def _certainty(cases: list[_Case]) -> tuple[str, str]:
    """Takes out the rule or companion with the most errors to its name, until the cases that are left are safe."""
    doubtful = []
    while True:
        seen = Counter(name for case in cases for name in (case.rule, *sorted(case.companions)))
        wrong = Counter(
            name for case in cases if case.is_wrong for name in (case.rule, *sorted(case.companions))
        )
        risks = {name: wrong[name] / (seen[name] + 5) for name in wrong if seen[name] >= LEAST_CERTIFICATES}
        worst = max(risks, key=risks.__getitem__, default=None)
        if worst is None or risks[worst] <= _MOST_ERRORS:
            break
        doubtful.append(worst)
        cases = [case for case in cases if worst != case.rule and worst not in case.companions]
    rules = sorted({case.rule for case in cases if seen[case.rule] >= _LEAST_FOR_A_COMPANION})
    errors = sum(case.is_wrong for case in cases) + len(doubtful)
    if len(cases) >= _FIRM_CERTIFICATES and errors <= _FIRM_ERRORS * len(cases):
        beside = ["A00-Z99", *sorted(f"!{name}" for name in doubtful if not name.startswith("SP"))]
    else:
        companions = {name for case in cases for name in case.companions}
        beside = sorted(name for name in companions if seen[name] >= _LEAST_FOR_A_COMPANION)
    return ", ".join(rules), " ".join(beside)
