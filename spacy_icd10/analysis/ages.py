"""Age groups, and the standard populations that rates are adjusted to."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from math import inf

from ..values import read_age

# The first year of age in each group.
AGE_GROUPS = {
    "age_group": (0, 1, *range(5, 90, 10)),
    "age_group_5": (0, 1, *range(5, 90, 5)),
}
UNKNOWN = "unknown"

# Each standard's weights, under the first year of age in the group.
STANDARDS: dict[str, dict[int, int]] = {
    "us2000": {0: 13818, 1: 55317, 5: 72533, 10: 73032, 15: 72169, 20: 66478, 25: 64529, 30: 71044}
    | {35: 80762, 40: 81851, 45: 72118, 50: 62716, 55: 48454, 60: 38793, 65: 34264, 70: 31773}
    | {75: 26999, 80: 17842, 85: 15508},
    "who": {0: 8860, 5: 8690, 10: 8600, 15: 8470, 20: 8220, 25: 7930, 30: 7610, 35: 7150, 40: 6590}
    | {45: 6040, 50: 5370, 55: 4550, 60: 3720, 65: 2960, 70: 2210, 75: 1520, 80: 910, 85: 635},
    "europe2013": {0: 1000, 1: 4000, 5: 5500, 10: 5500, 15: 5500, 20: 6000, 25: 6000, 30: 6500, 35: 7000}
    | {40: 7000, 45: 7000, 50: 7000, 55: 6500, 60: 6000, 65: 5500, 70: 5000, 75: 4000, 80: 2500}
    | {85: 1500, 90: 1000},
}

_YEARS = r"\s*(?:y|yrs?|years?|ans?)?\.?"
_RANGE = re.compile(rf"(\d{{1,3}})\s*(?:-|–|to|à)\s*(\d{{1,3}}){_YEARS}")
_UNDER = re.compile(rf"(?:<|under|less than)\s*(\d{{1,3}}){_YEARS}")
_OPEN = re.compile(r"\+|>|≥|over|older|above")

Span = tuple[float, float]  # the first and the last completed year that an age or age group allows


def read_span(text: str) -> Span | None:
    """An age or an age group. None if it is unknown; raises ValueError if it cannot be read."""
    text = text.strip().lower()
    if match := _RANGE.fullmatch(text):
        return int(match[1]), int(match[2])
    if match := _UNDER.fullmatch(text):
        return 0, int(match[1]) - 1
    years = read_age(text)
    return None if years is None else (int(years), inf if _OPEN.search(text) else int(years))


def band_of(span: Span, starts: Sequence[int]) -> int | None:
    """The first year of the band that holds the whole span, if one does."""
    first, last = (bisect_right(starts, years) for years in span)
    return starts[first - 1] if first == last else None


def band_name(start: int, starts: Sequence[int]) -> str:
    """Such as "5-14 years". A spreadsheet would turn a bare "5-14" into a date."""
    if start == starts[-1]:
        return f"{start}+ years"
    end = starts[starts.index(start) + 1] - 1
    return f"{start}-{end} years" if end else "<1 year"
