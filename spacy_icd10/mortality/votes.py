"""A weighted vote of a certificate's other codes on what becomes of one of them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from ..certificate import PART2
from ..memo import Memo
from .mentions import Mention

# Where another code stands, and how a reason says so. "below" is further down Part I.
RELATIONS = {
    "apart": "beside",
    "same part": "beside",
    "same line": "on one line with",
    "below": "due to",
    "above": "as the cause of",
    "underlying": "beside the underlying cause",
}

Weights = Mapping[str, Mapping[str, float]]  # for each outcome, the weight of each feature


def relation(mention: Mention, other: Mention) -> str:
    own, level = mention.level, other.level
    if own >= PART2 or level >= PART2:
        return "apart" if own != level else "same part"
    return "same line" if own == level else "below" if level > own else "above"


def pair_features(other: str, place: str) -> list[str]:
    """Another code, its category and its chapter, where it stands and anywhere."""
    names = (other, other[:3]) if len(other) > 3 else (other,)
    return [f"{name} {place}" for name in (*names, other[0])] + list(names if place != "underlying" else ())


def own_feature(mention: Mention, is_part: bool) -> str:
    """`is_part` is whether the underlying cause was made from it."""
    return "part" if is_part else "part 2" if mention.level >= PART2 else "due to" if mention.level else "top"


def features(
    mention: Mention, others: Sequence[Mention], underlying: str | None, is_part: bool
) -> Iterator[str]:
    yield from ("", own_feature(mention, is_part))
    for other in others:
        if other is not mention:
            yield from pair_features(other.code, relation(mention, other))
    if underlying:
        yield from pair_features(underlying, "underlying")


class Ballot:
    """The votes on one code. An outcome wins if its total is positive, and another code speaks for it."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._votes = {place: Memo(partial(self._pair, place)) for place in RELATIONS}
        self._own = Memo(self._alone)
        # Most codes speak for no change wherever they stand, and then nothing need be counted.
        self.speaks = Memo(self._speaks)

    def _alone(self, name: str) -> dict[str, float]:
        return {outcome: own.get("", 0.0) + own.get(name, 0.0) for outcome, own in self.weights.items()}

    def _speaks(self, other: str) -> bool:
        return any(weight > 0 for votes in self._votes.values() for _, weight in votes[other])

    def _pair(self, place: str, other: str) -> tuple[tuple[str, float], ...]:
        names = pair_features(other, place)
        totals = (
            (outcome, sum([own.get(name, 0.0) for name in names])) for outcome, own in self.weights.items()
        )
        return tuple([each for each in totals if each[1]])

    def __call__(
        self, mention: Mention, others: Sequence[Mention], underlying: str | None, is_part: bool
    ) -> tuple[str, str, str] | None:
        """The outcome, with the code that speaks most for it and where that stands. None for no change."""
        totals, cast = dict(self._own[own_feature(mention, is_part)]), []
        voters = [(other.code, relation(mention, other)) for other in others if other is not mention]
        for voter in [*voters, (underlying, "underlying")] if underlying else voters:
            for outcome, weight in self._votes[voter[1]][voter[0]]:
                totals[outcome] += weight
                cast.append((weight, outcome, voter))
        best = max(totals, key=totals.__getitem__)
        if totals[best] <= 0:
            return None
        weight, _, voter = max([each for each in cast if each[1] == best], default=(0.0, "", ("", "")))
        return (best, *voter) if weight > 0 else None
