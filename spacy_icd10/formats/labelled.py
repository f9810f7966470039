"""Certificates with their known codes, for training and scoring."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, Unpack

from ..certificate import Certificate
from ..codes.code_set import CodeSet
from ..codes.spelling import dotted, looks_like_icd9, split_codes
from ..errors import InputError
from ..values import is_missing
from .columns import list_columns, shown_names
from .records import Record, Records, open_records
from .table import FilePath, ReadOptions, cell_text, row_error


class Coded(NamedTuple):
    id: str
    certificate: Certificate
    codes: tuple[str, ...]
    underlying: str | None


def read_codes(cell: Any, read: Callable[[str], str], file: str, row: int, column: str) -> tuple[str, ...]:
    """The different codes in a cell, dotted and in order. `read` spells and checks one."""
    text = " ".join(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell)
    try:
        return () if is_missing(text) else tuple(dict.fromkeys(map(read, split_codes(text))))
    except ValueError as error:
        raise row_error(file, row, f"in {column}, {error}") from None


def read_code(cell: Any, read: Callable[[str], str], file: str, row: int, column: str) -> str | None:
    codes = read_codes(cell, read, file, row, column)
    if len(codes) > 1:
        raise row_error(file, row, f"{column} holds more than one code")
    return codes[0] if codes else None


def cutting(code_set: CodeSet) -> Callable[[str], str]:
    """A reader for CLEF's codes, some of which have a national fifth character."""

    def read(written: str) -> str:
        with suppress(ValueError):  # the code set says what is wrong with it
            written = dotted(written)[:5]
        return code_set.read(written)

    return read


def checking(code_set: CodeSet) -> Callable[[str], str]:
    """A reader for the codes in an office's file, whose older years may be in ICD-9."""

    @lru_cache(65536)
    def read(written: str) -> str:
        if looks_like_icd9(written):
            raise ValueError(
                f"{written} looks like an external cause of ICD-9. If it is ICD-10, write it with its dot"
            )
        return code_set.read(written)

    return read


class Labels:
    """The columns of a file that hold its known codes. It may lack `codes`, or `underlying`."""

    def __init__(self, records: Records, code_set: CodeSet) -> None:
        roles = records.roles
        # Beside gold columns, codes and underlying_cause are a model's answers.
        if "gold_codes" in roles or {"gold_underlying", "underlying_cause"} <= roles.keys():
            self.codes, self.underlying = records.positions("gold_codes"), roles.get("gold_underlying")
        else:
            self.codes = records.positions("codes")
            self.underlying = roles.get("gold_underlying", roles.get("underlying_cause"))
        self._file, self._columns = records.table.name, shown_names(records.table.columns)
        if not self.codes and self.underlying is None:
            raise InputError(
                f"{self._file}: no column of codes, such as gold_codes or gold_underlying. "
                f"Columns: {list_columns(records.source_columns)}."
            )
        self._read = cutting(code_set) if records.is_clef else checking(code_set)

    def read(self, record: Record) -> Coded:
        row, cells, read = record.row, record.cells, self._read
        codes: tuple[str, ...] = ()
        underlying = None
        for i in self.codes:
            codes += read_codes(cells[i], read, self._file, row, self._columns[i])
        if (at := self.underlying) is not None:
            underlying = read_code(cells[at], read, self._file, row, self._columns[at])
        return Coded(record.id, record.certificate, tuple(dict.fromkeys(codes)), underlying)


def read_coded(path: FilePath, code_set: CodeSet, **options: Unpack[ReadOptions]) -> Iterator[Coded]:
    """The certificates of a file with gold_codes, gold_underlying or both.

    A file with neither is read from codes and underlying_cause. Void records are left out.
    """
    with open_records(path, by_line=False, **options) as records:
        yield from coded_records(records, code_set)


def coded_records(records: Records, code_set: CodeSet) -> Iterator[Coded]:
    labels = Labels(records, code_set)
    return (labels.read(record) for record in records if not records.void_reason(record))
