"""Years and dates."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from .durations import DAYS_A_YEAR
from .words import UNKNOWN, plain

_MONTHS = [
    "jan",
    "fe[bv]",
    "mar",
    "a[pv]r",
    "ma[yi]",
    "ju(?:n|in)",
    "ju(?:l|il)",
    "a(?:ug|ou)",
    "sep",
    "oct",
    "nov",
    "dec",
]
_MONTH = re.compile("(?<![a-z])(?:" + "|".join(f"({month})" for month in _MONTHS) + ")[a-z]*")
_TIME = re.compile(r"(?:(?<=\d)t|[ :]+)(?:\d\d?[:h]\d\d|\d{4}$(?<=\d{4}.\d{4})).*")
_YEAR = re.compile(r"(?:1[5-9]|2[01])\d\d")
_MILLISECONDS_A_DAY = 86_400_000
# A spreadsheet's numbers for the days from 1974 on. Lower ones could be Stata's or SAS's, from 1960.
_SERIALS = range(27_030, 73_000)
_NO_PART = (0, 99)  # how registries write an unknown day or month


class Period(NamedTuple):
    """The first and the last day that a date can mean."""

    first: date
    last: date


class Date(NamedTuple):
    """A date as written, which may be only a year or a month, or fit both orders of day and month."""

    month_first: Period | None
    day_first: Period | None
    has_century: bool = True  # otherwise the periods lie in the 2000s

    @property
    def periods(self) -> list[Period]:
        return [period for period in (self.month_first, self.day_first) if period]


def _period(year: int, month: int = 0, day: int = 0) -> Period | None:
    with suppress(ValueError, OverflowError):
        if month in _NO_PART:
            return Period(date(year, 1, 1), date(year, 12, 31)) if day <= 31 or day == 99 else None
        if day in _NO_PART:
            return Period(date(year, month, 1), date(year, month, monthrange(year, month)[1]))
        return Period(date(year, month, day), date(year, month, day))
    return None


def _is_unknown(words: str) -> bool:
    return (
        words in UNKNOWN
        or re.fullmatch(r"(?:(?:00|99)[-/. ]?){0,2}(?:0000|9999)(?:[-/. ]?(?:00|99)){0,2}", words) is not None
    )


@lru_cache(16384)
def read_date(value: str) -> Date | None:
    """A date in digits or with the month's name, in English or French. Any time of day is ignored."""
    words = plain(value).removesuffix(".0")
    if _is_unknown(words):
        return None
    if re.fullmatch(r"-?\d{8,13}", words) and (int(words) % _MILLISECONDS_A_DAY == 0 or len(words) == 13):
        words = str(date(1970, 1, 1) + timedelta(int(words) // _MILLISECONDS_A_DAY))  # as pandas writes JSON
    elif (serial := re.fullmatch(r"([0-9]{5})(?:\.[0-9]+)?", words)) and int(serial[1]) in _SERIALS:
        words = str(date(1899, 12, 30) + timedelta(int(serial[1])))
    words = _TIME.sub("", words)
    named = _MONTH.search(words)
    numbers = re.findall(r"\d+", words)
    if len(numbers) == 1 and len(digits := numbers[0]) == 8:  # 20190305, 03052019
        starts_with_year = _YEAR.match(digits) and int(digits[4:6]) not in range(13, 99)
        numbers = (
            [digits[:4], digits[4:6], digits[6:]]
            if starts_with_year
            else [digits[:2], digits[2:4], digits[4:]]
        )
    if not numbers or len(numbers) + bool(named) > 3:
        raise ValueError
    year_first = _YEAR.fullmatch(numbers[0]) is not None
    year, *parts = map(int, numbers if year_first else [numbers[-1], *numbers[:-1]])
    has_century = year_first or _YEAR.fullmatch(numbers[-1]) is not None
    if not has_century:
        if len(numbers[-1]) != 2 or len(numbers) + bool(named) != 3:
            raise ValueError
        year += 2000
    if named:
        parts.insert(0, named.lastindex or 0)
    month_first = _period(year, *parts)
    day_first = month_first if year_first or named else _period(year, *reversed(parts))
    if not month_first and not day_first:
        raise ValueError
    return Date(month_first, day_first, has_century)


@lru_cache(4096)
def read_year(value: str) -> int | None:
    """The year of death, alone or within a date."""
    words = plain(value).removesuffix(".0")
    if _is_unknown(words) or words == "0":
        return None
    with suppress(ValueError):
        if (day := read_date(value)) and day.has_century and not re.fullmatch(r"\d\.\d{4}", words):
            return day.periods[0].first.year
    years = set(re.findall(rf"(?<![\d.+]){_YEAR.pattern}(?!\d)", words))
    if len(years) != 1:
        raise ValueError
    return int(years.pop())


def days_between(earlier: Date, later: Date) -> list[tuple[int, int]]:
    """The fewest and the most days from one date to another, for each order of day and month that fits.

    Both dates are taken to be written in the same order. A date without its century is put in the hundred
    years before the other.
    """
    pairs = [
        (a, b) for a, b in zip(earlier[:2], later[:2]) if isinstance(a, Period) and isinstance(b, Period)
    ]
    spans = []
    for start, end in pairs or [(earlier.periods[0], later.periods[0])]:
        fewest, most = (end.first - start.last).days, (end.last - start.first).days
        if not (earlier.has_century and later.has_century):
            century = round(100 * DAYS_A_YEAR)
            fewest, most = fewest - most // century * century, most % century
        if most >= 0:
            spans.append((max(fewest, 0), most))
    return spans


def years_between(earlier: Date, later: Date) -> float | None:
    """The least time that two dates allow, or None if they are the wrong way round."""
    days = min((fewest for fewest, _ in days_between(earlier, later)), default=None)
    # A year to the day has 365 of them, and counts as a year.
    return None if days is None else 1.0 if days == 365 else days / DAYS_A_YEAR
