"""A file of populations, and the rates of a table's rows in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from ..errors import InputError
from ..formats import FilePath
from ..formats.columns import CAUSE_SCORE, find_column, list_columns, plain_name, shown_names
from ..formats.reading import open_table
from ..formats.table import Table, cell_text, logger, row_error
from ..values import read_sex
from .ages import AGE_GROUPS, STANDARDS, Span, band_name, band_of, read_span
from .rates import crude_rate, standardised_rate

CRUDE = ("rate", "rate_low", "rate_high")
STANDARDISED = ("standardised_rate", "standardised_rate_low", "standardised_rate_high")

_SIZES = ("population", "pop", "personyears", "births", "livebirths")
_AGES = ("agegroup", "agegroup5", "age", "ageband", "agerange", "agegroups")
_TOTALS = ("total", "all", "allages", "both", "bothsexes", "persons")


class Population:
    """The people in each stratum of a table, by age where the file says.

    `by` names the table's strata. Those among `age_groups` are made from the ages, and the others are
    columns of the file. Its remaining columns are summed over.
    """

    def __init__(
        self, path: FilePath, by: Sequence[str], age_groups: Sequence[str], standard: str, infants: bool
    ) -> None:
        self.name, self._by = str(path), by
        with open_table(
            path, lambda cells: CAUSE_SCORE * any(plain_name(c) in _SIZES for c in cells)
        ) as table:
            columns = [name for name in by if name not in age_groups]
            year = ["year"] if "year" in map(plain_name, table.columns) else []
            rows = _read(table, columns, year, bool(age_groups))
        self._years = len({values.get("year") for values, _, _ in rows})
        spans = {span for _, span, _ in rows if span}
        starts = sorted({int(first) for first, _ in spans})
        if any(band_of(span, starts) is None for span in spans):
            raise InputError(f"{self.name}: the age groups overlap.")
        if any(first < last < starts[-1] and last + 1 not in starts for first, last in spans):
            raise InputError(f"{self.name}: there is a gap between the age groups.")
        for name in age_groups:
            if any(band_of(span, AGE_GROUPS[name]) is None for span in spans):
                groups = ", ".join(band_name(start, AGE_GROUPS[name]) for start in AGE_GROUPS[name])
                raise InputError(f"{self.name}: each age group must lie within one of {name}: {groups}.")
        if infants and spans and (0, 0) not in spans:
            raise InputError(f"{self.name}: infant deaths need the births, or the population under 1 year.")
        # The finest bands that both the file and the standard can be added up to.
        self.bands = [start for start in starts if start in STANDARDS[standard]]
        if infants or age_groups or any(plain_name(name) in _AGES for name in by) or len(spans) < 2:
            self.bands = []
        elif starts[0] or starts[-1] < max(spans)[1] < 99 or len(self.bands) < 2:
            raise InputError(
                f"{self.name}: standardised rates need age groups from 0 to an open one, as 85+."
            )
        self._standard: Counter[int] = Counter()
        for start, weight in STANDARDS[standard].items() if self.bands else ():
            self._standard[band_of((start, start), self.bands) or 0] += weight
        self._people: dict[tuple[Any, ...], dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for values, span, size in rows:
            if not (infants and span and span[0]):
                span = span or (0, 0)
                named = {n: band_name(band_of(span, AGE_GROUPS[n]) or 0, AGE_GROUPS[n]) for n in age_groups}
                band = band_of((span[0], span[0]), self.bands or [0]) or 0
                self._people[self._key([(values | named)[name] for name in by])][band] += size

    def check_years(self, years: int) -> None:
        """For deaths of several years taken together. `years` is 0 if their file does not say."""
        if "year" in map(plain_name, self._by) or max(years, 1) == self._years:
            return
        if 0 < years < self._years:
            raise InputError(
                f"{self.name}: it covers {self._years} years, and the deaths only {years}. "
                "Remove the other years, or add --by year."
            )
        if years:
            logger.warning("%s: the deaths span %d years, so it must hold person-years.", self.name, years)
        else:
            logger.warning("%s: its %d years are added up.", self.name, self._years)

    def _key(self, stratum: Sequence[str]) -> tuple[Any, ...]:
        return tuple(map(_comparable, self._by, stratum))

    def size(self, stratum: Sequence[str]) -> float:
        return sum(self._people.get(self._key(stratum), {}).values())

    def crude(self, stratum: Sequence[str], deaths: int) -> dict[str, float]:
        size = self.size(stratum)
        return _named(CRUDE, crude_rate(deaths, size)) if size else {}

    def standardised(self, stratum: Sequence[str], deaths: Mapping[int, int]) -> dict[str, float]:
        """Nothing for a stratum with no people in some age band."""
        people = self._people.get(self._key(stratum), {})
        if not self.bands or not all(map(people.get, self.bands)):
            return {}
        return _named(STANDARDISED, standardised_rate(deaths, people, self._standard))


def _named(names: Sequence[str], rate: Sequence[float]) -> dict[str, float]:
    return {name: round(value, 2) for name, value in zip(names, rate)}


def _comparable(column: str, value: str) -> Any:
    """So that "F" meets "Female", and "007" meets 7."""
    with suppress(ValueError):
        if plain_name(column) in ("sex", "gender"):
            return read_sex(value)
        if plain_name(column) in _AGES:
            return read_span(value)
    return value.casefold().lstrip("0") if value.strip("0") else value[:1]


def _read(
    table: Table, by: Sequence[str], kept: Sequence[str], needs_ages: bool
) -> list[tuple[dict[str, str], Span | None, float]]:
    names = list(map(plain_name, table.columns))
    size_at, age_at = (next((names.index(n) for n in usual if n in names), None) for usual in (_SIZES, _AGES))
    if size_at is None or (needs_ages and age_at is None):
        missing = "population" if size_at is None else "age"
        raise InputError(f"{table.name}: no column {missing}. Columns: {list_columns(table.columns)}.")
    strata = {name: find_column(table.name, table.columns, name) for name in by}
    summed = {i: set[bool]() for i in range(len(names)) if i not in (size_at, *strata.values())}
    strata |= {name: names.index(name) for name in kept}
    shown = shown_names(table.columns)
    rows = []
    for row, cells in table.rows:
        texts = [cell_text(cell).strip() for cell in cells]
        for i, kinds in summed.items():
            kinds.add(plain_name(texts[i]) in _TOTALS)
            if len(kinds) > 1:
                raise row_error(table.name, row, f"{shown[i]} has totals beside their parts. Remove them")
        size = re.sub(r"[, ](?=\d{3}\b)", "", texts[size_at])
        if not re.fullmatch(r"\d{1,15}(\.\d+)?(e\+?\d\d?)?", size, re.A | re.I):
            raise row_error(table.name, row, "the population is not a number")
        span = None
        if age_at is not None and plain_name(texts[age_at]) not in _TOTALS:
            with suppress(ValueError):
                span = read_span(texts[age_at])
            if span is None:
                raise row_error(table.name, row, f"{shown[age_at]} is not an age or group, as 5-9 or 85+")
        rows.append(({name: texts[i] for name, i in strata.items()}, span, float(size)))
    return rows
