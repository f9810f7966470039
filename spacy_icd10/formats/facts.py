"""A second table with each certificate's age, sex and other facts, joined on the id."""

import json
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from ..errors import InputError
from .columns import Found, find_columns, list_columns, listed, unclear
from .contents import settle_roles
from .names import AGE_PARTS, CAUSES, DATE_PARTS, plain_name, role_of
from .scratch import scratch_database
from .table import Named, Row, Table, cell_text, given_text, logger, row_error

FACT_ROLES = (
    *("age", "age_unit", *AGE_PARTS, "birth_date", *DATE_PARTS, "sex", "manner", "year", "date"),
    *("pregnancy", "tobacco", "transport_role", "injury_date", "injury", "part2"),
)
# Only these are taken, so that names in the second table stay there.
_JOINED = (*FACT_ROLES, "state", "void", "gold_codes", "gold_underlying")


def split_named(named: Named, main: Sequence[str], facts: Sequence[str]) -> tuple[Named, Named]:
    """The named columns of each table. One that neither has is left to the main table to report."""

    def has(columns: Sequence[str], names: str | Sequence[str]) -> bool:
        return set(map(plain_name, listed(names))) <= set(map(plain_name, columns))

    of_facts = {
        role: names for role, names in named.items() if role in ("id", *_JOINED) and has(facts, names)
    }
    theirs_alone = {role: "" for role, names in of_facts.items() if not has(main, names)}
    theirs_alone.pop("id", None)  # the main table has its own
    return {
        role: names for role, names in named.items() if role not in of_facts or has(main, names)
    } | theirs_alone, of_facts


def _key(cell: Any) -> str:
    """An id without what a spreadsheet changes."""
    text = given_text(cell).strip().removesuffix(".0")
    return (text.lstrip("0") or text[:1]) if text.isdigit() else text.casefold()


def join(table: Table, found: Found, facts: Table, named: Named) -> tuple[Table, Found]:
    """The table with the columns of facts that it lacks, and with its blank facts filled in."""
    names = ["-" if role_of(name) in CAUSES and role_of(name) != "part2" else name for name in facts.columns]
    theirs = find_columns(facts.name, names, named)
    settle_roles(facts.name, names, theirs, named, facts.first_cells())
    for each, roles in ((table, found), (facts, theirs)):
        if "id" not in roles:
            raise unclear(each.name, each.columns, "no column of ids to join the facts on", "id")
    taken = [(role, i) for role in _JOINED for i in theirs.get(role, ())]
    if not taken:
        raise InputError(
            f"{facts.name}: no column such as age or sex. Columns: {list_columns(facts.columns)}."
        )
    columns, joined, targets = list(table.columns), {role: list(at) for role, at in found.items()}, []
    for role, i in taken:
        if role not in found or role == "part2":
            joined.setdefault(role, []).append(len(columns))
            columns.append(facts.columns[i])
        targets.append(joined[role][-1])
    logger.info("%s: joined the columns %s.", facts.name, list_columns(facts.columns, [i for _, i in taken]))
    series = [role for role in ("year", "state") if role in found and role in theirs]
    blanks = [""] * (len(columns) - len(table.columns))

    def entries() -> Iterator[tuple[str, str, str]]:
        for _, cells in facts.rows:
            if key := _key(cells[theirs["id"][0]]):
                within = [_key(cells[theirs[role][0]]) for role in series]
                yield ascii(key), json.dumps(within), json.dumps([cell_text(cells[i]) for _, i in taken])

    def matching(rows: list[tuple[str, str]], number: int, cells: Sequence[Any]) -> list[str] | None:
        """Numbers start again each year and in each state, so those must agree too where given."""
        ours = [_key(cells[found[role][0]]) for role in series]
        fits = {
            row
            for within, row in rows
            if all(a == b or not (a and b) for a, b in zip(ours, json.loads(within)))
        }
        if len(fits) > 1:
            raise row_error(table.name, number, f"{facts.name} has several different rows with this id")
        return json.loads(fits.pop()) if fits else None

    def rows() -> Iterator[Row]:
        matched = missing = 0
        with scratch_database(facts.name) as database:
            database.execute("create table facts (id, series, cells, unique (id, series, cells))")
            stored = database.executemany("insert or ignore into facts values (?, ?, ?)", entries()).rowcount
            for number, cells in table.rows:
                key = ascii(_key(cells[found["id"][0]]))
                candidates = database.execute(
                    "select series, cells from facts where id = ?", [key]
                ).fetchall()
                row = copy(cells) if isinstance(cells, list) else list(cells)
                row += blanks
                values = matching(candidates, number, cells)
                matched, missing = matched + bool(values), missing + (not values)
                for target, value in zip(targets, values or ()):
                    if value and not given_text(row[target]):
                        row[target] = value
                yield number, row
        if missing and not matched:
            raise InputError(
                f"{facts.name}: none of its ids is in {table.name}. Name them with --column id=NAME."
            )
        if missing:
            logger.warning("%s: no row for %d of the certificates.", facts.name, missing)
        if stored > matched:
            logger.warning("%s: %d rows have no certificate in %s.", facts.name, stored - matched, table.name)

    # A cell that is filled in is text, whatever its column held.
    types = table.types and [str if i in targets else kind for i, kind in enumerate([*table.types, *blanks])]
    return replace(table, columns=columns, rows=rows(), types=types), joined
