"""Why a certificate should go to a person.

A reason reads "kind" or "kind: detail". Its key is the kind with underscores, and never changes.
"""

from collections.abc import Sequence
from functools import lru_cache

from ..certificate import MAX_LENGTH, PART2, Facts
from ..codes.spelling import EXTERNAL_CAUSES, Ranges
from .limits import impossible
from .mentions import Mention
from .verdict import Doubts

KINDS = (
    "low confidence",
    "no cause found",
    "no underlying cause",
    "words left uncoded",
    "unreadable value",
    "invalid code",
    "impossible for the sex",
    "impossible for the age",
    "manner pending",
    "external cause without a manner",
    "cause contradicts the manner",
    "conflicting mechanisms",
    "too long",
)
_KEYS = {kind: kind.replace(" ", "_") for kind in KINDS}

_NEEDS_MANNER = Ranges("S00-T79, U01-U03, V01-Y36, Y85-Y87")
_NOT_NATURAL = Ranges("U01-U03, V01-Y36, Y85-Y87, Y89")
# The underlying causes that fit each manner.
_FITTING = {
    "accident": Ranges("V01-X59, Y40-Y86, Y88"),
    "suicide": Ranges("U03, X60-X84, Y87.0"),
    "homicide": Ranges("U01-U02, X85-Y09, Y35-Y36, Y87.1, Y89.0-Y89.1"),
    "legal intervention": Ranges("Y35, Y89.0"),
    "war": Ranges("Y36, Y89.1"),
}
_DETERMINED = Ranges("U01-U03, V01-Y09, Y85-Y86, Y87.0-Y87.1")

_MECHANISMS = {
    "poisoning": Ranges("X40-X49, X60-X69, X85-X90, Y10-Y19"),
    "fall": Ranges("W00-W19, X80, Y01, Y30"),
    "firearm": Ranges("W32-W34, X72-X74, X93-X95, Y22-Y24, Y35.0"),
    "transport": Ranges("V01-V99, X82, Y03, Y32"),
    "drowning": Ranges("W65-W74, X71, X92, Y21"),
    "fire": Ranges("X00-X09, X76, X97, Y26"),
    "suffocation": Ranges("W75-W77, W81-W83, X70, X91, Y20"),  # choking on food or vomit follows anything
    "cut": Ranges("W25-W29, X78, X99, Y28"),
}
# The underlying mechanism, and those that it brings about within one event.
_LEADS_TO = {
    "transport": ("drowning", "fire", "suffocation", "fall"),
    "fall": ("suffocation", "cut"),
    "drowning": ("fall", "suffocation"),
    "fire": ("poisoning", "suffocation"),
}


def key(reason: str) -> str:
    return _KEYS[reason.partition(":")[0]]


def contradicts(cause: str, manner: str | None) -> bool:
    """Whether an underlying cause goes against the manner of death."""
    if manner in _FITTING:
        return cause not in _FITTING[manner]
    return cause in (_NOT_NATURAL if manner == "natural" else _DETERMINED if manner == "undetermined" else ())


@lru_cache(4096)
def _mechanism(code: str) -> str | None:
    return next((name for name, codes in _MECHANISMS.items() if code in codes), None)


def _conflicting(underlying: str, mentions: Sequence[Mention]) -> str | None:
    """An external cause that tells of another event than the underlying cause does."""
    own = _mechanism(underlying)
    if own is None:
        return None
    fitting = (None, own, *_LEADS_TO.get(own, ()))
    in_part1 = any(mention.slot < PART2 and _mechanism(mention.code) == own for mention in mentions)
    for mention in mentions:
        other = _mechanism(mention.code)
        # An intoxication that is kept out of Part I only contributed, as did anything in Part II.
        contributed = (other == "poisoning" and mention.slot >= PART2) or (mention.slot == PART2 and in_part1)
        if other not in fitting and not contributed:
            return mention.code
    return None


def of_codes(
    mentions: Sequence[Mention],
    facts: Facts,
    underlying: str | None,
    invalid: Sequence[str],
    overruled: str | None = None,
) -> list[str]:
    """The reasons that follow from the edited codes and the facts.

    `overruled` is an event whose words state another intent than the manner.
    """
    found, manner = [f"invalid code: {code}" for code in invalid], facts.manner
    if not mentions:
        found.append("no cause found")
    elif underlying is None:
        found.append("no underlying cause: none of the codes may be one")
    codes = {mention.code for mention in mentions}
    for code in sorted(codes | {underlying} if underlying else codes):
        if fact := impossible(code, facts):
            found.append(f"impossible for the {fact}: {code}")
    if manner == "pending":
        found.append("manner pending")
    elif manner is None:
        # An external cause that was written as a code has its intent already.
        if any(code >= "S" and code in _NEEDS_MANNER for code in codes) and not any(
            mention.is_written and mention.code in EXTERNAL_CAUSES for mention in mentions
        ):
            found.append("external cause without a manner")
    elif underlying and contradicts(underlying, manner):
        found.append(f"cause contradicts the manner: {underlying}, {manner}")
    elif overruled:
        found.append(f"cause contradicts the manner: {overruled}, {manner}")
    if underlying and underlying >= "V" and (other := _conflicting(underlying, mentions)):
        found.append(f"conflicting mechanisms: {underlying} and {other}")
    return found


def with_doubts(reasons: tuple[str, ...], doubts: Doubts) -> tuple[str, ...]:
    """`reasons`, and those that come from reading the text."""
    if doubts.too_long:
        return (f"too long: over {MAX_LENGTH:,} characters",)
    if doubts.uncoded:
        reasons += ("words left uncoded: " + ", ".join(dict.fromkeys(doubts.uncoded)).replace(";", ","),)
    if doubts.unreadable:
        reasons = (*(f"unreadable value: {name}" for name in doubts.unreadable), *reasons)
    return reasons


def low_confidence(underlying: str, confidence: float, runners_up: Sequence[tuple[str, float]]) -> str:
    runner_up = f", runner-up {runners_up[0][0]}" if runners_up else ""
    return f"low confidence: {underlying} at {confidence:.0%}{runner_up}"
