"""The CLEF eHealth corpora: aligned and raw files, dictionaries and submissions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO

from ..codes.code_set import CodeSet
from ..codes.spelling import dotted, undotted
from ..coding import Assigned, Coding
from .clef_rows import split_line
from .columns import LINES, find_column, plain_name
from .labelled import Coded, coded_records, cutting, read_codes
from .reading import open_table
from .records import Record, Records, open_records
from .source import open_source
from .table import FilePath, cell_text
from .writers.delimited import write_delimited

_ALIGNED_GOLD = ("causerank", "standardtext", "icd10")


def read_aligned(path: FilePath, code_set: CodeSet, by_line: bool) -> Iterator[Coded]:
    """Certificates or lines of an AlignedCauses file. An unlabelled one gives no codes."""
    with open_records(path, by_line) as records:
        if "codes" not in records.roles:
            coded: Iterable[Coded] = (Coded(each.id, each.certificate, (), None) for each in records)
        else:
            coded = coded_records(records, code_set)
        yield from _merged(coded) if by_line else coded


def _merged(rows: Iterable[Coded]) -> Iterable[Coded]:
    """A line has a row for each of its codes."""
    lines: dict[tuple[str, object], Coded] = {}
    for row in rows:
        key = row.id, row.certificate.year
        first = lines.get(key)
        lines[key] = first._replace(codes=tuple(dict.fromkeys(first.codes + row.codes))) if first else row
    return lines.values()


def read_raw(
    causes: FilePath,
    gold: FilePath | None = None,
    ident: FilePath | None = None,
    *,
    code_set: CodeSet,
    by_line: bool = False,
) -> Iterator[Coded]:
    """CausesBrutes, with the codes in CausesCalculees and the age, sex and underlying cause in Ident."""
    read = cutting(code_set)
    codes: dict[tuple[str, str], tuple[str, ...]] = {}
    if gold is not None:
        for row, (doc, year, line, code) in _columns(gold, ["DocID", "YearCoded", "LineID", "ICD10"]):
            key = f"{doc}:{line}" if by_line else doc, year
            codes[key] = codes.get(key, ()) + read_codes(code, read, str(gold), row, "ICD10")
    people: dict[tuple[str, str], tuple[str, str, tuple[str, ...]]] = {}
    if ident is not None:
        wanted = ["Gender", "Age", "PrimCauseCode"]
        for row, (doc, year, sex, age, cause) in _columns(ident, ["DocID", "YearCoded"], wanted):
            people[doc, year] = sex, age, read_codes(cause, read, str(ident), row, "PrimCauseCode")
    with open_records(causes, by_line) as records:
        for _, record_id, _, certificate in records:
            year = str(certificate.year or "")
            doc = record_id.rpartition(":")[0] if by_line else record_id
            sex, age, underlying = people.get((doc, year), ("", "", ()))
            yield Coded(
                record_id,
                replace(certificate, sex=sex or certificate.sex, age=age or certificate.age),
                tuple(dict.fromkeys(codes.get((record_id, year), ()))),
                underlying[0] if underlying and not by_line else None,
            )


def _columns(
    path: FilePath, required: Sequence[str], optional: Sequence[str] = ()
) -> Iterator[tuple[int, list[str]]]:
    with open_table(path) as table:
        names = [plain_name(column) for column in table.columns]
        positions: list[int | None] = [find_column(table.name, table.columns, name) for name in required]
        positions += [names.index(name) if name in names else None for name in map(plain_name, optional)]
        for row, cells in table.rows:
            yield row, ["" if i is None else cells[i] for i in positions]


def read_dictionary(path: FilePath) -> Iterator[tuple[str, str]]:
    """(term, dotted code). The header and the few broken rows are those without a code in second place."""
    with open_source(path) as source:
        for line in source.lines():
            try:
                term, written = split_line(line)[:2]
                code = dotted(written)
            except ValueError:
                continue
            if term.strip() and term != "NULL":
                yield term.strip(), code


def write_submission(file: BinaryIO, records: Records, coded: Iterable[tuple[Record, Coding]]) -> None:
    """A row a code, laid out as the gold file of the same kind: aligned for lines, raw for certificates."""
    rows = _aligned_rows(records, coded) if records.by_line else _raw_rows(records, coded)
    write_delimited(file, rows, ";")


def _code_cells(assigned: Assigned) -> list[object]:
    return [assigned.position, assigned.evidence.words, undotted(assigned.code)]


def _aligned_rows(records: Records, coded: Iterable[tuple[Record, Coding]]) -> Iterator[list[object]]:
    columns = records.table.columns
    kept = [i for i, name in enumerate(columns) if plain_name(name) not in _ALIGNED_GOLD]
    yield [*(columns[i] for i in kept), "CauseRank", "StandardText", "ICD10"]
    previous = None
    for record, coding in coded:
        line = [record.cells[i] for i in kept]
        if line != previous:  # a gold file repeats the line for each of its codes
            for cells in [_code_cells(assigned) for assigned in coding.codes] or [["", "", ""]]:
                yield line + cells
        previous = line


def _raw_rows(records: Records, coded: Iterable[tuple[Record, Coding]]) -> Iterator[list[object]]:
    yield ["DocID", "YearCoded", "LineID", "Rank", "StandardText", "ICD10"]
    for record, coding in coded:
        start: list[object] = [record.id, cell_text(record.certificate.year)]
        part2_line = record.cells[records.roles["part2_line"]] if records.is_clef else 6
        for assigned in coding.codes:
            field = assigned.evidence.field
            line = LINES.index(field) + 1 if field in LINES else part2_line
            yield [*start, line, *_code_cells(assigned)]
        if not coding.codes:
            yield [*start, 1, "", "", ""]
