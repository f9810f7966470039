"""Which column holds what, from the header as a whole, and how to name columns in a message."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ..errors import InputError
from .medical_words import is_medical
from .names import (
    AGE_GROUP,
    AGE_PARTS,
    BARE_INTERVAL,
    CAUSES,
    FOLLOWING,
    INTERVALS,
    LETTERS,
    LINES,
    ROLES,
    is_unnamed,
    plain_name,
    role_of,
)
from .table import Named

__all__ = [
    "CAUSE_SCORE",
    "INTERVALS",
    "LINES",
    "Found",
    "find_column",
    "find_columns",
    "find_roles",
    "header_score",
    "list_columns",
    "listed",
    "plain_name",
    "require_cause",
    "shown_names",
    "unclear",
]

# The positions of each role's columns. Only the roles in _SPREAD can have several.
Found = dict[str, list[int]]

# What a cause column adds to a row's score as the header. Any other known column adds 1.
CAUSE_SCORE = 10

_SPREAD = ("part2", "codes", "gold_codes", "ignore")
_NUMBER = re.compile(r"[\d\s./:-]*\d\d[\d\s./:-]*")
_MOST_LISTED = 60
_SHORT_AGES = {"agem": "age_months", "agew": "age_weeks", "aged": "age_days", "ageh": "age_hours"}


def listed(names: str | Sequence[str]) -> list[str]:
    """The columns that a user gives to one role."""
    return [name for name in ([names] if isinstance(names, str) else names) if name]


def header_score(cells: Sequence[str], named: Named | None = None) -> int:
    """How much a row looks like the header of a table of certificates."""
    roles = set(map(role_of, cells)) - {None}
    if named:
        names = set(map(plain_name, cells)) - {""}
        roles |= {role for role, given in named.items() if names & set(map(plain_name, listed(given)))}
    return sum(CAUSE_SCORE if role in CAUSES else 1 for role in roles)


def _is_surely_a_header(columns: Sequence[str]) -> bool:
    """A first row of data can hold a known name by chance, such as the state IA or the surname Cod."""
    known = {role: len(plain_name(name)) for name in columns if (role := role_of(name))}
    unknown = [name for name in columns if not role_of(name)]
    if any(len(name) > 80 or _NUMBER.fullmatch(name) for name in unknown):
        return False
    if len(known) > 2:
        return True
    return not any(map(is_medical, unknown)) and (
        max(known.values(), default=0) > 4 or sum(known.values()) > 4
    )


def shown_names(columns: Sequence[str]) -> list[str]:
    """What a message may call each column of a whole header. A row that may be data is never quoted."""
    is_sure = _is_surely_a_header(columns)
    return [
        " ".join(name.split()) if name.strip() and (is_sure or role_of(name)) else f"column {position}"
        for position, name in enumerate(columns, 1)
    ]


def list_columns(columns: Sequence[str], positions: Iterable[int] | None = None) -> str:
    """The names of a whole header, or of these columns in it, for a message."""
    names = shown_names(columns)
    if positions is None and not _is_surely_a_header(columns) and not any(map(role_of, columns)):
        return f"{len(columns)} (not shown: the first row looks like data, or has no known name)"
    names = names if positions is None else [names[i] for i in positions]
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def find_column(file: str, columns: Sequence[str], name: str) -> int:
    """The position of a column that the user named, in any case and spacing, or as "column 3"."""
    plain = plain_name(name)
    found = [i for i, column in enumerate(columns) if column == name]
    found = found or [i for i, column in enumerate(columns) if plain_name(column) == plain]
    found = found or [
        i for i, column in enumerate(columns) if plain == f"column{i + 1}" and not is_medical(column)
    ]
    if len(found) != 1:
        fault = "more than one column" if found else "no column"
        raise InputError(f"{file}: {fault} named {name!r}. Columns: {list_columns(columns)}.")
    return found[0]


def _continue_part1(names: Sequence[str], roles: list[str | None], has_first: bool) -> None:
    """Give columns such as "Due to 1" the lines after the one with the immediate cause."""
    following = {i: match[1] or "" for i, name in enumerate(names) if (match := FOLLOWING.fullmatch(name))}
    others = {role for i, role in enumerate(roles) if i not in following}
    if not (has_first or others & {"line_a", "text"}):
        return
    if "a" not in following.values():  # a letter is the line's own
        others |= {f"line_{mark}" for mark in following.values()}
        following = {i: mark for i, mark in following.items() if not mark.isalpha()}
    # Numbers order the columns of one name, and those of different names stay in the order of the file.
    order = list(following)
    if len({names[i].removesuffix(mark) for i, mark in following.items()}) == 1:
        order.sort(key=lambda i: following[i].zfill(2))
    free = [line for line in LINES[1:] if line not in others]
    for place, i in enumerate(order):
        roles[i] = free[place] if place < len(free) else LINES[-1]


def _candidates(columns: Sequence[str], has_first: bool) -> list[str | None]:
    """Each column's role, with the names whose meaning depends on their neighbours settled."""
    names = [plain_name(column) for column in columns]
    roles = list(map(role_of, columns))
    lettered = any(role == "line_a" and name.endswith("a") for name, role in zip(names, roles))
    has_letters = {"a", "b"} <= set(names) and "line_a" not in roles
    units = {
        i: role
        for i, name in enumerate(names)
        for role, unit in AGE_PARTS.items()
        if re.fullmatch(unit, name)
    }
    for i, name in enumerate(names):
        before = (roles[i - 1] or "") if i else ""
        if name == "id" and names[i - 1] in ("ic", "intervalic") and i:  # Ia, Ib, Ic, Id
            roles[i] = "line_d"
        elif lettered and name.endswith("2") and (name == "2" or roles[i] == "line_b"):
            roles[i] = roles[i] if FOLLOWING.fullmatch(name) else "part2"  # 1a, 1b, 2
        elif has_letters and len(name) == 1 and name in LETTERS:
            roles[i] = f"line_{name}"
        elif name in _SHORT_AGES and "agey" in names:
            roles[i] = _SHORT_AGES[name]
        elif name in ("years", "yrs", "ans", "annees") and (i + 1 in units or before == "age"):
            roles[i] = "age"
        elif (
            i in units
            and name not in ("month", "day", "hour", "minute", "jour", "heure")
            and before[:3] == "age"
        ):
            roles[i] = units[i]
    _continue_part1(names, roles, has_first)
    bare = [i for i, name in enumerate(names) if i and BARE_INTERVAL.fullmatch(name)]
    if any(not names[i][-1].isdigit() for i in bare) and "line" not in roles:  # "Interval" after each line
        for i in bare:
            line = "line_a" if roles[i - 1] == "text" else roles[i - 1]
            roles[i] = INTERVALS[LINES.index(line)] if line in LINES else None
    return roles


def _named_columns(file: str, columns: Sequence[str], named: Named) -> Found:
    found: Found = {}
    for role, names in named.items():
        if role not in ROLES:
            usual = "id, age, sex, manner, year, line_a ... line_h, part2, text, injury, interval_a ..."
            raise InputError(f"Unknown column role {role!r}. The usual ones are: {usual}.")
        if len(listed(names)) > 1 and role not in _SPREAD:
            raise InputError(f"Only one column can be {role}.")
        if positions := [find_column(file, columns, name) for name in listed(names)]:
            found[role] = positions
    return found


def find_columns(file: str, columns: Sequence[str], named: Named | None = None) -> Found:
    """The columns of each role, from their names. `named` overrides what the names suggest."""
    named = named or {}
    found = _named_columns(file, columns, named)
    taken = {position for positions in found.values() for position in positions}
    rivals: Found = {}
    for position, role in enumerate(_candidates(columns, "line_a" in found or "text" in found)):
        if role and role not in named and position not in taken:
            rivals.setdefault(role, []).append(position)
    if "text" in found:
        rivals = {role: positions for role, positions in rivals.items() if role not in LINES}
    elif "line_a" in found:
        rivals.pop("text", None)
    elif "line_a" in rivals and "text" in rivals:
        # "Primary Cause" comes before "Primary Cause Line A". Any other text is not known to be a line.
        first, texts = plain_name(columns[rivals["line_a"][0]]), rivals.pop("text")
        if leading := [i for i in texts if first.startswith(plain_name(columns[i]))]:
            rivals["text"] = leading
        elif "line_b" not in rivals:
            rivals["line_a"] += texts
    for role, positions in rivals.items():
        if role == "part2":
            found[role] = positions
        elif len(positions) > 1 and role in CAUSES:
            raise unclear(file, columns, f"{list_columns(columns, positions)} could each be {role}", role)
        else:
            found[role] = [min(positions, key=lambda i: _rank(columns[i], role))]
    return found


def _rank(name: str, role: str) -> tuple[bool, ...]:
    plain = plain_name(name)
    is_vague = bool(AGE_GROUP.fullmatch(plain)) or plain.startswith(("mode", "circonstance", "numero"))
    return name != role, plain != plain_name(role), is_vague


def find_roles(file: str, columns: Sequence[str], named: Named | None = None) -> dict[str, int]:
    """The position of each role's column, or of its first."""
    return {role: positions[0] for role, positions in find_columns(file, columns, named).items()}


def require_cause(file: str, columns: Sequence[str], roles: Mapping[str, object], named: Named) -> None:
    """Without its first line, Part I is in a column whose name was not recognised."""
    first = roles.keys() & {"line_a", "text", "code_line"}
    is_chance = (
        len(roles) < 3
        and not first & named.keys()
        and any(is_medical(name) for name in columns if not role_of(name) and not is_unnamed(name))
        and all(len(plain_name(name)) < 5 for name in columns if role_of(name))
    )
    if not first or is_chance:
        raise unclear(file, columns, "no header row, or no column for the cause of death", "line_a")


def unclear(file: str, columns: Sequence[str], cause: str, role: str) -> InputError:
    return InputError(
        f"{file}: {cause}. Name it with --column {role}=NAME.\nColumns: {list_columns(columns)}."
    )
