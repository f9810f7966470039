"""The official codes that registries' records carry, as columns."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from ..codes.spelling import dotted

COLUMNS = ("gold_codes", "gold_underlying", "gold_line_codes")
PART2_LINE = 6

_CODE = re.compile(r"[A-Z]\d\d[\d ]{0,2}")


class Official(NamedTuple):
    underlying: str
    record_axis: Sequence[str]
    entity_axis: Sequence[tuple[int, str]]  # each code with its line, in the order of the form

    def lines(self) -> list[str]:
        """The codes on each of the five lines of Part I, and in Part II."""
        lines: list[list[str]] = [[] for _ in range(PART2_LINE)]
        for line, code in self.entity_axis:
            if 1 <= line <= PART2_LINE:
                lines[line - 1].append(code)
        return list(map(" ".join, lines))

    def cells(self) -> list[str]:
        *part1, part2 = self.lines()
        codes = dict.fromkeys(self.record_axis or [code for _, code in self.entity_axis])
        return [" ".join(codes), self.underlying, "/".join(part1).rstrip("/") + (part2 and f"*{part2}")]


NO_CODES = Official("", (), ())


@lru_cache(16384)
def spelled(code: str) -> str:
    """A code with its dot. What is no code is left for whoever uses it to refuse."""
    with suppress(ValueError):
        return dotted(code.strip())
    return code.strip()


def _checked(codes: Iterable[str]) -> list[str]:
    # Were the fields out of place, a name could pass for a code.
    return [spelled(code[:4]) for code in codes if _CODE.fullmatch(code)]


def from_fields(manual: str, automatic: str, entity_axis: str, record_axis: str) -> Official:
    """The codes in the fields MAN_UC, ACME_UC, EAC and RAC, which IJE and TRX share."""
    if not (manual or automatic or entity_axis or record_axis):
        return NO_CODES
    slots = [entity_axis[start : start + 7] for start in range(0, len(entity_axis), 8)]
    return Official(
        next(iter(_checked([manual, automatic])), ""),
        _checked(record_axis[start : start + 4] for start in range(0, len(record_axis), 5)),
        [
            (int(slot[0]), code)
            for slot in sorted(slots, key=lambda slot: slot[:1])
            if slot[0] in "123456"
            for code in _checked([slot[2:]])
        ],
    )
