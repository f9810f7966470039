"""Which column holds what, from the names that offices give them."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache

from ..errors import InputError

LETTERS = "abcdefgh"
LINES = tuple(f"line_{letter}" for letter in LETTERS)
INTERVALS = tuple(f"interval_{letter}" for letter in LETTERS)
CAUSES = (*LINES, "part2", "text")
# What a cause column adds to a row's score as the header. Any other known column adds 1.
CAUSE_SCORE = 10

_CAUSE = (
    "(?:(?:immediate|primary|antecedent|underlying)?(?:causes?(?:ofdeath|dedeces|dudeces)?|cod)|deathcause)"
)
_TEXT = "(?:text|txt|literal|desc|description)?"
_PART1 = "(?:part(?:ie)?)?(?:1|i)"
_INTERVAL = "(?:approx(?:imate)?)?(?:interval|duration|onset(?:todeath)?(?:interval)?|intervalle|delai)"
_LINE = re.compile(f"(?:{_CAUSE}|dueto)?{_TEXT}(?:{_PART1})?(?:line|ligne|dueto)?(?:1|i)?([a-h1-8]){_TEXT}")
_LINE_INTERVAL = re.compile(f"{_INTERVAL}(.+)|(.+?){_INTERVAL}")

# Names are matched in lower case, without accents, spaces or punctuation.
_NAMES = {
    "id": "id|docid|fileno|sfn|key|identifiant|(?:death)?(?:cert|certificate|record|case|death|statefile)"
    "(?:id|key|no|num|number)|certificate",
    "age": "(?:decedents?)?age(?:atdeath)?(?:in)?(?:years|yrs)?|age(?:group|band|range)",
    "age_unit": "age(?:units?|type)",
    "sex": "(?:decedents?)?(?:sexe?|gender)(?:atdeath)?",
    "manner": "manner(?:ofdeath)?|deathmanner|mannerdeath|mod",
    "year": "year(?:ofdeath|coded)?|deathyear|dodyr|yod|annee",
    "date": "dateofdeath|deathdate|datedeath|dod|datededeces",
    "line_a": f"(?:immediate|direct)(?:{_CAUSE}){_TEXT}|causeimmediate|{_CAUSE}?part(?:ie)?(?:1|i){_TEXT}",
    "line_b": f"(?:antecedent|intermediate|intervening){_CAUSE}",
    "part2": f"(?:{_CAUSE}?(?:line)?(?:part(?:ie)?(?:2|ii)|ii|other)(?<!^other)"
    f"|(?:part(?:2|ii))?(?:{_CAUSE})?other(?:significant|sig|contributing)?(?:conditions?|causes?)(?:contributing.*)?"
    f"|(?:significant|contributing|contributory|secondary)(?:conditions?|factors?|{_CAUSE})){_TEXT}",
    "text": f"(?:primary|death)?(?:causes?(?:ofdeath|dedeces|dudeces)?|cod){_TEXT}"
    "|text|texte|literal|literaltext|rawtext|textline|linetext",
    "injury": "injury(?:desc|description|text)?|howinj|(?:describe|descriptionof)?how(?:the)?injuryoccurred",
    "line": "line(?:nb|id|no|num|number)?",
    "gold_codes": "goldcodes?",
    "gold_underlying": "goldunderlying(?:cause)?",
    "codes": "(?:icd|icd10)?codes|icd10(?:code)?",
    "underlying_cause": "underlying(?:cause(?:ofdeath)?)?(?:code)?|ucod|acmeuc",
}
_PATTERNS = {role: re.compile(pattern) for role, pattern in _NAMES.items()}
ROLES = tuple(dict.fromkeys([*_NAMES, *LINES, *INTERVALS]))


def plain_name(name: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", name[:200]).lower() if c.isalnum())


def _line_letter(plain: str) -> str | None:
    match = _LINE.fullmatch(plain)
    if match is None or len(plain) == 1 or plain.isdigit() or plain == "code":
        return None
    return LETTERS[int(match[1]) - 1] if match[1].isdigit() else match[1]


@lru_cache(4096)
def _role(plain: str) -> str | None:
    for role, pattern in _PATTERNS.items():
        if pattern.fullmatch(plain):
            return role
    if letter := _line_letter(plain):
        return f"line_{letter}"
    interval = _LINE_INTERVAL.fullmatch(plain)
    if interval and (
        letter := _line_letter("cause" + (line := interval[1] or interval[2])) or _line_letter(line)
    ):
        return f"interval_{letter}"
    return None


def header_score(cells: Sequence[str], named: Mapping[str, str] | None = None) -> int:
    """How much a row looks like the header of a table of certificates."""
    names = {plain_name(cell) for cell in cells} - {""}
    roles = {_role(name) for name in names} - {None}
    roles |= {role for role, name in (named or {}).items() if plain_name(name) in names}
    return sum(CAUSE_SCORE if role in CAUSES else 1 for role in roles)


def list_columns(columns: Sequence[str]) -> str:
    """Column names for a message. A file without a header has a certificate in their place."""
    if any(len(name) > 80 or re.fullmatch(r"[\d\s./:-]*\d\d[\d\s./:-]*", name) for name in columns):
        return "(not shown: the first row looks like data, not a header)"
    shown = ", ".join(" ".join(name.split()) or "(no name)" for name in columns[:60])
    return shown + (f" and {len(columns) - 60} more" if len(columns) > 60 else "")


def find_column(file: str, columns: Sequence[str], name: str) -> int:
    """The position of a column that the user named, in any case and spacing."""
    found = [i for i, column in enumerate(columns) if column == name]
    found = found or [i for i, column in enumerate(columns) if plain_name(column) == plain_name(name)]
    if len(found) != 1:
        fault = "more than one column" if found else "no column"
        raise InputError(f"{file}: {fault} named {name!r}. Columns: {list_columns(columns)}.")
    return found[0]


def _candidates(columns: Sequence[str]) -> list[str | None]:
    """Each column's role, with the names whose meaning depends on their neighbours settled."""
    names = [plain_name(column) for column in columns]
    roles = [_role(name) for name in names]
    due_to = [i for i, name in enumerate(names) if re.fullmatch(r"dueto(orasaconsequenceof)?\d?", name)]
    if any(role == "line_a" for i, role in enumerate(roles) if i not in due_to):
        for i, line in zip(due_to, LINES[1:]):
            roles[i] = line
    lettered = any(role == "line_a" and name.endswith("a") for name, role in zip(names, roles))
    for i, name in enumerate(names):
        if name == "id" and names[i - 1] in ("ic", "intervalic") and i:  # Ia, Ib, Ic, Id
            roles[i] = "line_d"
        elif lettered and name.endswith("2") and (name == "2" or roles[i] == "line_b") and i not in due_to:
            roles[i] = "part2"  # 1a, 1b, 2
        elif (
            name in LETTERS
            and len(name) == 1
            and {"a", "b"} <= set(names)
            and "line_a" not in map(_role, names)
        ):
            roles[i] = f"line_{name}"
    return roles


def find_roles(file: str, columns: Sequence[str], named: Mapping[str, str] | None = None) -> dict[str, int]:
    """The position of each role's column. `named` overrides what the names suggest."""
    named = named or {}
    if unknown := [role for role in named if role not in ROLES]:
        usual = (
            "id, age, sex, manner, year, line_a ... line_h, part2, text, injury, interval_a ... interval_h"
        )
        raise InputError(f"Unknown column role {unknown[0]!r}. The usual ones are: {usual}.")
    roles = {role: find_column(file, columns, name) for role, name in named.items() if name}
    rivals: dict[str, list[int]] = {}
    for position, role in enumerate(_candidates(columns)):
        if role and role not in named and position not in roles.values():
            rivals.setdefault(role, []).append(position)
    if "text" in roles:
        rivals = {role: found for role, found in rivals.items() if role not in LINES}
    elif "line_a" in roles or {"line_a", "line_b"} <= rivals.keys():
        rivals.pop("text", None)
    elif "line_a" in rivals and "text" in rivals:
        rivals["line_a"] += rivals.pop("text")
    for role, found in rivals.items():
        if len(found) > 1 and role in CAUSES:
            raise _unclear(
                file, columns, f"{list_columns([columns[i] for i in found])} could each be {role}", role
            )
        roles[role] = min(
            found, key=lambda i: (columns[i] != role, plain_name(columns[i]) != plain_name(role))
        )
    if "underlying_cause" in rivals and _may_be_a_line(columns, roles):
        name = columns[roles["underlying_cause"]]
        cause = f"{name} could be a line of Part I, or a code (role underlying_cause)"
        raise _unclear(file, columns, cause, next(line for line in LINES if line not in roles))
    return roles


def _may_be_a_line(columns: Sequence[str], roles: Mapping[str, int]) -> bool:
    """Beside "Immediate cause", "Underlying cause" may head the last line of Part I."""
    return (
        "line_a" in roles
        and plain_name(columns[roles["line_a"]]).startswith(("immediate", "direct"))
        and not {"codes", "gold_codes", "line_d"} & roles.keys()
        and not re.search("code|uc", plain_name(columns[roles["underlying_cause"]]))
    )


def require_cause(file: str, columns: Sequence[str], roles: Mapping[str, int]) -> None:
    # Without its first line, Part I is in a column whose name was not recognised.
    if "line_a" not in roles and "text" not in roles:
        raise _unclear(file, columns, "no header row, or no column for the cause of death", "line_a")


def _unclear(file: str, columns: Sequence[str], cause: str, role: str) -> InputError:
    return InputError(
        f"{file}: {cause}. Name it with --column {role}=NAME.\nColumns: {list_columns(columns)}."
    )
