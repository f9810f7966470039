"""Learns the votes that turn coded certificates' entity axis into their record axis."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..codes.spelling import Ranges
from .judging import Edited
from .mentions import Mention
from .record_axis import TYPED, VETO, Merge, RecordAxis, merge_name, merged
from .votes import features, voters_of

_FEWEST = 3  # certificates behind an outcome, and behind a feature
_LEAST_SHARE = 0.1  # of the certificates that lack a code, for another to count as what it became
_COST = 1.0  # scikit-learn's C
_LEAST_WEIGHT = 0.05
_MOST_MISSED = 0.25  # the share of a code's uses that an earlier ballot may get wrong, and be kept
# Official coders take these from words that a certificate may lack, so no other code becomes one.
_NEVER_MADE = Ranges("F11-F19, S00-Y98")
# Nor can they confirm an event that the words give.
_NEVER_JUDGED = Ranges("V01-V99, X58-X59, X84, Y09, Y34")


class Example(NamedTuple):
    mentions: tuple[Mention, ...]
    official: frozenset[str]  # the record axis
    underlying: str | None  # as the rules select it
    parts: tuple[int, ...]


def record_example(edited: Edited, official: Iterable[str]) -> Example:
    selection = edited.ruled.selection if edited.ruled else None
    underlying, parts = (selection.code, selection.parts) if selection else (None, ())
    return Example(edited.mentions, frozenset(official), underlying, parts)


class _Use(NamedTuple):
    """One code on one certificate, as its ballot sees it."""

    mention: Mention
    others: Sequence[Mention]
    underlying: str | None
    is_part: bool


_Cases = Mapping[str, list[tuple[_Use, str | None]]]  # for each ballot, its uses with their outcomes


def mine(axis: RecordAxis, examples: Iterable[Example]) -> RecordAxis:
    """`axis`, with a new ballot wherever the examples call for one."""
    examples = [each for each in examples if each.mentions]
    axis = _refitted(axis, _merge_cases(examples))
    return _refitted(axis, _code_cases(axis, examples))


def _name(name: str, mention: Mention) -> str:
    return TYPED + name if mention.is_written else name


def _merge_cases(examples: Sequence[Example]) -> _Cases:
    cases = defaultdict(list)
    for each in examples:

        def is_vetoed(index: int, merge: Merge, others: Sequence[Mention], each: Example = each) -> bool:
            mention = each.mentions[index]
            stays = merge.merged not in each.official and mention.code in each.official
            if merge.merged != each.underlying and (stays or merge.merged in each.official):
                use = _Use(mention, others, each.underlying, index in each.parts)
                cases[_name(merge_name(mention, merge), mention)].append((use, VETO if stays else None))
            return stays

        merged(each.mentions, is_vetoed)
    return cases


def _code_cases(axis: RecordAxis, examples: Sequence[Example]) -> _Cases:
    uses: list[tuple[_Use, list[str] | None]] = []
    for mentions, official, underlying, parts in examples:
        codes, voters = axis.merge(mentions, underlying, parts)
        letters = {each.code[0] for each in voters}
        unexplained = official.difference([each.code for each in voters])
        extra = sorted(code for code in unexplained if code[0] in letters and code not in _NEVER_MADE)
        for own, mention in zip(codes, voters):
            if own.code != underlying and own.code not in _NEVER_JUDGED:
                use = _Use(mention, voters, underlying, own.mentions[0] in parts)
                uses.append((use, None if own.code in official else extra))
    lacking = Counter(use.mention.code for use, made in uses if made is not None)
    together = Counter((use.mention.code, code) for use, made in uses for code in made or ())

    def outcome(code: str, made: Sequence[str]) -> str:
        """The code of the same chapter that most often stands in its place, or "" if it was left out."""
        count, best = max(
            ((together[code, each], each) for each in made if each[0] == code[0]), default=(0, "")
        )
        return best if count >= max(_FEWEST, _LEAST_SHARE * lacking[code] * (best[:3] != code[:3])) else ""

    cases: dict[str, list[tuple[_Use, str | None]]] = defaultdict(list)
    for use, made in uses:
        code = use.mention.code
        cases[_name(code, use.mention)].append((use, None if made is None else outcome(code, made)))
    return cases


def _refitted(axis: RecordAxis, cases: _Cases) -> RecordAxis:
    weights = dict(axis.weights)
    for name, own in sorted(cases.items()):
        if earlier := axis.ballot(name.removeprefix(TYPED), own[0][0].mention) if name in weights else None:
            votes = (earlier(u.mention, voters_of(u.others, u.underlying), u.is_part) for u, _ in own)
            missed = sum((vote and vote[0]) != outcome for vote, (_, outcome) in zip(votes, own))
            if missed < max(_FEWEST, _MOST_MISSED * len(own)):
                continue
            del weights[name]
        if fitted := dict(_fit(own)):
            weights[name] = fitted
    return RecordAxis(weights)


def _fit(cases: Sequence[tuple[_Use, str | None]]) -> Iterator[tuple[str, dict[str, float]]]:
    """A sparse logistic regression for each outcome, against all others."""
    from scipy.sparse import csr_array
    from sklearn.linear_model import LogisticRegression

    outcomes = Counter(outcome for _, outcome in cases if outcome is not None)
    if max(outcomes.values(), default=0) < _FEWEST:
        return
    counted = Counter((tuple(features(*use)), outcome) for use, outcome in cases)
    seen: Counter[str] = Counter()
    for (names, _), count in counted.items():
        seen.update(dict.fromkeys(names, count))
    columns = {name: n for n, name in enumerate(name for name, count in seen.items() if count >= _FEWEST)}
    cells = [(n, columns[name]) for n, (names, _) in enumerate(counted) for name in names if name in columns]
    # An empty row, which is no change, stands for the certificate that has nothing else.
    rows = np.array([*cells, (len(counted), columns[""])], np.int32).T
    table, counts = csr_array((np.ones(rows.shape[1]), rows)), [*counted.values(), 1]
    for outcome in sorted(each for each, count in outcomes.items() if count >= _FEWEST):
        model = LogisticRegression(
            l1_ratio=1, C=_COST, solver="liblinear", fit_intercept=False, tol=1e-3, random_state=0
        )
        model.fit(table, [*(own == outcome for _, own in counted), False], counts)
        weights = {
            n: round(w, 2) for n, w in zip(columns, model.coef_[0].tolist()) if abs(w) >= _LEAST_WEIGHT
        }
        if any(weight > 0 for weight in weights.values()):
            yield outcome, weights
