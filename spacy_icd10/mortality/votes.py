"""A weighted vote of a certificate's other codes on what becomes of one of them."""

from collections.abc import Iterator, Mapping, Sequence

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

NAMES: Memo[str, tuple[str, ...]] = Memo(lambda code: tuple(dict.fromkeys((code, code[:3], code[0]))))
_OWN_FEATURES = ("part", "part 2", "due to", "top")

# Each name that a code goes by, the code, and its mention or None for the underlying cause.
Voters = list[tuple[str, str, Mention | None]]
Weights = Mapping[str, Mapping[str, float]]  # for each outcome, the weight of each feature


def relation(mention: Mention, other: Mention) -> str:
    own, level = mention.level, other.level
    if own >= PART2 or level >= PART2:
        return "apart" if own != level else "same part"
    return "same line" if own == level else "below" if level > own else "above"


def pair_features(other: str, place: str) -> list[str]:
    """Another code, its category and its chapter where it stands, and the first two on any line."""
    names = NAMES[other]
    return [f"{name} {place}" for name in names] + list(names[:-1] if place != "underlying" else ())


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


def voters_of(mentions: Sequence[Mention], underlying: str | None) -> Voters:
    voters: Voters = [(name, each.code, each) for each in mentions for name in NAMES[each.code]]
    return voters + [(name, underlying, None) for name in NAMES[underlying]] if underlying else voters


class Ballot:
    """The votes on one code. An outcome wins if its total is positive, and another code speaks for it."""

    def __init__(self, weights: Weights) -> None:
        self._alone = {
            name: {outcome: own.get("", 0.0) + own.get(name, 0.0) for outcome, own in weights.items()}
            for name in _OWN_FEATURES
        }
        # For a code, category or chapter: where it must stand ("" is on any line), an outcome and its weight.
        self._votes: dict[str, list[tuple[str, str, float]]] = {}
        # Most codes speak for no change wherever they stand, and then nothing need be counted.
        self.speakers: set[str] = set()
        for outcome, own in weights.items():
            for feature, weight in own.items():
                if feature and feature not in _OWN_FEATURES:
                    name, _, place = feature.partition(" ")
                    self._votes.setdefault(name, []).append((place, outcome, weight))
                    if weight > 0:
                        self.speakers.add(name)

    def __call__(self, mention: Mention, voters: Voters, is_part: bool) -> tuple[str, str, str] | None:
        """The outcome, with the code that speaks most for it and where that stands. None for no change."""
        totals, votes = self._alone[own_feature(mention, is_part)].copy(), self._votes
        strongest: dict[str, tuple[float, str, str]] = {}
        for name, code, other in voters:
            if name in votes and other is not mention:
                place = relation(mention, other) if other else "underlying"
                for wanted, outcome, weight in votes[name]:
                    if wanted == place or (other and not wanted):
                        totals[outcome] += weight
                        if weight > 0 and (outcome not in strongest or weight > strongest[outcome][0]):
                            strongest[outcome] = weight, code, place
        best = max(totals, key=totals.__getitem__) if strongest else ""
        return (best, *strongest[best][1:]) if best in strongest and totals[best] > 0 else None
