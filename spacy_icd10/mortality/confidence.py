"""How sure an underlying cause is, and what else it could be."""

from math import exp, log

from ..certificate import PART2
from .agreement import group
from .judging import Judgement
from .selector.encoding import MOST_TOKENS
from .verdict import Doubts

# Before any calibration, the confidence is the first of the signs alone.
UNCALIBRATED = (1.0, *[0.0] * 9)
_RUNNERS_UP = 3
_LEAST_SHOWN = 0.002


def sigmoid(score: float) -> float:
    return 1 / (1 + exp(-score)) if score > -50 else 0.0


def _logit(chance: float) -> float:
    return log((chance + 0.001) / (1.001 - chance))


def signs(judgement: Judgement, doubts: Doubts, level: str) -> tuple[float, ...]:
    """What the confidence is weighed from. None of it tells how rare a cause is."""
    edited, underlying, chances = judgement.edited, judgement.underlying, judgement.chances
    mentions, origins, ruled, reliability = (
        edited.mentions,
        edited.origins,
        edited.ruled,
        judgement.reliability,
    )
    assert ruled
    assert underlying
    own = group(underlying, level)
    # The chance that these codes are given that cause.
    if not chances:
        selected = sigmoid(reliability) if len(mentions) <= MOST_TOKENS else 0.5
    elif level == "code":
        selected = chances.get(underlying, 0.0)
    else:
        selected = sum([share for code, share in chances.items() if group(code, level) == own])
    selected = min(selected, 1.0)
    # The chance that the words say these codes, and the doubt about those that were not selected.
    read, in_part1, elsewhere, missed = 1.0, 0.0, 0.0, 0.0
    probabilities = doubts.probabilities
    if doubts.alternatives or min(probabilities, default=1.0) < 1:
        sources = {origins[index].index for index in judgement.parts}
        chance: dict[int | None, float] = {None: 1.0, **dict(enumerate(probabilities))}
        for index, code, probability in doubts.alternatives:
            if group(code, level) == own:
                if index in sources and level != "code":
                    chance[index] = min(chance[index] + probability, 1.0)
            elif index in sources:
                chance[index] = min(chance[index], 1 - probability / 2)
            elif probability > missed and ruled.code_set.may_be_underlying(code):
                missed = probability
        read = min([chance[index] for index in sources])
        for mention, origin in zip(mentions, origins):
            if origin.index not in sources:
                if mention.slot < PART2:
                    in_part1 = max(in_part1, 1 - chance[origin.index])
                else:
                    elsewhere = max(elsewhere, 1 - chance[origin.index])
    return (
        _logit(selected * read),
        1.0,
        _logit(selected),
        1 - read,
        not chances,
        underlying != ruled.selection.code,
        in_part1,
        elsewhere,
        missed,
        doubts.passed_over > 0,
    )


def runners_up(judgement: Judgement, doubts: Doubts, confidence: float) -> tuple[tuple[str, float], ...]:
    """The other candidates, likeliest first. They share the doubt, and none shows more than the cause."""
    ruled, doubt = judgement.edited.ruled, 1 - confidence
    assert ruled
    shares = dict(judgement.chances or ()) or {mention.code: doubt / 4 for mention in ruled.mentions}
    shares.setdefault(ruled.selection.code, doubt / 4)
    if doubts.alternatives:
        sources = {judgement.edited.origins[index].index for index in judgement.parts}
        for index, code, probability in doubts.alternatives:
            if index in sources:
                shares[code] = shares.get(code, 0.0) + probability
    code_set, year = ruled.code_set, ruled.facts.year
    others = [
        (share, code)
        for code, share in shares.items()
        if code != judgement.underlying
        and share >= _LEAST_SHOWN
        and code_set.may_be_underlying(code)
        and code_set.in_use(code, year)
    ]
    if not others:
        return ()
    others.sort(reverse=True)
    scale = doubt / max(sum([share for share, _ in others]), doubt)
    return tuple([(code, min(round(share * scale, 4), confidence)) for share, code in others[:_RUNNERS_UP]])
