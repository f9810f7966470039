"""Which figures of a table to hide, so that no small count can be worked out.

The reader is assumed to know this method. For every hidden count, another set of deaths that differs in
that count gives the same table. docs/tabulating.md has the argument.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..codes.groups import Group


@dataclass
class Count:
    """The deaths in one row of a table."""

    deaths: int = 0
    unreviewed: int = 0
    ill_defined: int = 0
    by_age: dict[int, int] = field(default_factory=dict)  # under the first year of each age band


class Hidden(NamedTuple):
    groups: frozenset[Group] = frozenset()  # whose deaths are hidden
    splits: frozenset[Group] = frozenset()  # whose accepted and unreviewed are; if any, the total's are too
    total: bool = False
    ill_defined: bool = False
    rows: bool = False  # no group is large enough to show, so none is named


def hide(counts: Mapping[Group, Count], total: int, below: int, overlapping: bool, none: Group) -> Hidden:
    """What to hide in one table, whose groups come in the order of its rows.

    If `overlapping`, a death may be in several groups, but one in the group `none` is in no other.
    """
    if below < 2:
        return Hidden()
    below = max(below, 3)  # a count known to be from 1 to 1 is not hidden

    def has_small_part(whole: int, part: int) -> bool:
        return 0 < part < below or 0 < whole - part < below

    # What the method gives away about each hidden count: the least and the most that it can be.
    bounds = {group: (1, below - 1) for group, count in counts.items() if count.deaths < below}
    bands = {
        group: (count.deaths // below).bit_length() for group, count in counts.items() if group not in bounds
    }
    if bounds and bands:
        # Taking the smallest large group would tell that it is no larger than any that is shown.
        cover = min(bands, key=bands.__getitem__)
        bounds[cover] = (below << bands[cover] - 1, (below << bands[cover]) - 1)
    splits = {*bounds, *(g for g, count in counts.items() if has_small_part(count.deaths, count.unreviewed))}
    shown = {group: count.deaths for group, count in counts.items() if group not in bounds}
    return Hidden(
        groups=frozenset(bounds),
        splits=frozenset(counts if overlapping and splits else splits),
        total=bool(bounds) and (total < below or _pins_down(total, shown, bounds, none)),
        ill_defined=bool(bounds) or any(has_small_part(c.deaths, c.ill_defined) for c in counts.values()),
        rows=bool(bounds) and not bands,
    )


def _pins_down(
    total: int, shown: Mapping[Group, int], bounds: Mapping[Group, tuple[int, int]], none: Group
) -> bool:
    """Whether the total would leave the hidden counts too little room.

    It includes the totals next to those that leave none, or hiding the total would itself give them away.
    """
    rest = total - sum(shown.values())
    least, most = map(sum, zip(*bounds.values()))
    floors = {**shown, **{group: low for group, (low, _) in bounds.items()}}
    # Where groups overlap, the total also caps each of them.
    least_total = floors.pop(none, 0) + max(floors.values(), default=0)
    return rest in (least, least + 1) or rest >= most - 1 or total <= least_total + 1
