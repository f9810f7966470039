"""What every reader gives: named columns and a stream of numbered rows."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from os import PathLike
from typing import Any, TypedDict

from ..errors import InputError

logger = logging.getLogger("spacy_icd10")

FilePath = str | PathLike[str]
# A row's number is the one an editor or spreadsheet shows, for messages.
Row = tuple[int, Sequence[Any]]

MAX_COLUMNS = 16_384


class ReadOptions(TypedDict, total=False):
    """How to read a file, where its name and contents do not tell."""

    columns: Mapping[str, str] | None  # {"line_a": "Cause 1"}; "" leaves a role unfilled
    encoding: str | None
    format: str | None
    sheet: str | None


@dataclass
class Table:
    name: str
    columns: list[str]
    rows: Iterable[Row]
    types: Sequence[Any] | None = None  # each column's Arrow type, if the file has them
    share_read: Callable[[], float] | None = None  # how far the rows have got, from 0 to 1

    def __post_init__(self) -> None:
        if len(self.columns) > MAX_COLUMNS:
            raise InputError(f"{self.name}: more than {MAX_COLUMNS:,} columns.")


class Fixed(float):
    """A probability, written with four decimals."""

    def __str__(self) -> str:
        return f"{self:.4f}"


def row_error(name: str, row: int, cause: object) -> InputError:
    return InputError(f"{name}, row {row}: {cause}.")


def cell_text(value: Any) -> str:
    """A typed cell as a spreadsheet would show it."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if type(value) is float and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time() and value.tzinfo is None:
        return value.date().isoformat()
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def unique_names(columns: Sequence[str]) -> list[str]:
    """Names for formats that cannot hold blank or repeated ones."""
    taken = set(columns)
    names: dict[str, None] = {}
    for position, name in enumerate(columns, 1):
        if not name or name in names:
            name = f"{name or 'column'}_{position}"
            while name in taken or name in names:
                name += "_"
        names[name] = None
    return list(names)
