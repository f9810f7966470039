"""Counting the deaths in a coded file: the call behind `spacy-icd10 tabulate`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Unpack

from ..codes.code_set import get_code_set
from ..codes.groups import Group, chapter, chapters, is_ill_defined, selected_cause, selected_causes
from ..codes.titles import title
from ..errors import InputError
from ..formats import FilePath, ReadOptions
from ..formats.columns import CAUSE_SCORE, find_column, list_columns, plain_name
from ..formats.labelled import read_code, read_codes
from ..formats.reading import open_table
from ..formats.table import Table, cell_text, logger, unique_names
from ..values import is_missing

COUNTS = ("underlying", "mention")
LEVELS: dict[str, Callable[[str], Group | None]] = {
    "chapter": chapter,
    "category": lambda code: Group(code[:3], title(code[:3])),
    "code": lambda code: Group(code, title(code)),
    "113": selected_cause,
}
COLUMNS = {
    "group": str,
    "name": str,
    "deaths": int,
    "accepted": int,
    "unreviewed": int,
    "percent": float,
    "ill_defined_percent": float,
}

_OTHER = Group("other", "Codes outside this list")
_NONE = Group("none", "No cause coded")
_TOTAL = Group("total", "All deaths")
# Each role's column, under this product's name for it and then a labelled file's.
_NAMES = {
    "underlying_cause": ("underlying_cause", "gold_underlying"),
    "codes": ("codes", "gold_codes"),
    "review": ("review",),
    "void": ("void",),
}


@dataclass
class _Tally:
    accepted: int = 0
    unreviewed: int = 0
    ill_defined: int = 0

    @property
    def deaths(self) -> int:
        return self.accepted + self.unreviewed


def tabulate(
    path: FilePath,
    *,
    count: str = "underlying",
    level: str = "chapter",
    by: str | Sequence[str] = (),
    hide_below: int = 0,
    **options: Unpack[ReadOptions],
) -> list[dict[str, Any]]:
    """Deaths in each group of causes, and their total, for each value of the columns `by`.

    `count` is "underlying", or "mention" to count a death once in each group that it has a code in.
    Counts from 1 to below `hide_below` become None, as do those that would give them away.
    """
    for name, value, choices in (("count", count, COUNTS), ("level", level, tuple(LEVELS))):
        if str(value) not in choices:
            raise InputError(f"Unknown {name} {value!r}. Choose from: {', '.join(choices)}.")
    by = [by] if isinstance(by, str) else list(by)
    named = options.get("columns") or {}
    names = {role: (named[role],) if role in named else usual for role, usual in _NAMES.items()}
    known = {plain_name(name) for role, usual in names.items() if role != "void" for name in usual}

    def score(cells: Sequence[str]) -> int:
        return CAUSE_SCORE * len(known & set(map(plain_name, cells)))

    with open_table(path, score, **options) as table:
        positions = {role: _position(table, usual) for role, usual in names.items()}
        needed = "underlying_cause" if count == "underlying" else "codes"
        if positions[needed] is None:
            raise InputError(
                f"{table.name}: no column {needed}. Give the output of `spacy-icd10 code`, without --long.\n"
                f"Columns: {list_columns(table.columns)}."
            )
        strata = [find_column(table.name, table.columns, name) for name in by]
        tallies = _count(table, positions, strata, count, LEVELS[str(level)])
    headings = unique_names([*COLUMNS, *(table.columns[i] for i in strata)])[len(COLUMNS) :]
    rows = []
    for stratum in sorted(tallies, key=lambda values: [_natural(value) for value in values]):
        for row in _rows(tallies[stratum], hide_below):
            if positions["review"] is None:
                row["accepted"] = row["unreviewed"] = None
            if positions["underlying_cause"] is None:
                row["ill_defined_percent"] = None
            rows.append(dict(zip(headings, stratum)) | row)
    return rows


def _position(table: Table, names: Sequence[str]) -> int | None:
    present = set(map(plain_name, table.columns))
    found = [name for name in names if name and plain_name(name) in present]
    return find_column(table.name, table.columns, found[0]) if found else None


def _natural(value: str) -> list[tuple[int, str]]:
    """Sorts 5-9 before 10-14."""
    return [(len(part), part) if i % 2 else (0, part) for i, part in enumerate(re.split(r"(\d+)", value))]


def _count(
    table: Table,
    positions: Mapping[str, int | None],
    strata: Sequence[int],
    count: str,
    group_of: Callable[[str], Group | None],
) -> dict[tuple[str, ...], dict[Group, _Tally]]:
    read = lru_cache(65536)(get_code_set("custom").read)
    underlying_at, codes_at, review_at, void_at = (positions[role] for role in _NAMES)
    tallies: dict[tuple[str, ...], dict[Group, _Tally]] = defaultdict(lambda: defaultdict(_Tally))
    voids = 0
    for row, cells in table.rows:
        if void_at is not None and cell_text(cells[void_at]).strip() == "1":
            voids += 1
            continue
        underlying = None
        if underlying_at is not None:
            underlying = read_code(cells[underlying_at], read, table.name, row, table.columns[underlying_at])
        codes: tuple[str, ...] = (underlying,) if underlying else ()
        if count == "mention" and codes_at is not None:
            codes += read_codes(cells[codes_at], read, table.name, row, table.columns[codes_at])
        accepted = review_at is None or is_missing(cell_text(cells[review_at]))
        ill_defined = underlying is not None and is_ill_defined(underlying)
        groups = tallies[tuple(cell_text(cells[i]).strip() for i in strata)]
        for group in ({group_of(code) or _OTHER for code in codes} or {_NONE}) | {_TOTAL}:
            tally = groups[group]
            tally.accepted += accepted
            tally.unreviewed += not accepted
            tally.ill_defined += ill_defined
    if voids:
        logger.warning("%s: void records, which are not deaths and are not counted: %d.", table.name, voids)
    return tallies or {(): {_TOTAL: _Tally()}}


def _rows(tallies: dict[Group, _Tally], least: int) -> Iterator[dict[str, Any]]:
    total = tallies.pop(_TOTAL)
    no_count, no_split, no_share = _hidden(tallies, total, least)
    listed = {group: rank for rank, group in enumerate([*chapters(), *selected_causes(), _OTHER, _NONE], 1)}
    for group in [*sorted(tallies, key=lambda group: (listed.get(group, 0), group.key)), _TOTAL]:
        tally = tallies.get(group, total)
        counted, split = group not in no_count, group not in no_split
        shared = group is _TOTAL and not no_share
        yield {
            "group": group.key,
            "name": group.name,
            "deaths": tally.deaths if counted else None,
            "accepted": tally.accepted if split else None,
            "unreviewed": tally.unreviewed if split else None,
            "percent": _percent(tally.deaths, total.deaths) if counted else None,
            "ill_defined_percent": _percent(tally.ill_defined, total.deaths) if shared else None,
        }


def _percent(part: int, whole: int) -> float | None:
    return round(100 * part / whole, 1) if whole else None


def _hidden(
    tallies: Mapping[Group, _Tally], total: _Tally, least: int
) -> tuple[set[Group], set[Group], bool]:
    """The groups whose deaths are hidden, those whose two parts are, and whether the ill-defined share is.

    No small count may be left as the difference between a total and the counts that are shown.
    """

    def small(*counts: int) -> bool:
        return any(0 < count < least for count in counts)

    if small(total.deaths):
        return {*tallies, _TOTAL}, {*tallies, _TOTAL}, True
    no_count = {group for group, tally in tallies.items() if small(tally.deaths)}
    # Hidden counts that add up to their own number would each be 1.
    hidden_deaths = sum(tallies[group].deaths for group in no_count)
    shown = [group for group in tallies if group not in no_count]
    if shown and no_count and (small(hidden_deaths) or hidden_deaths == len(no_count)):
        no_count.add(min(shown, key=lambda group: (tallies[group].deaths, group)))
    no_split = no_count | {
        group for group, tally in tallies.items() if small(tally.accepted, tally.unreviewed)
    }
    parts = [tallies[group] for group in no_split]
    if small(sum(tally.accepted for tally in parts), sum(tally.unreviewed for tally in parts)):
        no_split.add(_TOTAL)
    unseen = sum(tallies[group].ill_defined for group in no_count)
    return no_count, no_split, small(total.ill_defined, total.deaths - total.ill_defined, unseen)
