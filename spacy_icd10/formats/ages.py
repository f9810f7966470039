"""A row's age and dates, in all the ways that tables give them."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from typing import Any

from ..errors import InputError
from ..values import read_age, read_date, read_year
from ..values.dates import Date, days_between
from ..values.durations import DAYS_A_YEAR
from .columns import Found, find_columns, shown_names
from .contents import settle_roles
from .names import AGE_GROUP, AGE_PARTS, CAUSES, DATE_PARTS, plain_name, role_of
from .table import Named, Table, filled, given_text

# The digits of IJE and of NCHS's public files.
AGE_UNITS = {"1": "years", "2": "months", "4": "days", "5": "hours", "6": "minutes"}
# The first of the three digits in Brazil's files, with the largest amount that can follow it.
_BRAZILS_UNITS = {
    "0": ("minutes", 59),
    "1": ("hours", 23),
    "2": ("days", 31),
    "3": ("months", 11),
    "4": ("years", 99),
    "5": ("years", 25),
}
_AGE_ROLES = ("age", "age_unit", *AGE_PARTS)
_NUMBER = re.compile(r"\d{1,9}(?:[.,]\d+)?", re.A)
_DAY_AND_MONTH = re.compile(r"\s*(?:\d\d?\D\d\d?\D\d|\d{8}$)")
# No reader takes this for an age, so the certificate goes to review.
_UNCLEAR = "unclear from the dates"
# An age that may lie on either side of one of these days could change the codes.
_MILESTONES = (7, 28, 365)


def _brazils_age(digits: str) -> str | None:
    unit, most = _BRAZILS_UNITS.get(digits.zfill(3)[0], ("", -1))
    if int(digits) in (0, 999):
        return ""
    if len(digits) > 3 or (amount := int(digits) % 100) > most or int(digits) == 300:
        return None
    return str(amount + 100 * (digits[0] == "5")) if unit == "years" else f"{amount} {unit}"


def _nchs_age(digits: str) -> str | None:
    if len(digits) != 4 or digits[0] not in "124569":
        return None
    return with_unit(str(int(digits[1:])), digits[0]).removesuffix(" years")


def with_unit(age: str, unit: str) -> str:
    unit = unit.strip()
    return "" if unit == "9" or age.strip() in ("", "999") else f"{age} {AGE_UNITS.get(unit, unit)}".strip()


@lru_cache(4096)
def date_of(year: str, month: str, day: str) -> str:
    """As much of a date as is known, as ISO writes it."""
    known = []
    for part, width in ((year.strip(), 4), (month.strip(), 2), (day.strip(), 2)):
        if not re.fullmatch("[0-9]{1,4}", part) or int(part) in (0, 10**width - 1):
            break
        known.append(part.zfill(width))
    return "-".join(known)


def year_in(date: str) -> str:
    """A date is not asked for, so one without a full year is no reason for review."""
    with suppress(ValueError):
        return str(read_year(date[:60]) or "")
    return ""


class Dates:
    """The dates of one table. Any of them that fits only one order of day and month settles the others."""

    def __init__(self) -> None:
        self._orders: set[bool] = set()  # whether the day comes first

    def learn(self, texts: Iterable[str]) -> None:
        for text in () if self._orders else set(filter(_DAY_AND_MONTH.match, texts)):
            if (date := self._as_written(text)) and len(date.periods) == 1:
                self._orders.add(date.month_first is None)

    def read(self, text: str) -> Date | None:
        date = self._as_written(text)
        if date and len(self._orders) == 1 and len(date.periods) == 2:
            period = date.periods[True in self._orders]
            return Date(period, period, date.has_century)
        return date

    def settled(self, text: str) -> str:
        """The date as ISO writes it if it is one certain day, or else as it was."""
        date = self.read(text)
        days = {day for period in date.periods for day in period} if date and date.has_century else set()
        return days.pop().isoformat() if len(days) == 1 else text

    @staticmethod
    def _as_written(text: str) -> Date | None:
        with suppress(ValueError):
            return read_date(text[:60])
        return None


class Ages:
    """Gives each row's age as a text for `values.read_age`. It looks only at the cells at `positions`."""

    def __init__(self, table: Table, found: Found, named: Named, sample: Sequence[Sequence[Any]]) -> None:
        self._has_birth = "birth_date" in found or "birth_year" in found
        dated = ("birth_date", "date", "year", *DATE_PARTS) if self._has_birth else ()
        self._at = {role: found[role][0] for role in (*_AGE_ROLES, *dated) if role in found}
        self._parts = [role for role in AGE_PARTS if role in self._at]
        self._decode: Callable[[str], str | None] | None = None
        self.dates = Dates()
        self.dates.learn(text for role in dated if role in found for text in filled(sample, found[role][0]))
        if "age" in found and "age_unit" not in found:
            numbers = [text.removesuffix(".0") for text in filled(sample, self._at["age"])]
            self._settle(
                table, [text for text in numbers if re.fullmatch("[0-9]{1,4}", text)], "age" in named
            )
        self.positions = list(self._at.values())

    def _settle(self, table: Table, numbers: list[str], is_named: bool) -> None:
        """Find out whether the whole numbers in the column of ages are years."""
        name = plain_name(table.columns[self._at["age"]])
        known = [int(number) for number in numbers if int(number) not in (0, 999, 9999)]
        impossible = [number for number in known if number > 130]
        if not known:
            return
        if len(impossible) > 0.9 * len(known) and all(_nchs_age(str(number)) is not None for number in known):
            self._decode = _nchs_age
            return
        fitting = sum(number >= 100 and _brazils_age(str(number)) is not None for number in known) / len(
            known
        )
        if fitting > 0.5 if name == "idade" else fitting > 0.9 and impossible and len(set(known)) > 1:
            self._decode = _brazils_age
            return
        if AGE_GROUP.fullmatch(name) and not is_named:
            are_bounds = all(number == 1 or number % 5 == 0 for number in known) and max(known) > 15
            fault = "" if are_bounds or max(known) > 30 else "numbers its age groups"
        elif (len(impossible) > 2 and len(impossible) > 0.3 * len(known)) or (
            len(known) > 9 and fitting > 0.9
        ):
            fault = "holds numbers that are not years, or not all of them"
        else:
            fault = ""
        if fault and self._has_birth:
            del self._at["age"]
        elif fault and not is_named:
            raise InputError(
                f"{table.name}: the column {shown_names(table.columns)[self._at['age']]} {fault}. "
                "Write the ages out, as in 25-29 or 3 days, or leave them out with --column age=. "
                "If they are years, name the column with --column age=NAME."
            )

    def read(self, cells: Sequence[Any]) -> str:
        age = self._stated(cells)
        if self._has_birth and (born := self._date(cells, "birth_date", "birth_year", "birth")):
            return self._with_dates(age, born, self._date(cells, "date", "year", "death"))
        return age

    def _date(self, cells: Sequence[Any], whole: str, year: str, event: str) -> str:
        if date := self._text(cells, whole):
            return date
        parts = [self._text(cells, role) for role in (year, f"{event}_month", f"{event}_day")]
        return date_of(*[part.removesuffix(".0") for part in parts]) or parts[0]

    def _text(self, cells: Sequence[Any], role: str) -> str:
        return given_text(cells[self._at[role]]) if role in self._at else ""

    def _stated(self, cells: Sequence[Any]) -> str:
        age = self._text(cells, "age")
        if self._decode and re.fullmatch("[0-9]{1,4}", digits := age.strip().removesuffix(".0")):
            decoded = self._decode(digits)
            return f"{age} (no such code)" if decoded is None else decoded
        if "age_unit" in self._at:
            age = with_unit(age, self._text(cells, "age_unit"))
        # Columns of smaller units add to the age or repeat it, so the largest that is not zero says enough.
        for role in self._parts:
            if not _is_zero_or_unknown(age):
                break
            if amount := self._text(cells, role).strip():
                is_number = _NUMBER.fullmatch(amount) and amount != "999"
                part = f"{amount} {role.removeprefix('age_')}" if is_number else amount
                age = part if is_number or not _is_zero_or_unknown(part) else age
        return age

    def _with_dates(self, age: str, born: str, died: str) -> str:
        is_exact = not _is_zero_or_unknown(age)
        if is_exact and not ((year := year_in(died)) and (year in born or str(int(year) - 1) in born)):
            return age
        birth, death = self.dates.read(born), self.dates.read(died)
        if not birth or not death:
            return age
        spans = days_between(birth, death)
        if not spans:
            return age or _UNCLEAR
        fewest, most = min(span[0] for span in spans), max(span[1] for span in spans)
        if is_exact:
            with suppress(ValueError):
                return _UNCLEAR if most < 300 and (read_age(age) or 0) >= 1 else age
            return age
        # Without its century, a child's date of birth could be a centenarian's.
        if not (birth.has_century and death.has_century) and most < 15 * DAYS_A_YEAR and not age:
            return _UNCLEAR
        if any(fewest < day <= most for day in _MILESTONES):
            return age or _UNCLEAR
        if fewest < _MILESTONES[-1]:
            return f"{fewest} days"
        day = death.periods[0].first
        start = day - timedelta(fewest)
        return str(max(day.year - start.year - ((day.month, day.day) < (start.month, start.day)), 1))


def _is_zero_or_unknown(age: str) -> bool:
    with suppress(ValueError):
        return not read_age(age[:300]) or re.match(r"\s*0+(?:\.0+)? [a-z]+$", age) is not None
    return False


def age_reader(table: Table, named: Named | None = None) -> Ages:
    """The ages of a table that need not have causes. Call it before reading any row."""
    named = {
        role: name
        for role, name in (named or {}).items()
        if role in (*_AGE_ROLES, *DATE_PARTS, "birth_date", "date")
    }
    columns = ["-" if role_of(name) in CAUSES else name for name in table.columns]
    found, sample = find_columns(table.name, columns, named), table.first_cells()
    settle_roles(table.name, table.columns, found, named, sample)
    return Ages(table, found, named, sample)
