"""Reading the deaths in a coded table, with the rows that say the same taken together."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from operator import itemgetter
from typing import Any, NamedTuple

from ..codes.code_set import get_code_set
from ..errors import InputError
from ..formats.ages import Ages
from ..formats.columns import (
    CAUSE_SCORE,
    find_column,
    header_score,
    list_columns,
    listed,
    plain_name,
    shown_names,
)
from ..formats.labelled import checking, read_code, read_codes
from ..formats.names import ROLES
from ..formats.table import Named, Row, Table, cell_text, logger, row_error
from ..formats.void import is_void
from ..values import is_missing

# Each role's usual columns, the likeliest first.
_NAMES = {
    "underlying_cause": ("underlying_cause", "gold_underlying"),
    "codes": ("codes", "gold_codes"),
    "review": ("review",),
    "query": ("query",),
    "void": ("void",),
    "year": ("year",),
    "count": (
        *("deaths", "count", "freq", "frequency", "death count", "deaths count", "nombre de deces"),
        *(f"{number} deaths" for number in ("n", "num", "number of", "no of", "total", "observed")),
    ),
}
# These name a count in a table of causes, but could be anything beside certificates.
_MAYBE_COUNTS = ("n", "total", "cases", "tally", "counts", "effectif")
# Numbers that describe a death, and count nothing.
_NO_COUNT = re.compile(
    "age|year|month|week|day|date|hour|zip|fips|code|county|tract|region|district|place|race|ethnic|educ|marital"
    "|hospital|weight|id$|no$"
)
_WHOLE_NUMBER = re.compile(r"\d{1,12}(\.0)?|\d{1,3}([, ]\d{3}){1,3}", re.A)
_FIRST_ROWS = 200
_MOST_DISTINCT = 20_000


class Deaths(NamedTuple):
    """Deaths that are alike in all that a table needs."""

    row: int  # the first of them
    number: int
    stratum: tuple[str, ...]
    age: str
    underlying: str | None
    codes: tuple[str, ...]
    unreviewed: bool
    query: str


def read_count(cell: Any, file: str, row: int, column: str) -> int:
    text = cell_text(cell).strip()
    if not _WHOLE_NUMBER.fullmatch(text):
        raise row_error(file, row, f"{column} is read as a count, but this is no whole number")
    return int(re.sub(r"[, ]|\.0", "", text))


def coded_header_score(named: Named, cells: Sequence[str]) -> int:
    """How much a row looks like the header of a coded table."""
    known = chain(
        _NAMES["underlying_cause"], _NAMES["codes"], ["review", "query"], *map(listed, named.values())
    )
    return CAUSE_SCORE * len(set(map(plain_name, known)) & set(map(plain_name, cells)))


class CodedTable:
    """A table with a row for each death, or with a count for each cause. `at` holds each role's columns."""

    def __init__(self, table: Table, named: Named) -> None:
        if unknown := [role for role in named if role not in _NAMES and role not in ROLES]:
            raise InputError(f"Unknown column role {unknown[0]!r}. Choose from: age, {', '.join(_NAMES)}.")
        self.table, self._named = table, named
        self.years: set[str] = set()  # of the deaths read so far
        self._present = set(map(plain_name, table.columns))
        self.at = {role: self._find(role, usual) for role, usual in _NAMES.items()}

    def has(self, name: str) -> bool:
        return plain_name(name) in self._present

    def _find(self, role: str, usual: Sequence[str]) -> list[int]:
        names = listed(self._named[role]) if role in self._named else list(filter(self.has, usual))[:1]
        if len(names) > 1 and role != "codes":
            raise InputError(f"Only one column can be {role}.")
        return [find_column(self.table.name, self.table.columns, name) for name in names]

    def require(self, role: str) -> None:
        if not self.at[role]:
            raise InputError(
                f"{self.table.name}: no column {role}. Give the output of `spacy-icd10 code` without --long, "
                f"or name it with --column {role}=NAME.\nColumns: {list_columns(self.table.columns)}."
            )

    def _count_column(self, first: Sequence[Row], strata: Sequence[int]) -> list[int]:
        """The column that says how many deaths a row stands for. Raises if that is unclear."""
        if self.at["count"] or "count" in self._named:
            return self.at["count"]
        columns = self.table.columns
        unused = set(range(len(columns))).difference(strata, *self.at.values())
        numbers = [
            i
            for i in sorted(unused)
            if all(_WHOLE_NUMBER.fullmatch(cell_text(cells[i]).strip()) for _, cells in first)
        ]
        suspects = [i for i in numbers if plain_name(columns[i]) in _MAYBE_COUNTS]
        if not self.at["review"] and not self.has("id"):
            if len(suspects) == 1:
                return suspects
            suspects += [
                i
                for i in numbers
                if not header_score([columns[i]])
                and not _NO_COUNT.search(plain_name(columns[i]))
                and not _counts_rows(first, i)
                # Deaths repeat their causes; a table of counts has each once in a stratum.
                and len({repr([*cells[:i], *cells[i + 1 :]]) for _, cells in first}) == len(first) > 1
            ]
        if suspects and first:
            name = shown_names(columns)[suspects[0]]
            raise InputError(
                f"{self.table.name}: the column {name} may count the deaths in each row. If it does, name it "
                "with --column count=NAME. If each row is one death, give --column count=."
            )
        return []

    def deaths(self, strata: Sequence[int], ages: Ages | None, wanted: Sequence[str]) -> Iterator[Deaths]:
        """Of the roles codes, query and year, only the `wanted` are read. Void records are left out."""
        name, columns = self.table.name, shown_names(self.table.columns)
        rows = iter(self.table.rows)
        first = list(islice(rows, _FIRST_ROWS))
        at = self.at | {"count": self._count_column(first, strata)}
        at |= {role: [] for role in ("codes", "query", "year") if role not in wanted}
        for i in at["count"]:
            logger.warning("%s: each row counts as the number of deaths in its column %s.", name, columns[i])
        age_at = ages.positions if ages else []
        read = checking(get_code_set("custom"))
        voids = 0
        for row, cells, times in _distinct(chain(first, rows), [*strata, *age_at, *chain(*at.values())]):
            for i in at["count"]:
                times *= read_count(cells[i], name, row, columns[i])
            if any(is_void(cells[i]) for i in at["void"]):
                voids += times
            elif times:
                self.years.update(cell_text(cells[i]).strip() for i in at["year"])
                causes = [read_code(cells[i], read, name, row, columns[i]) for i in at["underlying_cause"]]
                yield Deaths(
                    row,
                    times,
                    tuple([cell_text(cells[i]).strip() for i in strata]),
                    ages.read(cells) if ages else "",
                    causes[0] if causes else None,
                    tuple(
                        [c for i in at["codes"] for c in read_codes(cells[i], read, name, row, columns[i])]
                    ),
                    any(not is_missing(cell_text(cells[i])) for i in at["review"]),
                    "".join([cell_text(cells[i]) for i in at["query"]]),
                )
        if voids:
            logger.warning("%s: void records, which are not deaths and are not counted: %d.", name, voids)


def _counts_rows(rows: Sequence[Row], column: int) -> bool:
    values = [cell_text(cells[column]).strip() for _, cells in rows]
    return any(values == list(map(str, range(start, start + len(rows)))) for start in (0, 1))


def _distinct(rows: Iterator[Row], positions: Sequence[int]) -> Iterator[tuple[int, Sequence[Any], int]]:
    """The first of the rows that agree in these columns, and their number. Long files repeat some."""
    key_of = itemgetter(*positions)
    seen: dict[Any, list[Any]] = {}
    for row, cells in rows:
        key = key_of(cells)
        try:
            seen[key][2] += 1
        except KeyError:
            seen[key] = [row, cells, 1]
            if len(seen) == _MOST_DISTINCT:
                yield from map(tuple, seen.values())
                seen.clear()
        except TypeError:  # a list of codes, in JSON or Parquet
            yield row, cells, 1
    yield from map(tuple, seen.values())
