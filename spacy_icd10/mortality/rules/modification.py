"""Steps SP6 and M1 to M3: how other conditions change the tentative cause (volume 2, 4.2.1 to 4.2.5)."""

from ...certificate import PART2
from .rulebook import Link
from .starting_point import find_starting_point
from .worksheet import Worksheet

Found = dict[
    int, tuple[Link, str]
]  # for each mention that changes the cause: the row, and the code that results
_REASONS = {"SP6": "obvious cause", "M1": "linkage", "M2": "specificity", "M4": "reason for procedure"}


def find_links(sheet: Worksheet) -> dict[str, Found]:
    """For each step, the mentions that would change the tentative cause."""
    found: dict[str, Found] = {}
    links_with, codes = sheet.cause.links_with, sheet.codes
    for i in sheet.order + sheet.aside if sheet.aside else sheet.order:
        links = links_with[codes[i]]
        if not links or i in sheet.parts or codes[i] == sheet.cause.code:
            continue
        for link in links:
            if link.result in ("other", "drop") and (i in sheet.used or i in sheet.aside):
                continue
            if link.place == "with" or _stands(sheet, i, link.place):
                code = _result(link.result, sheet.cause.code, codes[i])
                if code == sheet.cause.code:
                    break
                found.setdefault(link.step, {}).setdefault(i, (link, code))
    return found


def _stands(sheet: Worksheet, other: int, place: str) -> bool:
    level, own_level = sheet.levels[other], sheet.levels[sheet.at]
    if place == "beneath":
        return level == own_level or own_level < level < PART2
    if place == "after":
        return level >= own_level and not (sheet.durations and sheet.began_later(other, sheet.at))
    return level < own_level < PART2 and sheet.can_cause(sheet.at, other)


def _result(result: str, cause: str, other: str) -> str:
    if result == "other":
        return other
    if result == "keep":
        return cause
    if result == ".other":
        return cause[:3] + other[3:5]
    if result[0] == "+":
        return _with_complication(cause, _result(result[1:], cause, other))
    return cause[:3] + result if result[0] == "." else result


def _with_complication(cause: str, added: str) -> str:
    """Diabetes and HIV disease have a code for each kind of complication, and codes for several kinds."""
    if cause[0] == "E":
        return added if cause[4:5] in ("", "8", "9", added[4:5]) else f"{cause[:3]}.7"
    if cause[:3] not in ("B20", "B21", "B22") or cause[:5] == added[:5]:
        return added
    if added[:3] in ("B23", "B24"):
        return cause
    return f"{cause[:3]}.7" if cause[:3] == added[:3] else "B22.7"


def apply_obvious_cause(sheet: Worksheet, found: Found) -> bool:
    """SP6: the first obvious cause of the tentative cause takes its place.

    M3: so it does after a modification, unless the certifier said what the modified cause was due to.
    """
    name = "SP6"
    if sheet.steps[-1].name[0] == "M":
        if _has_stated_cause(sheet):
            return False
        name = "M3"
    at = next(iter(found))
    _apply(sheet, name, at, *found[at])
    return True


def _has_stated_cause(sheet: Worksheet) -> bool:
    levels, at = sheet.levels, sheet.at
    return any(
        levels[at] < levels[i] < PART2 and not sheet.conditions[i].is_ill_defined and sheet.can_cause(i, at)
        for i in sheet.order
    )


def apply_modification(sheet: Worksheet, name: str, found: Found) -> bool:
    """M1 (linkage), M2 (specificity) or M4 (procedures). False if the tentative cause was set aside."""
    at = next(iter(found))
    if len(found) > 1 and sheet.book.convention == "us":
        at = _first_reselected(sheet, found)
    link, code = found[at]
    if code == "drop":
        sheet.set_aside(name, "gives way", link.source)
        return False
    _apply(sheet, name, at, link, code)
    return True


def _first_reselected(sheet: Worksheet, found: Found) -> int:
    """Where WHO takes the first-mentioned of several links, NCHS takes the one to be selected next."""
    order = [i for i in sheet.order if i not in sheet.used]
    while order:
        at = find_starting_point(sheet, order)[1]
        if at in found:
            return at
        order = [i for i in order if sheet.codes[i] != sheet.codes[at]]
    return next(iter(found))


def _apply(sheet: Worksheet, name: str, at: int, link: Link, code: str) -> None:
    if link.result == "other":
        sheet.move(name, at, _REASONS[link.step], link.source)
    else:
        sheet.combine(name, at, code, link.source)
