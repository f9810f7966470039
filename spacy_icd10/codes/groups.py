"""Groups of codes that statistics are published in."""

from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from .spelling import Ranges


class Group(NamedTuple):
    key: str
    name: str


@cache
def _table(name: str) -> list[tuple[Group, Ranges]]:
    rows = (files(__package__) / f"data/{name}.tsv").read_text("utf-8").splitlines()[1:]
    return [(Group(key, label), Ranges(codes)) for key, label, codes in (row.split("\t") for row in rows)]


@lru_cache(65536)
def group_in(table: str, code: str) -> Group | None:
    """The first row of a list in data/ that holds the code."""
    return next((group for group, ranges in _table(table) if code in ranges), None)


def groups_in(table: str) -> list[Group]:
    return [group for group, _ in _table(table)]


def chapters() -> list[Group]:
    return groups_in("chapters")


def chapter(code: str) -> Group | None:
    return group_in("chapters", code)


def selected_causes() -> list[Group]:
    return groups_in("113_causes")


def selected_cause(code: str) -> Group | None:
    """The code's place among NCHS's 113 selected causes, with COVID-19 apart. Injuries (S, T) have none."""
    return group_in("113_causes", code)


def rankable_cause(code: str) -> Group | None:
    """The code's place among the commoner of the causes that NCHS ranks as leading causes of death."""
    return group_in("rankable", code)


def unsuitable_kind(code: str) -> str | None:
    """ "ill-defined", "intermediate" or "nonspecific" if the code makes a poor underlying cause."""
    group = group_in("unsuitable", code)
    return group.key if group else None


def is_ill_defined(code: str) -> bool:
    return unsuitable_kind(code) == "ill-defined"
