"""The data files of Stata, SPSS and SAS."""

import warnings
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from .source import Source
from .table import Row, Table, needs_extra

_PROGRAMS = {"stata": "Stata", "spss": "SPSS", "sas": "SAS"}
_MOST_BYTES = 64_000_000  # of cells in memory at a time


def read_statistical(source: Source, kind: str) -> Table:
    """A number that has a label is read as its label, since 2 may stand for any manner."""
    try:
        import pyreadstat
    except ImportError:
        raise needs_extra(source.name, f"{_PROGRAMS[kind]} files") from None

    start = source.start(16)
    readers: dict[str, Any] = {
        "stata": pyreadstat.read_dta,
        "spss": pyreadstat.read_sav if start.startswith(b"$FL") else pyreadstat.read_por,
        "sas": pyreadstat.read_xport if start.startswith(b"HEADER") else pyreadstat.read_sas7bdat,
    }
    named = {"encoding": source.given_encoding} if source.given_encoding else {}

    def read(**part: int) -> tuple[dict[str, Any], Any]:
        try:
            with warnings.catch_warnings(action="ignore"):
                data, about = readers[kind](source.whole(), output_format="dict", **named, **part)
        except InputError:
            raise
        except Exception:  # its message may quote a cell
            cause = f"not a readable {_PROGRAMS[kind]} file. Name its --encoding, or export it as CSV"
            raise InputError(f"{source.name}: {cause}.") from None
        return data, about

    _, about = read(metadataonly=True)
    step = max(_MOST_BYTES // sum(60 + width for width in [*about.variable_storage_width.values(), 0]), 100)

    def shown(cell: Any, labels: dict[Any, str]) -> Any:
        cell = labels.get(cell, cell) if labels else cell
        return int(cell) if isinstance(cell, float) and cell.is_integer() else None if cell != cell else cell

    def rows() -> Iterator[Row]:
        done = 0
        while done % step == 0:
            data, _ = read(row_offset=done, row_limit=step)
            labels = about.variable_value_labels
            columns = [
                [shown(cell, labels.get(name, {})) for cell in data[name]] for name in about.column_names
            ]
            if not columns or not columns[0]:
                return
            yield from enumerate(zip(*columns), done + 1)
            done += len(columns[0])

    return Table(source.name, list(about.column_names), rows())
