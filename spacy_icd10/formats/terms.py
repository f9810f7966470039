"""Lists of phrases with their codes: overrides and dictionary terms."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from ..codes.code_set import CodeSet
from ..errors import InputError
from .clef import read_dictionary
from .columns import CAUSE_SCORE, list_columns, plain_name
from .labelled import cutting, read_codes
from .reading import open_table
from .source import open_source
from .table import FilePath, Table, cell_text, logger, row_error
from .writers.delimited import unguarded

_PHRASES = ("phrase", "term", "diagnosistext", "linea", "drug", "text", "cause", "phrases", "terms", "terme")
_CODES = ("goldcodes", "codes", "code", "icd1", "icd10", "icd10code", "icd10codes", "icd", "icdcode")
_DOWNLOAD = ("row", "goldcodes", "decision")  # the columns that mark a report's download


def _position(header: Sequence[str], names: Sequence[str]) -> int | None:
    plain = [plain_name(cell) for cell in header]
    return next((plain.index(name) for name in names if name in plain), None)


def _score(cells: Sequence[str]) -> int:
    # A phrase may be "cause" or "drug", but no code is called "code".
    if _position(cells, _CODES) is None:
        return 0
    return 1 if _position(cells, _PHRASES) is None else 1 + CAUSE_SCORE


def read_terms(path: FilePath, code_set: CodeSet) -> Iterator[tuple[str, tuple[str, ...]]]:
    """(phrase, codes) from a table of the two, a report's download, or an Iris or CLEF dictionary."""
    if _is_clef_dictionary(path):
        yield from _clef_terms(path, code_set)
        return
    with open_table(path, _score, default=["phrase", "codes"]) as table:
        if all(_position(table.columns, [name]) is not None for name in _DOWNLOAD):
            yield from _carried_overrides(table, code_set)
            return
        phrase, codes = _position(table.columns, _PHRASES), _position(table.columns, _CODES)
        if phrase is None and codes is not None and len(table.columns) == 2:
            phrase = 1 - codes
        if phrase is None or codes is None:
            seen = list_columns(table.columns)
            raise InputError(f"{table.name}: the columns phrase and codes are needed. Columns: {seen}.")
        is_iris = plain_name(table.columns[codes]) == "icd1"
        withdrawn, second = _position(table.columns, ["dateout"]), _position(table.columns, ["icd2"])
        read = cutting(code_set) if is_iris else code_set.read
        for row, cells in table.rows:
            if withdrawn is not None and cell_text(cells[withdrawn]).strip() not in ("", "NULL"):
                continue
            text = unguarded(cell_text(cells[phrase])).strip()
            found = read_codes(cells[codes], read, table.name, row, table.columns[codes])
            if second is not None:
                found += read_codes(cells[second], read, table.name, row, table.columns[second])
            if text and found:
                yield text, tuple(dict.fromkeys(found))
            elif not is_iris:  # which lists words to be ignored, too
                raise row_error(table.name, row, "a phrase without a code" if text else "no phrase")


def _carried_overrides(table: Table, code_set: CodeSet) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Only the overrides that the coder made: a decision on a certificate is not one on its first line."""
    phrase, codes = _position(table.columns, ["overridephrase"]), _position(table.columns, ["overridecodes"])
    if phrase is None or codes is None:
        raise InputError(f"{table.name}: decisions without overrides. Give the file as --corrections.")
    for row, cells in table.rows:
        text = unguarded(cell_text(cells[phrase])).strip()
        found = read_codes(cells[codes], code_set.read, table.name, row, table.columns[codes])
        if text and found:
            yield text, found
        elif text or found:
            raise row_error(table.name, row, "a phrase without a code" if text else "no phrase")


def _is_clef_dictionary(path: FilePath) -> bool:
    if not Path(path).is_file() or Path(path).suffix.lower() not in (".csv", ".txt"):
        return False
    with open_source(path) as source:
        names = [plain_name(cell) for line in islice(source.lines(), 1) for cell in line.split(";")]
    return names[:2] == ["diagnosistext", "icd1"] and "dateout" not in names


def _clef_terms(path: FilePath, code_set: CodeSet) -> Iterator[tuple[str, tuple[str, ...]]]:
    """A corpus is used unchanged, so codes of other years are left out where a user's own are refused."""
    read = cutting(code_set)
    unknown = 0
    for term, code in read_dictionary(path):
        try:
            yield term, (read(code),)
        except ValueError:
            unknown += 1
    if unknown:
        logger.warning(
            "%s: left out %d terms with codes outside the %r code set.", path, unknown, code_set.name
        )
