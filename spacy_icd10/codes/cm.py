"""From ICD-10-CM to a mortality code set. Cutting a CM code often gives a valid but wrong code."""

import re
from functools import cache
from importlib.resources import files

from .code_set import CodeSet
from .spelling import Ranges

# CM's injuries of the limbs and trunk add fourth characters with no counterpart, and so do these.
_NO_COUNTERPART = Ranges("S00-T98, V01-Y98")


@cache
def _exceptions() -> dict[str, list[list[str]]]:
    """Rows of (CM prefix, words that the term must hold, mortality code), by category. The first to fit wins.

    In the mortality code, * stands for CM's fourth character. An empty one drops the term.
    """
    table: dict[str, list[list[str]]] = {}
    for row in (files(__package__) / "data/cm_to_mortality.tsv").read_text("utf-8").splitlines()[1:]:
        table.setdefault(row[:3], []).append(row.split("\t"))
    return table


def to_mortality(cm_code: str, term: str, code_set: CodeSet) -> str | None:
    """The mortality code of a term that CM codes as `cm_code`, or None if there is no safe one."""
    cm_code = cm_code.strip().rstrip("-.")
    if not cm_code or cm_code[0] == "Z":
        return None
    code = cm_code[:5].removesuffix(".X")
    for prefix, words, mortality in _exceptions().get(cm_code[:3], ()):
        if cm_code.startswith(prefix) and re.search(words, term, re.I):
            if not mortality:
                return None
            code = mortality.replace("*", cm_code[4:5] or "9")
            break
    category = code[:3]
    if code == category:
        nearest = [f"{category}.9", category]
    elif category in _NO_COUNTERPART:
        nearest = [code, category]
    else:
        nearest = [code, category, f"{category}.8", f"{category}.7"]
    return next((other for other in nearest if code_set.in_use(other, None)), None)
