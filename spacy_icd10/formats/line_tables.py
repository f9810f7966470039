"""Tables with one row a line of a certificate, such as Iris's MedCod and CLEF's, folded to one row each."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, pairwise
from operator import itemgetter
from unicodedata import normalize

from ..errors import InputError
from ..values.words import plain
from . import iris
from .columns import Found, shown_names
from .names import BARE_INTERVAL, CAUSES, INTERVALS, LINES, plain_name
from .scratch import scratch_database
from .table import Named, Row, Table, cell_text, given_text, row_error, row_size

_SLOTS = (*LINES[:5], "part2")
_PART2 = 5
_LARGEST = 100_000_000  # bytes, in the rows of one certificate
_CLEF_UNITS = {"1": "minutes", "2": "hours", "3": "days", "4": "months", "5": "years"}
_PARTS = {name: part for part, names in ((1, "1|i"), (2, "2|ii")) for name in names.split("|")}
# Certificate numbers start again in each of these.
_SERIES = re.compile(
    "(?:registration|reg|event|file|data)?(?:year|yr)(?:coded|ofregistration)?"
    "|(?:county|country|province|region|district|office|registry|departement)(?:code|id|ofdeath)?"
)
# With one of these, a line may take several rows.
_RANKS = re.compile("(?:cause)?rank|position|pos|seq(?:uence)?(?:no|number)?|order|standardtext")
_LINE_MARK = re.compile("[1i]?[a-e]|[0-6]|ii")

Lines = list[tuple[int, list[str]]]


def is_line_table(roles: Mapping[str, object]) -> bool:
    return "id" in roles and all(roles.keys() & pair for pair in ({"line", "part"}, {"text", "code_line"}))


def refuse_unnamed_lines(table: Table, found: Found, named: Named) -> None:
    """Stops at a table with one row a line but no column known to number them, whose rows are no deaths."""
    causes = [position for role in CAUSES for position in found.get(role, ())]
    if len(causes) > 1 or "id" not in found or named.keys() & {"id", "line"} or is_line_table(found):
        return
    rows = [list(map(given_text, cells)) for cells in table.first_cells()]
    at, fix = found["id"][0], "If each row is a certificate, give --column line="
    bare = [row for row in rows if row[causes[0]] and sum(map(bool, row)) == 1]
    if len(bare) > len(rows) / 5 and rows[0][at] and len(rows) > 2:
        raise InputError(
            f"{table.name}: many rows have a cause and no id, as under a merged cell. "
            f"If they are further lines of a certificate, add a column line with a, b, c and II. {fix}."
        )
    pairs = [(upper, lower) for upper, lower in pairwise(rows) if lower[at] in ("", upper[at])]
    unused = set(range(len(table.columns))).difference(*found.values())
    for i in sorted(unused) if len(pairs) > len(rows) / 5 else ():
        if all(upper[i] != lower[i] and _LINE_MARK.fullmatch(_label(lower[i])) for upper, lower in pairs):
            name = shown_names(table.columns)[i]
            raise InputError(
                f"{table.name}: {name} seems to number the lines of each certificate. "
                f"If it does, give --column line='{name}'. {fix}."
            )


def clef_interval(kind: str, amount: str) -> str:
    return f"{amount} {_CLEF_UNITS[kind]}" if amount and kind in _CLEF_UNITS else ""


def _same_id(cell: str) -> str:
    """An id in one spelling, or "" for a spreadsheet's error in its place."""
    text = cell.strip().removesuffix(".0")
    return "" if re.fullmatch(r"#[A-Z/0]+[!?]", text) else normalize("NFKC", text)


@lru_cache(256)
def _label(cell: str) -> str:
    return re.sub("^(?:part(?:ie)?|line|ligne)", "", plain_name(plain(cell[:40]).removesuffix(".0")))


def _joined(cells: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(cell for cell in cells if cell.strip()))


class _Folder:
    def __init__(self, table: Table, found: Found) -> None:
        self.table, self.names = table, [plain_name(column) for column in table.columns]
        self.at = at = {role: positions[0] for role, positions in found.items()}
        self.numbering = self.names[at["line"]] if "line" in at else ""
        self.clef_times = [self.names.index(name) for name in ("inttype", "intvalue") if name in self.names]
        self.times = [
            i for i, name in enumerate(self.names) if BARE_INTERVAL.fullmatch(name.removesuffix("line"))
        ]
        per_line = {at.get("line"), at.get("part"), *self.clef_times, *self.times}
        # Codes take the place of a line's text, which then stays as a column of its own.
        per_line |= {at.get("code_line", at.get("text"))}
        self.kept = [i for i in range(len(self.names)) if i not in per_line]
        self.added = [*_SLOTS, *(INTERVALS[:5] if self.clef_times or self.times else ())]
        if self.numbering == "lineid":  # a submission gives Part II the number that it came with
            self.added.append("part2_line")
        self.series = [at[role] for role in ("year", "state", "date") if role in at]
        self.series += [i for i, name in enumerate(self.names) if _SERIES.fullmatch(name)]
        self.is_ranked = any(map(_RANKS.fullmatch, self.names))

    def _keyed(self) -> Iterator[tuple[int, str, str | None, str]]:
        """Each row with its id and series. Merged cells leave those blank below a certificate's first row."""
        identifier, series = "", [""] * len(self.series)
        for number, cells in self.table.rows:
            texts = list(map(cell_text, cells))
            own_id = _same_id(given_text(texts[self.at["id"]]))
            # A first line without an id could as well be another certificate's.
            if not own_id and (not identifier or self._is_first(texts)):
                raise row_error(self.table.name, number, "no id, so the line's certificate is unknown")
            if own_id and own_id != identifier:
                identifier, series = own_id, [""] * len(series)
            series = [given_text(texts[i]).strip() or last for i, last in zip(self.series, series)]
            yield number, ascii(identifier), ascii(series) if any(series) else None, json.dumps(texts)

    def _is_first(self, cells: Sequence[str]) -> bool:
        firsts = ("a", "1a", "ia", "0" if self.numbering == "linenb" else "1")
        return self._cell(cells, "line") in firsts and _PARTS.get(self._cell(cells, "part")) != 2

    def _cell(self, cells: Sequence[str], role: str) -> str:
        return _label(cells[self.at[role]]) if role in self.at else ""

    def _certificates(self) -> Iterator[Lines]:
        """The rows of each certificate, in order of first appearance. They may lie far apart."""
        with scratch_database(self.table.name) as database:
            database.execute("create table lines (number, id, series, cells)")
            database.executemany("insert into lines values (?, ?, ?, ?)", self._keyed())
            key = "id || coalesce(series, min(series) over (partition by id), '')" if self.series else "id"
            rows = database.execute(
                "select key, number, cells "
                f"from (select rowid as place, {key} as key, number, cells from lines) "
                "order by min(place) over (partition by key), place"
            )
            for _, group in groupby(rows, itemgetter(0)):
                lines, size = [], 0
                for _, number, cells in group:
                    lines.append((number, texts := json.loads(cells)))
                    if (size := size + row_size(texts)) > _LARGEST:
                        cause = "more rows share this id than fit in memory. Is it the column of ids?"
                        raise InputError(f"{self.table.name}, row {number}: {cause}")
                yield lines

    def _slot(self, label: str, has_letters: bool, labels: Collection[str], has_parts: bool) -> int | None:
        if letter := re.fullmatch("[1i]?([a-e])", label):
            return "abcde".index(letter[1])
        if re.fullmatch("(?:ii|2(?=[a-e]))[a-e]?", label) or (label in ("2", "other") and has_letters):
            return _PART2
        if not re.fullmatch("[0-9]{1,2}", label):
            return None
        slot = int(label) - (self.numbering != "linenb")  # Iris counts from 0
        # CLEF's Part II is line 5 in French and 6 in American files.
        if self.numbering == "lineid" and slot >= 4 and not has_parts:
            return 4 if slot == 4 and "6" in labels else _PART2
        return slot if 0 <= slot <= _PART2 - has_parts else None

    def _slots(self, lines: Lines) -> list[Lines]:
        labels = [self._cell(cells, "line" if "line" in self.at else "part") for _, cells in lines]
        distinct = set(labels)
        has_letters = any(label[-1:] == "a" for label in distinct)
        slots: list[Lines] = [[] for _ in _SLOTS]
        part = unnumbered = 0
        for (number, cells), label in zip(lines, labels):
            written = self._cell(cells, "part")
            part = _PARTS.get(written, 0) if written else part
            slot: int | None
            if part == 2 or ("line" in self.at and plain_name(cells[self.at["line"]]) == "part2"):
                slot = _PART2
            elif part and "line" not in self.at:
                slot, unnumbered = unnumbered if unnumbered < _PART2 else None, unnumbered + 1
            elif written and not part and "line" in self.at and self._text(cells):
                raise row_error(self.table.name, number, "the part is neither I nor II")
            else:
                slot = self._slot(label, has_letters, distinct, bool(part))
            if slot is None and self._text(cells):
                usual = "0-4, or 5" if self.numbering == "linenb" else "a-e or 1-5, and II or 6"
                raise row_error(self.table.name, number, f"the line is not one of {usual} for Part II")
            slots[slot or 0].append((number, cells))
        return slots

    def _text(self, cells: Sequence[str]) -> str:
        codes = iris.line_codes(given_text(cells[self.at["code_line"]])) if "code_line" in self.at else ""
        return codes or (given_text(cells[self.at["text"]]) if "text" in self.at else "")

    def _interval(self, cells: Sequence[str]) -> str:
        coded = clef_interval(*(cells[i] for i in self.clef_times)) if len(self.clef_times) == 2 else ""
        return coded or _joined(given_text(cells[i]) for i in self.times)

    def _refuse_two_deaths(self, lines: Lines, slots: Sequence[Lines]) -> None:
        facts = [self.at[role] for role in ("age", "sex", "birth_date") if role in self.at]
        differing = [i for i in facts if len({given_text(cells[i]).strip() for _, cells in lines} - {""}) > 1]
        first_lines = {text: number for number, cells in slots[0] if (text := self._text(cells))}
        if differing:
            number, sign = lines[-1][0], f"its rows differ in {shown_names(self.table.columns)[differing[0]]}"
        elif len(first_lines) > 1 and not self.is_ranked:
            number, sign = max(first_lines.values()), "it has two first lines"
        else:
            return
        cause = f"two certificates seem to share an id, as {sign}. Add a column of years or states"
        raise row_error(self.table.name, number, cause)

    def rows(self) -> Iterator[Row]:
        for lines in self._certificates():
            slots = self._slots(lines)
            self._refuse_two_deaths(lines, slots)
            row = [_joined(given_text(cells[i]) for _, cells in lines) or lines[0][1][i] for i in self.kept]
            row[self.kept.index(self.at["id"])] = lines[0][1][self.at["id"]]  # in one spelling
            row += [_joined(self._text(cells) for _, cells in slot) for slot in slots]
            if "interval_a" in self.added:
                row += [_joined(self._interval(cells) for _, cells in slot) for slot in slots[:_PART2]]
            if "part2_line" in self.added:
                row.append(_joined(cells[self.at["line"]] for _, cells in slots[_PART2][:1]))
            yield lines[0][0], row


def fold(table: Table, found: Found) -> tuple[Table, Found]:
    """A row a certificate, and its roles. Other columns keep each of their different values."""
    folder = _Folder(table, found)
    place = {old: new for new, old in enumerate(folder.kept)}
    folded = {role: [place[i] for i in at] for role, at in found.items() if role != "text" and at[0] in place}
    if (text := folder.at.get("text")) in place:
        folded.setdefault("ignore", []).append(place[text])
    for position, role in enumerate(folder.added, len(place)):
        folded[role] = [*(folded.get(role, ()) if role == "part2" else ()), position]
    columns = [table.columns[i] for i in folder.kept] + folder.added
    return replace(table, columns=columns, rows=folder.rows(), types=None, share_read=None), folded
