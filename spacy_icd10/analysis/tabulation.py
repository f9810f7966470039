"""Counting the deaths in a coded file: the call behind `spacy-icd10 tabulate`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, Unpack

from ..codes.groups import Group, is_ill_defined
from ..errors import InputError
from ..formats import FilePath, ReadOptions
from ..formats.ages import age_reader
from ..formats.columns import find_column, list_columns
from ..formats.reading import open_table
from ..formats.table import logger, row_error, unique_names
from .ages import AGE_GROUPS, STANDARDS, UNKNOWN, Span, band_name, band_of, read_span
from .deaths import CodedTable, Deaths, coded_header_score
from .hiding import Count, hide
from .levels import ANY_OPIOID, LEVELS, QUERIES, Level, query_groups
from .population import CRUDE, STANDARDISED, Population

COUNTS = ("underlying", "mention", "query")
COLUMNS = {
    "group": str,
    "name": str,
    "deaths": int,
    "accepted": int,
    "unreviewed": int,
    "percent": float,
    "ill_defined_percent": float,
}
RATE_COLUMNS = dict.fromkeys(("population", *CRUDE, *STANDARDISED), float)

_STILLBIRTH = "P95"

Stratum = tuple[str, ...]


def tabulate(
    path: FilePath,
    *,
    count: str = "underlying",
    level: str = "chapter",
    by: str | Sequence[str] = (),
    hide_below: int = 0,
    population: FilePath | None = None,
    standard: str = "us2000",
    **options: Unpack[ReadOptions],
) -> list[dict[str, Any]]:
    """Deaths in each group of causes, and their total, for each value of the columns `by`.

    `count` is "underlying", "mention" to count a death once in each group that it has a code in, or
    "query" to count the certificates with each kind of query. A `population` file adds rates.
    Counts from 1 to below `hide_below` become None, as do those that would give them away.
    """
    level = str(level).lower()
    for name, value, choices in (
        ("count", count, COUNTS),
        ("level", level, LEVELS),
        ("standard", standard, STANDARDS),
    ):
        if value not in choices:
            raise InputError(f"Unknown {name} {value!r}. Choose from: {', '.join(choices)}.")
    by = list(dict.fromkeys([by] if isinstance(by, str) else by))
    grouping = QUERIES if count == "query" else LEVELS[level]
    drugs, infants = grouping is LEVELS["drug"], grouping is LEVELS["130"]
    needed = [{"underlying": "underlying_cause", "mention": "codes"}.get(count, count), *["codes"] * drugs]
    named = options.get("columns") or {}
    with open_table(path, partial(coded_header_score, named), **options) as table:
        coded = CodedTable(table, named)
        for role in needed:
            coded.require(role)
        age_groups = [name for name in by if name in AGE_GROUPS and not coded.has(name)]
        strata = {n: find_column(table.name, table.columns, n) for n in by if n not in age_groups}
        people = None if population is None else Population(population, by, age_groups, standard, infants)
        bands = people.bands if people else []
        ages = age_reader(table, named) if age_groups or bands or infants else None
        if (age_groups or bands) and not (ages and ages.positions):
            raise InputError(
                f"{table.name}: no column of ages. Name it with --column age=NAME.\n"
                f"Columns: {list_columns(table.columns)}."
            )
        needed += ["year"] if people else []
        deaths = coded.deaths(list(strata.values()), ages, needed)
        grouped = [(by.index(name), AGE_GROUPS[name]) for name in age_groups]
        tables = _count(table.name, deaths, count, grouping, grouped, bands)
    if people:
        people.check_years(len(coded.years - {""}))
    own = [*COLUMNS, *(RATE_COLUMNS if people else ())]
    headings = unique_names([*own, *(table.columns[strata[n]] if n in strata else n for n in by)])[len(own) :]
    if people and (unmatched := sum(not people.size(stratum) for stratum in tables)):
        if unmatched == len(tables):
            raise InputError(
                f"{people.name}: no population for any of the deaths. Compare the columns' values."
            )
        logger.warning("%s: tables with no population, and so no rates: %d.", people.name, unmatched)
    # Without these columns, the figures would be zeros that nobody counted.
    unknown = dict.fromkeys(() if coded.at["review"] else ("accepted", "unreviewed"))
    unknown |= dict.fromkeys(() if coded.at["underlying_cause"] else ("ill_defined_percent",))
    overlapping = count != "underlying" or drugs
    order = grouping.order()
    rows = []
    for stratum in sorted(tables, key=lambda values: list(map(_natural, values))) or [()]:
        counts = dict(sorted(tables[stratum].items(), key=lambda item: (order.get(item[0], 0), item[0].key)))
        for row in _rows(counts, grouping, hide_below, overlapping, people, stratum):
            rows.append(dict(zip(headings, stratum)) | dict.fromkeys(own) | row | unknown)
    return rows


def _natural(value: str) -> list[tuple[int, str]]:
    """Sorts <1 before 5-9 before 10-14."""
    parts = re.split(r"(\d+)", re.sub(r"^<", "0<", value))
    return [(len(part), part) if i % 2 else (0, part) for i, part in enumerate(parts)]


@lru_cache(4096)
def _span(age: str) -> Span | None:
    try:
        return read_span(age)
    except ValueError:
        return None


def _count(
    file: str,
    all_deaths: Iterable[Deaths],
    count: str,
    level: Level,
    age_groups: Sequence[tuple[int, Sequence[int]]],
    bands: Sequence[int],
) -> dict[Stratum, dict[Group, Count]]:
    """`age_groups` has the place in a stratum, and the first years, of each grouping by age."""
    tables: dict[Stratum, dict[Group, Count]] = defaultdict(lambda: defaultdict(Count))
    notes: Counter[str] = Counter()
    for row, number, stratum, age, underlying, codes, unreviewed, query in all_deaths:
        span = _span(age)
        if underlying and underlying.startswith(_STILLBIRTH):
            notes["stillbirths (P95), which are not counted"] += number
            continue
        if level is LEVELS["130"] and span and span[0] >= 1:
            notes["deaths at 1 year or older, which are not counted"] += number
            continue
        causes = (*filter(None, [underlying]), *(codes if count == "mention" else ()))
        groups = query_groups(query) if level is QUERIES else level.groups(causes, codes)
        if groups is None:
            continue
        for place, starts in age_groups:
            name = band_name(_band(file, row, span, starts), starts) if span else UNKNOWN
            stratum = (*stratum[:place], name, *stratum[place:])
        band = _band(file, row, span, bands) if bands and span else None
        if bands and not span:
            notes["deaths of unknown age, which standardised rates leave out"] += number
        ill_defined = number if underlying and is_ill_defined(underlying) else 0
        counts = tables[stratum]
        for group in (*(groups or [level.none]), level.total):
            counted = counts[group]
            counted.deaths += number
            counted.unreviewed += number * unreviewed
            counted.ill_defined += ill_defined
            if band is not None:
                counted.by_age[band] = counted.by_age.get(band, 0) + number
    for note, number in notes.items():
        logger.warning("%s: %s: %d.", file, note, number)
    return tables


def _band(file: str, row: int, span: Span, starts: Sequence[int]) -> int:
    band = band_of(span, starts)
    if band is None:
        wanted = ", ".join(band_name(start, starts) for start in starts)
        raise row_error(file, row, f"the age is a group that lies in more than one of {wanted}")
    return band


def _rows(
    table: Mapping[Group, Count],
    level: Level,
    hide_below: int,
    overlapping: bool,
    people: Population | None,
    stratum: Stratum,
) -> Iterator[dict[str, Any]]:
    counts = dict(table)
    total = counts.pop(level.total, Count())
    if hide_below > 1:
        counts.pop(ANY_OPIOID, None)  # a subtotal is one more sum to subtract from
    hidden = hide(counts, total.deaths, hide_below, overlapping, level.none)
    for group, counted in [*(() if hidden.rows else counts.items()), (level.total, total)]:
        is_total = group is level.total
        row: dict[str, Any] = {"group": group.key, "name": group.name}
        if people and (size := people.size(stratum)):
            row["population"] = size
        if not (hidden.total if is_total else group in hidden.groups):
            row["deaths"] = counted.deaths
            if not (hidden.splits if is_total else group in hidden.splits):
                row |= {"accepted": counted.deaths - counted.unreviewed, "unreviewed": counted.unreviewed}
            if not hidden.total:
                row["percent"] = _percent(counted.deaths, total.deaths)
            if is_total and not hidden.ill_defined:
                row["ill_defined_percent"] = _percent(total.ill_defined, total.deaths)
            if people:
                row |= people.crude(stratum, counted.deaths)
                # Ages in overlapping groups would limit the hidden counts further.
                if not (overlapping and hidden.groups):
                    row |= people.standardised(stratum, counted.by_age)
        yield row


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 1) if whole else None
