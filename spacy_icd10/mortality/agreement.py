"""When an underlying cause counts as the official one."""

from functools import lru_cache

from ..codes.groups import selected_cause
from ..codes.spelling import EXTERNAL_CAUSES
from .ruled import Ruled

UNSTATED_EVENTS = ("X59", "X84", "Y09", "Y34")


@lru_cache(65536)
def group(code: str, level: str) -> str:
    """What a code is counted under at one of the accept levels."""
    if level == "113" and (cause := selected_cause(code)):
        return cause.key
    return code if level == "code" else code[:3]


def agrees(answer: str, official: str, level: str = "code") -> bool:
    """A category agrees with its codes: editions divide categories, and some offices add a place digit."""
    return group(answer, level) == group(official, level) or answer[:3] == official or official[:3] == answer


def as_stated(underlying: str, ruled: Ruled) -> str:
    """An official cause as far as the certificate states it, in today's codes.

    Offices take the event behind a bare injury from an inquiry, and not all of them give a late maternal
    death the code that WHO asks for. There, the rules' answer stands.
    """
    answer = ruled.selection.code
    if underlying[0] == "O" and answer.startswith(("O96", "O97")):
        return answer
    if underlying == "B34.2" and answer.startswith("U07"):  # how Brazil writes COVID-19
        return answer
    is_event = answer.startswith(UNSTATED_EVENTS) and underlying in EXTERNAL_CAUSES and underlying < "Y35"
    if is_event and not any(agrees(mention.code, underlying) for mention in ruled.mentions):
        return answer
    return ruled.code_set.convert(underlying, ruled.facts.year) or underlying
