"""Certificates with their known codes, for training and scoring."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, Unpack

from ..certificate import Certificate
from ..codes.code_set import CodeSet
from ..codes.spelling import dotted, split_codes
from ..errors import InputError
from ..values import is_missing
from .columns import list_columns
from .records import Records, open_records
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


def read_coded(path: FilePath, code_set: CodeSet, **options: Unpack[ReadOptions]) -> Iterator[Coded]:
    """The certificates of a file with gold_codes and gold_underlying, or else codes and underlying_cause."""
    with open_records(path, by_line=False, **options) as records:
        yield from coded_records(records, code_set)


def coded_records(records: Records, code_set: CodeSet) -> Iterator[Coded]:
    name, columns, roles = records.table.name, records.table.columns, records.roles
    if "gold_codes" in roles:
        # Beside gold codes, underlying_cause is a model's answer.
        codes, underlying = roles["gold_codes"], roles.get("gold_underlying")
    elif "codes" in roles:
        codes, underlying = roles["codes"], roles.get("gold_underlying", roles.get("underlying_cause"))
    else:
        seen = list_columns(records.source_columns)
        raise InputError(f"{name}: no column of codes, such as gold_codes or codes. Columns: {seen}.")
    read = cutting(code_set) if records.is_clef else code_set.read
    for row, record_id, cells, certificate in records:
        yield Coded(
            record_id,
            certificate,
            read_codes(cells[codes], read, name, row, columns[codes]),
            None
            if underlying is None
            else read_code(cells[underlying], read, name, row, columns[underlying]),
        )
