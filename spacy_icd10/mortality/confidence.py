"""How sure an underlying cause is, and what else it could be."""

from collections.abc import Sequence
from math import exp, log, log1p
from operator import attrgetter

from ..certificate import INJURY, PART2
from ..codes.spelling import Ranges
from .agreement import group
from .judging import BEYOND_DOUBT, Judgement
from .ruled import Ruled
from .rules import can_cause, is_ill_defined
from .selector.encoding import MOST_TOKENS
from .verdict import Doubts

# Before any calibration, the confidence is the first of the signs alone.
UNCALIBRATED = (1.0, *[0.0] * 20)
_SELDOM_SEEN = Ranges("A00-A08, A15-A39, A50-B33, B35-B83, O00-O99")
_UNSPECIFIED_CRASHES = Ranges("V09, V19, V29, V39, V49, V59, V69, V79, V87-V89, V99")
_CRASHES = Ranges("V01-V86")  # in these, .9 is for a victim whose role is not given
_MOST_IF_UNTESTED = 0.7  # for kinds of certificate that the calibration has too few of to weigh
_LEVEL = attrgetter("level")
_RUNNERS_UP = 3
_LEAST_SHOWN = 0.002


def sigmoid(score: float) -> float:
    return 1 / (1 + exp(-score)) if score > -50 else 0.0


def _logit(chance: float) -> float:
    return log((chance + 0.001) / (1.001 - chance))


def is_bare_crash(judgement: Judgement) -> bool:
    """Offices take the vehicles and the victim's role from a description, which this certificate lacks."""
    code = judgement.underlying or ""
    is_vague = code[:1] == "V" and (code in _UNSPECIFIED_CRASHES or (code[-2:] == ".9" and code in _CRASHES))
    return is_vague and not any(m.is_written or m.slot == INJURY for m in judgement.edited.mentions)


def _selected(judgement: Judgement, ruled: Ruled, level: str) -> float:
    """The chance that these codes are given that cause."""
    chances, underlying = judgement.chances, judgement.underlying or ""
    if not chances:
        chance = sigmoid(judgement.reliability) if len(ruled.mentions) <= MOST_TOKENS else 0.5
    elif level == "code":
        chance = chances.get(underlying, 0.0)
    else:
        own = group(underlying, level)
        chance = sum([share for code, share in chances.items() if group(code, level) == own])
    if not ruled.selection.is_sequence_accepted and not ruled.mentions[0].is_written:
        # The tables know too little of what these can cause, for their refusal to be sure.
        lowest = max([m for m in ruled.mentions if m.slot < PART2], key=_LEVEL, default=None)
        if lowest and lowest.code[:3] != underlying[:3] and lowest.code in _SELDOM_SEEN:
            return min(chance, _MOST_IF_UNTESTED)
    return min(chance, _MOST_IF_UNTESTED if _may_be_a_sequence(ruled, judgement.parts) else 1.0)


def _may_be_a_sequence(ruled: Ruled, parts: Sequence[int]) -> bool:
    """A file with one column of causes has often joined the lines, and the rules take the first of a list."""
    mentions = ruled.mentions
    if len(mentions) < 2 or mentions[-1].level or mentions[0].is_written:
        return False
    chosen = mentions[parts[0]].code
    later = [each.code for n, each in enumerate(mentions) if n > parts[0] and n not in parts]
    return chosen < "S" and any(
        code[:3] != chosen[:3] and not is_ill_defined(code) and can_cause(code, chosen) for code in later
    )


def signs(judgement: Judgement, doubts: Doubts, level: str) -> tuple[float, ...]:
    """What the confidence is weighed from. None of it tells how rare a cause is."""
    edited, underlying, ruled = judgement.edited, judgement.underlying or "", judgement.edited.ruled
    assert ruled
    selected = _selected(judgement, ruled, level)
    # The chance that the words say these codes, and the doubt about those that were not selected.
    read, in_part1, elsewhere, missed = 1.0, 1.0, 1.0, 0.0
    probabilities, parts = doubts.probabilities, judgement.parts
    if doubts.alternatives:
        probabilities, missed = _with_alternatives(judgement, ruled, doubts, level)
    for n, mention in enumerate(edited.mentions) if probabilities else ():
        index = edited.origins[n].index
        chance = 1.0 if index is None else probabilities[index]
        if n in parts:
            read = min(chance, read)
        elif "S" <= mention.code < "U":  # which injury it was does not change the cause
            continue
        elif mention.slot < PART2:
            in_part1 = min(chance, in_part1)
        elif chance < elsewhere:
            elsewhere = chance
    return (
        _logit(selected * read),
        1.0,
        _logit(selected),
        1 - read,
        not judgement.chances,
        underlying != ruled.selection.code,
        1 - in_part1,
        1 - elsewhere,
        missed,
        doubts.passed_over > 0,
        not ruled.selection.is_sequence_accepted,
        min(judgement.reliability - BEYOND_DOUBT, 0.0) if judgement.chances else 0.0,
        4 * is_bare_crash(judgement),
        5 * min(1 - read, 0.15),  # even a known term is not quite sure, but seldom by the underlying cause
        log1p(doubts.unfamiliar),
        min(sum([each[2] for each in doubts.alternatives]), 2.0) if doubts.alternatives else 0.0,
        log(min(len(edited.mentions), MOST_TOKENS)),
        min(max(judgement.reliability - BEYOND_DOUBT, 0.0), 4.0),
        edited.facts.age is not None and edited.facts.age < 1,
        # Words such as "natural causes" earn R99 only where they stand alone, so stage 1 is unsure of them.
        (1 - read) * 4 * (underlying == "R99"),
        underlying[0] == "C" and len({m.code for m in edited.mentions if m.code[0] == "C"}) > 1,
    )


def _with_alternatives(
    judgement: Judgement, ruled: Ruled, doubts: Doubts, level: str
) -> tuple[tuple[float, ...], float]:
    """Each mention's chance of counting as it does, and that of the likeliest cause not given."""
    chances, missed, own = list(doubts.probabilities), 0.0, group(judgement.underlying or "", level)
    sources = [judgement.edited.origins[index].index for index in judgement.parts]
    for index, code, probability in doubts.alternatives:
        if group(code, level) == own:
            if index in sources and level != "code":
                chances[index] = min(chances[index] + probability, 1.0)
        elif not ruled.code_set.may_be_underlying(code):
            continue
        elif index in sources:
            chances[index] = min(chances[index], 1 - probability / 2)
        else:
            missed = max(missed, probability)
    return tuple(chances), missed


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
