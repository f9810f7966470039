"""Judging columns by what they hold, since no list of names is complete."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any

from .. import values
from ..errors import InputError
from ..values.durations import years_in
from .columns import Found, shown_names, unclear
from .medical_words import adds_words, is_medical, medical_share
from .names import CAUSES, INTERVALS, LINES, SECTION, is_unnamed, plain_name, role_of
from .table import Named, filled, given_text

Sample = Sequence[Sequence[Any]]

# A column reads like causes if this share of its cells does. Real lines reach about twice that.
_MEDICAL = 0.4
_ENOUGH_CELLS = 50
_CODE = re.compile(r"\*?[A-Z]\d\d", re.I)
# Columns that often hold medical words, and never a line of the certificate.
_NO_CAUSE = re.compile(
    "^(gold|input|must|override|review|query|expected|official)|^(kind|words|rule|trace|standardtext|textline)$"
    "|(type|title|reason|name)$|categor|group|chapter|class|mechanism|(icd|ucod|code|113).*(desc|label|text)"
    "|place|(?<!toxi)city|county|address|facility|hospital|location|occupation|industry|specialty|certifier"
)
# These outweigh them, as in "Condition name" and "Hospital diagnosis".
_MAYBE_CAUSE = re.compile(
    "^(?!gold|input|official|.*icd).*(condition|diagnos|dueto|consequen|contribut|comorbid)"
)
# These names may mean something else: "Mode" of transport, or "Tobacco" in packs a day.
_VAGUE: dict[str, tuple[str, Callable[[str], object]]] = {
    "manner": ("mode.*|circonstance.*|typededeces", values.read_manner),
    "tobacco": (".*", values.read_tobacco),
    "injury_date": (".*", values.read_date),
    "birth_date": (".*", values.read_date),
}


def _readable_share(texts: Sequence[str], read: Callable[[str], object]) -> float:
    readable = 0
    for text, count in Counter(texts).items():
        with suppress(ValueError):
            read(text)
            readable += count
    return readable / len(texts) if texts else 1.0


def _are_intervals(texts: Sequence[str]) -> bool:
    return 2 * sum(values.read_interval(text) is not None and not is_medical(text) for text in texts) > len(
        texts
    )


def settle_roles(file: str, columns: Sequence[str], found: Found, named: Named, sample: Sample) -> None:
    """Correct the roles that the names gave, by the first rows."""
    for role, (names, read) in _VAGUE.items():
        if role in found and role not in named and re.fullmatch(names, plain_name(columns[found[role][0]])):
            texts = filled(sample, found[role][0])[: 2 * _ENOUGH_CELLS]
            if _readable_share(texts, read) < 0.5:
                del found[role]
    taken = {position for positions in found.values() for position in positions}
    if "age" in found and "age_unit" not in {*found, *named}:
        for position in sorted(set(range(len(columns))) - taken, key=lambda i: abs(i - found["age"][0]))[:2]:
            units = set(filled(sample, position))
            is_beside = abs(position - found["age"][0]) == 1 or "age" in plain_name(columns[position])
            if is_beside and all(map(years_in, units)) and any(len(unit) > 2 for unit in units):
                found["age_unit"] = [position]
    for role in ("text", *LINES, "part2"):
        for position in found.get(role, [])[:]:
            if position in taken:
                _adopt_unnamed(columns, found, sample, role, position, taken)
    if "underlying_cause" in found and "underlying_cause" not in named:
        _settle_underlying(file, columns, found, sample)


def _adopt_unnamed(
    columns: Sequence[str], found: Found, sample: Sample, role: str, start: int, taken: set[int]
) -> None:
    """A heading that is merged over several columns leaves all but the first without a name."""
    end = start + 1
    while end < len(columns) and end not in taken and is_unnamed(columns[end]):
        end += 1
    is_section = SECTION.fullmatch(plain_name(columns[start])) is not None
    line = LINES.index(role) if role in LINES else 0
    for position in range(start + 1, end):
        texts = filled(sample, position)[:_ENOUGH_CELLS]
        if role != "part2" and _are_intervals(texts):
            found.setdefault(INTERVALS[line], [position])
            continue
        # Notes often stand in an unnamed column too, but after the last heading.
        is_enclosed = end < len(columns) and any(re.search(r"[^\W\d]{2}", text) for text in texts)
        if medical_share(texts) < _MEDICAL / 2 and not (is_section and (is_enclosed or not texts)):
            continue
        if role == "part2":
            found[role].append(position)
        elif line + 1 < len(LINES) and not found.keys() & LINES[line + 1 :]:
            line += 1
            found[LINES[line]] = [position]


def _settle_underlying(file: str, columns: Sequence[str], found: Found, sample: Sample) -> None:
    """Beside "Immediate cause", "Underlying cause" may head the last line of Part I."""
    (position,) = found["underlying_cause"]
    name, texts = plain_name(columns[position]), filled(sample, position)
    first = plain_name(columns[found["line_a"][0]]) if "line_a" in found else ""
    if not re.search("immediate|direct", first) or all(map(_CODE.match, texts)) or re.search("code|uc", name):
        return
    free = [line for i, line in enumerate(LINES) if not found.keys() & LINES[i:]]
    before = plain_name(columns[position - 1])
    # The French form calls its last line so, and an intermediate cause needs one below it.
    if free and (name.startswith("causeinitiale") or re.match("interm|interven|anteced", before)):
        found[free[0]] = found.pop("underlying_cause")
    elif free and not {"codes", "gold_codes", "line_d"} & found.keys():
        cause = (
            f"{shown_names(columns)[position]} could be a line of Part I, or a code (role underlying_cause)"
        )
        raise unclear(file, columns, cause, free[0])


class UnusedColumns:
    """Stops at a column that is not read but holds causes: the rest would be coded wrongly, and accepted."""

    def __init__(self, file: str, columns: Sequence[str], found: Found, named: Named) -> None:
        self._file, self._columns, self._found = file, columns, found
        self._read = [i for role in (*CAUSES, "injury") for i in found.get(role, ())]
        used = {i for role, at in found.items() for i in at if role != "underlying_cause" or role in named}
        # To give a role to another column, or to none, is to leave its usual one out on purpose.
        left_out = {*named, *(LINES if "text" in named else ()), *(["text"] if "line_a" in named else ())}
        self._doubtful = {
            i: [0, 0]  # the cells with text, and those of them that read like a further cause
            for i, name in enumerate(columns)
            if i not in used
            and role_of(name) not in left_out
            and (_MAYBE_CAUSE.match(plain_name(name)) or not _NO_CAUSE.search(plain_name(name)))
        }

    def check(self, rows: Sample) -> None:
        """Call this for every block of rows: a column may be empty for thousands of them."""
        for position, counts in list(self._doubtful.items()):
            if not any(map(itemgetter(position), rows)):
                continue
            cells = [(text, row) for row in rows if (text := given_text(row[position]))]
            if self._is_a_category([text for text, _ in cells], rows):
                cells = [("", row) for _, row in cells]
            for text, row in cells[: 2 * _ENOUGH_CELLS]:
                counts[0] += 1
                counts[1] += is_medical(text) and adds_words(
                    text, " ".join(given_text(row[i]) for i in self._read)
                )
            if counts[1] and counts[1] >= _MEDICAL * counts[0]:
                raise self._error(position)
            if counts[0] >= _ENOUGH_CELLS:
                del self._doubtful[position]

    def _is_a_category(self, texts: Sequence[str], rows: Sample) -> bool:
        """Whether nearly every row has one of a few values, while the causes vary far more."""
        kinds = len(set(texts))
        if kinds > 20 or len(texts) < 0.9 * len(rows):
            return False
        return len({given_text(row[i]) for row in rows for i in sorted(self._read)[:1]}) >= 4 * kinds

    def _error(self, position: int) -> InputError:
        name = shown_names(self._columns)[position]
        line = next((line for line in LINES[1:] if line not in self._found), LINES[-1])
        return InputError(
            f"{self._file}: the column {name.removeprefix('column ')} is not used, "
            f"but reads like causes of death. Give it a role, as in --column {line}='{name}' "
            f"or part2='{name}', or leave it out with --column ignore='{name}'."
        )
