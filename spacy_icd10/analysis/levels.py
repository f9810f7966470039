"""The ways of putting a death into the rows of a table."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ..codes.groups import Group, group_in, groups_in
from ..codes.spelling import Ranges
from ..codes.titles import title

OTHER = Group("other", "Codes outside this list")
NONE = Group("none", "No cause coded")
ANY_OPIOID = Group("opioid", "Any opioid")

_OVERDOSES = Ranges("X40-X44, X60-X64, X85, Y10-Y14")
_INJURIES = Ranges("U01-U03, V01-Y36, Y85-Y87, Y89")
_DRUGS = Ranges("T36-T50")
_OPIOIDS = Ranges("T40.0-T40.4, T40.6")
# As NCHS calls them in its tables. Other drugs go by their titles.
_DRUG_NAMES = {
    "T40.1": "Heroin",
    "T40.2": "Natural and semisynthetic opioids",
    "T40.3": "Methadone",
    "T40.4": "Synthetic opioids other than methadone",
    "T40.5": "Cocaine",
    "T43.6": "Psychostimulants with abuse potential",
}
_QUERY_KEY = re.compile(r"(?:^|; )([a-z][a-z0-9_]*)(?=: |; |$)")


class Level(NamedTuple):
    """`groups` takes the causes that are counted and all the codes, and gives None for a death left out."""

    groups: Callable[[Sequence[str], Sequence[str]], set[Group] | None]
    list_name: str | None = None  # the list that orders the rows; without one, their keys do
    total: Group = Group("total", "All deaths")
    none: Group = NONE

    def order(self) -> dict[Group, int]:
        listed = groups_in(self.list_name) if self.list_name else []
        return {group: rank for rank, group in enumerate([*listed, ANY_OPIOID, OTHER, self.none], 1)}


def _each(group_of: Callable[[str], Group | None], list_name: str | None = None) -> Level:
    return Level(lambda causes, _: {group_of(code) or OTHER for code in causes}, list_name)


def _listed(name: str) -> Level:
    return _each(partial(group_in, name), name)


def _drugs(causes: Sequence[str], codes: Sequence[str]) -> set[Group] | None:
    if not any(code in _OVERDOSES for code in causes):
        return None
    drugs = {code[:5] for code in codes if code in _DRUGS}
    groups = {Group(code, _DRUG_NAMES.get(code) or title(code)) for code in drugs}
    return groups | {ANY_OPIOID} if any(code in _OPIOIDS for code in drugs) else groups


def _injuries(causes: Sequence[str], _: Sequence[str]) -> set[Group] | None:
    cells = {group_in("injuries", code) or (OTHER if code in _INJURIES else None) for code in causes}
    return {cell for cell in cells if cell} or None


def query_groups(cell: str) -> set[Group]:
    """The kinds of query in a cell. Their sentences may quote the certificate, so only keys are kept."""
    return {Group(key, key.replace("_", " ").capitalize()) for key in _QUERY_KEY.findall(cell.strip())}


LEVELS = {
    "chapter": _listed("chapters"),
    "category": _each(lambda code: Group(code[:3], title(code[:3]))),
    "code": _each(lambda code: Group(code, title(code))),
    "113": _listed("113_causes"),
    "130": _listed("130_causes")._replace(total=Group("total", "All infant deaths")),
    "who": _listed("who_causes"),
    "drug": Level(_drugs, None, Group("total", "All overdose deaths"), Group("none", "No drug coded")),
    "injury": Level(_injuries, "injuries", Group("total", "All injury deaths")),
}
QUERIES = Level(lambda causes, codes: set(), none=Group("none", "No query"))
