"""From the rows of a table to certificates."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, repeat
from operator import itemgetter
from typing import Any, NamedTuple, Unpack

from ..certificate import Certificate
from ..coding import Passage
from ..errors import InputError
from ..values import is_missing
from ..values.breaks import has_break
from . import iris, void
from .ages import Ages, year_in
from .cause_cells import CauseCells, joined
from .columns import find_columns, header_score, list_columns, require_cause, shown_names
from .contents import UnusedColumns, settle_roles
from .facts import FACT_ROLES, join, split_named
from .ije import Cells, Original
from .line_tables import clef_interval, fold, is_line_table, refuse_unnamed_lines
from .names import CAUSES, INTERVALS, plain_name
from .reading import open_table
from .table import (
    FilePath,
    Formula,
    Named,
    ReadOptions,
    Row,
    Table,
    cell_text,
    filled,
    given_text,
    logger,
    row_error,
)

_CODING_ROLES = ("id", *CAUSES, *FACT_ROLES, *INTERVALS, "void")
_NATIONAL_ID = re.compile(r"(\d{4})([A-Z]{2})(\d{6})")
_LONGEST_MISSING = 12

Block = Sequence[Sequence[Any]]


class Record(NamedTuple):
    row: int  # as an editor or spreadsheet numbers it
    id: str  # the position among the records, from 1, if the file has no ids
    cells: Sequence[Any]
    certificate: Certificate

    @property
    def original(self) -> Original | None:
        """The whole record of an IJE file. It holds names, so it is for writing IJE and nothing else."""
        return self.cells.original if isinstance(self.cells, Cells) else None


class Records:
    """The certificates in a table, to be read once.

    The rows of a table with a line in each are gathered into certificates, unless `by_line`. By default
    that is so only for CLEF's aligned files. `facts` is a second table, to be joined on the id.
    """

    def __init__(
        self,
        table: Table,
        columns: Named | None = None,
        by_line: bool | None = None,
        facts: Table | None = None,
    ) -> None:
        self._named = columns or {}
        named, of_facts = split_named(self._named, table.columns, facts.columns if facts else ())
        found = find_columns(table.name, table.columns, named if facts else self._named)
        require_cause(table.name, table.columns, found, self._named)
        settle_roles(table.name, table.columns, found, self._named, table.first_cells())
        refuse_unnamed_lines(table, found, self._named)
        self.source_columns, self._source_found = table.columns, found
        self._names = [plain_name(column) for column in table.columns]
        self._is_iris = iris.is_iris(table.columns) or (facts is not None and iris.is_iris(facts.columns))
        self.is_clef = is_line_table(found) and {"docid", "lineid", "rawtext"} <= set(self._names)
        aligned = self.is_clef and "locationofdeath" in self._names
        self.by_line = is_line_table(found) and "line" in found and (aligned if by_line is None else by_line)
        if is_line_table(found) and not self.by_line:
            table, found = fold(table, found)
        if facts is not None:
            table, found = join(table, found, facts, of_facts)
        self.table, self._found = table, found
        self.roles = {role: positions[0] for role, positions in found.items()}
        self._causes = CauseCells(found)

    def positions(self, role: str) -> list[int]:
        """All the columns of a role. `roles` has the first."""
        return self._found.get(role, [])

    def is_void(self, cells: Sequence[Any]) -> bool:
        at = self.roles.get("void")
        return at is not None and bool(cells[at]) and void.is_void(cells[at])

    def void_reason(self, record: Record) -> str:
        """Why a record is to be left out of tables, or "" for a death that counts."""
        if not self.is_void(record.cells):
            return ""
        return self._cell(record.cells, "void_reason") or void.VOID

    def id_parts(self, record: Record) -> tuple[str, str, str] | None:
        """The year, state and certificate number that identify a US death, if the record has all three."""
        if whole := _NATIONAL_ID.fullmatch(record.id.strip()):
            return whole[1], whole[2], whole[3]
        parts = (
            year_in(cell_text(record.certificate.year)),
            self._cell(record.cells, "state"),
            record.id.strip().removesuffix(".0"),
        )
        return parts if all(parts) and "id" in self.roles else None

    def in_cell(self, record: Record, passage: Passage) -> Passage:
        """Words of a record's certificate, with their column's role and their offsets in its cell."""
        return self._causes.in_cell(record.cells, passage)

    def describe(self) -> None:
        """Log which columns are read and which are not."""
        wanted = (*_CODING_ROLES, *(("line", "part") if is_line_table(self._source_found) else ()))
        used = {i: role for role, at in self._source_found.items() if role in wanted for i in at}
        if is_line_table(self._source_found):
            timed = ("inttype", "intvalue", "interval", "intervalline")
            used |= {i: "interval" for i, name in enumerate(self._names) if name in timed}
        names = shown_names(self.source_columns)
        pairs = (role if names[i] == role else f"{names[i]} ({role})" for i, role in sorted(used.items()))
        logger.info("Columns used: %s.", ", ".join(pairs))
        if unused := [i for i in range(len(names)) if i not in used]:
            logger.info("Columns not used for coding: %s.", list_columns(self.source_columns, unused))

    def __iter__(self) -> Iterator[Record]:
        return chain.from_iterable(self._blocks())

    def _blocks(self) -> Iterator[Iterable[Record]]:
        """Rows are turned into certificates a column at a time, which is several times as fast."""
        unused = UnusedColumns(self.table.name, self.table.columns, self._found, self._named)
        ages, digits, count = None, {}, 0
        for rows in self.table.blocks():
            numbers, block = zip(*rows)
            if ages is None:
                ages, digits = Ages(self.table, self._found, self._named, block), self._digits(block)
            if self.table.format == "xlsx":
                self._refuse_formulas(rows)
            unused.check(block)
            fields = self._cause_fields(rows, block) | self._fact_fields(block, ages, digits)
            certificates = Certificate.from_columns(len(block), fields)
            yield map(
                partial(tuple.__new__, Record), zip(numbers, self._ids(block, count), block, certificates)
            )
            count += len(block)

    def _cell(self, cells: Sequence[Any], role: str) -> str:
        return given_text(cells[self.roles[role]]).strip() if role in self.roles else ""

    def _ids(self, block: Block, before: int) -> Iterable[str]:
        if "id" not in self.roles:
            return map(str, range(before + 1, before + len(block) + 1))
        ids = map(cell_text, map(itemgetter(self.roles["id"]), block))
        if self.by_line:
            return (f"{each}:{cell_text(cells[self.roles['line']])}" for each, cells in zip(ids, block))
        return ids

    def _refuse_formulas(self, rows: Sequence[Row]) -> None:
        used = [i for role in _CODING_ROLES for i in self.positions(role)]
        for number, i in ((number, i) for number, cells in rows for i in used if type(cells[i]) is Formula):
            name = shown_names(self.table.columns)[i]
            cause = f"in {name}, a formula has no saved value. Open the workbook in a spreadsheet and save it"
            raise row_error(self.table.name, number, cause)

    def _texts(self, rows: Sequence[Row], block: Block, position: int | None) -> tuple[list[str], bool]:
        """A column's texts, and whether any cell is a list or has a line break."""
        if position is None:
            return [""] * len(block), False
        column = list(map(itemgetter(position), block))
        try:
            is_irregular = has_break("".join(column))
        except TypeError:
            kinds = set(map(type, column))
            if dict in kinds:
                number = next(number for number, cells in rows if type(cells[position]) is dict)
                name = shown_names(self.table.columns)[position]
                raise row_error(self.table.name, number, f"{name} holds an object, not a text") from None
            column = [
                cell if type(cell) is str else "" if cell is None else given_text(cell) for cell in column
            ]
            is_irregular = list in kinds or has_break("".join(column))
        short = (text for text in set(column) if len(text) < _LONGEST_MISSING or text[-1] == " ")
        if missing := {text: "" for text in short if text and is_missing(text)}:
            column = list(map(missing.get, column, column))
        return column, is_irregular

    def _cause_fields(self, rows: Sequence[Row], block: Block) -> dict[str, Iterable[Any]]:
        causes, texts = self._causes, partial(self._texts, rows, block)
        lines, irregular = zip(*map(texts, causes.lines))
        part1: list[tuple[str, ...]] = list(zip(*lines))
        others = [texts(position)[0] for position in causes.part2] or [texts(None)[0]]
        part2 = others[0] if len(others) == 1 else list(map(joined, zip(*others)))
        intervals = list(zip(*(texts(position)[0] for position in causes.intervals))) or [()] * len(block)
        if any(irregular) or causes.leading is not None:
            for i, cells in enumerate(block):
                if (
                    causes.leading is not None
                    or type(cells[causes.lines[0] or 0]) is list
                    or has_break("".join(part1[i]))
                ):
                    part1[i], part2[i], intervals[i] = causes.fields(cells)
        if self.by_line and {"inttype", "intvalue"} <= set(self._names):
            kinds, amounts = (texts(self._names.index(name))[0] for name in ("inttype", "intvalue"))
            intervals = list(zip(map(clef_interval, kinds, amounts)))
        return {
            "part1": part1,
            "part2": part2,
            "intervals": intervals,
            "injury": texts(self.roles.get("injury"))[0],
        }

    def _digits(self, block: Block) -> dict[str, dict[str, str]]:
        """What digits mean in this table, for the facts where that is not as in IJE."""
        if self._is_iris:
            return iris.DIGITS
        if (at := self.roles.get("pregnancy")) is not None:
            seen = {text.removesuffix(".0") for text in filled(block, at)}
            is_yes_or_no = "0" in seen or plain_name(self.table.columns[at]) in ("pregnant", "enceinte")
            if is_yes_or_no and seen <= {"0", "1", "9"}:
                return {"pregnancy": {"0": "no", "1": "pregnant"}}
        return {}

    def _fact_fields(
        self, block: Block, ages: Ages, digits: dict[str, dict[str, str]]
    ) -> dict[str, Iterable[Any]]:
        def fact(role: str, cells: Sequence[Any]) -> str:
            text = given_text(cells[self.roles[role]])
            return digits[role].get(text.strip().removesuffix(".0"), text) if role in digits else text

        def death(cells: Sequence[Any]) -> str:
            """The year, or the whole date where there is an injury to count from."""
            year, date = self._cell(cells, "year"), self._cell(cells, "date")
            if self._cell(cells, "injury_date") and year_in(date) and year_in(year) in ("", year_in(date)):
                return ages.dates.settled(date)
            return year or year_in(date)

        for role in self.roles.keys() & {"birth_date", "injury_date"}:
            ages.dates.learn(
                text for at in (*self.positions(role), *self.positions("date")) for text in filled(block, at)
            )
        fields = {
            role: _each(block, self.positions(role), partial(fact, role))
            for role in ("sex", "manner", "pregnancy", "tobacco", "transport_role")
        }
        dated = [at for role in ("year", "date", "injury_date") for at in self.positions(role)]
        return fields | {
            "age": _each(block, ages.positions, ages.read),
            "year": _each(block, dated, death),
            "injury_date": _each(
                block,
                self.positions("injury_date"),
                lambda cells: ages.dates.settled(fact("injury_date", cells)),
            ),
        }


def _each(block: Block, positions: Sequence[int], read: Callable[[Sequence[Any]], str]) -> Iterable[Any]:
    """What `read` gives for each row, or None for "". Rows that are alike at `positions` are read once."""
    if not positions:
        return repeat(None)
    keys = list(map(itemgetter(*positions), block))
    try:
        alike = dict(zip(keys, block))
    except TypeError:  # a list cannot be a key
        return [read(cells) or None for cells in block]
    return map({key: read(cells) or None for key, cells in alike.items()}.get, keys)


@contextmanager
def open_records(
    path: FilePath, by_line: bool | None = None, **options: Unpack[ReadOptions]
) -> Iterator[Records]:
    """The certificates in a file of any format, or in standard input for "-"."""
    columns, second = options.get("columns"), options.get("facts")
    if second is not None and str(second) == str(path) == "-":
        raise InputError("The certificates and their facts cannot both come from standard input.")
    with open_table(path, **options) as table, ExitStack() as stack:
        facts = (
            None
            if second is None
            else stack.enter_context(open_facts(second, columns, options.get("encoding")))
        )
        yield Records(table, columns, by_line, facts)


@contextmanager
def open_facts(path: FilePath, columns: Named | None = None, encoding: str | None = None) -> Iterator[Table]:
    """A table to give to Records as its facts."""

    def score(cells: Sequence[str]) -> int:
        return 2 * header_score(cells, columns)  # it needs no column of causes to be a table

    with open_table(path, score, encoding=encoding) as table:
        yield table
