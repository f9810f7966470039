"""When an underlying cause counts as the official one."""

from functools import lru_cache

from ..codes.groups import selected_cause


@lru_cache(65536)
def group(code: str, level: str) -> str:
    """What a code is counted under at one of the accept levels."""
    if level == "113" and (cause := selected_cause(code)):
        return cause.key
    return code if level == "code" else code[:3]


def agrees(answer: str, official: str, level: str = "code") -> bool:
    """A category agrees with its codes: editions divide categories, and some offices add a place digit."""
    return group(answer, level) == group(official, level) or answer[:3] == official or official[:3] == answer
