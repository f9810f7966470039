"""NCHS's Table D, which says what can be due to what."""

from functools import cache, lru_cache

from .tables import Codes, codes, read_table


@cache
def _causes() -> dict[str, str]:
    return {effect: causes for effects, causes in read_table("table_d") for effect in effects.split()}


@cache
def _stand_ins() -> dict[str, str]:
    return {code: stand_in for code, stand_in, _ in read_table("stand_ins")}


@lru_cache(32768)
def stand_in(code: str) -> str:
    """The code under which the table knows a condition: its own, or its nearest relative's."""
    known, category = _causes(), code[:3]
    if named := _stand_ins().get(code[:5]) or _stand_ins().get(category):
        return named
    nearest = (code[:5], category, f"{category}.9", f"{category}.8", f"{category}.0")
    return next((other for other in nearest if other in known), code[:5])


@lru_cache(32768)
def causes_of(effect: str) -> Codes:
    """What the effect can be due to. Look a cause up by its `stand_in`."""
    return codes(_causes().get(stand_in(effect), effect[:3]))
