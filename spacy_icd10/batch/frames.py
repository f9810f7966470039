"""Coding pandas and polars frames. Neither library is imported unless a frame of its kind is given."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any, TypeVar, cast

from ..errors import InputError
from ..formats import Records
from ..formats.columns import find_roles, require_cause
from ..formats.line_tables import is_line_table
from ..formats.results import Layout
from ..formats.table import Table
from .loading import DEFAULT_MODEL, Model, Overrides, load_coder
from .workers import code_in_order

Frame = TypeVar("Frame")

_NAME = "the frame"
_POSITIONS = "row positions"


def code_frame(
    frame: Frame,
    *,
    model: Model = DEFAULT_MODEL,
    columns: Mapping[str, str] | None = None,
    long: bool = False,
    overrides: Overrides | None = None,
    agreement: float | None = None,
    code_set: str | None = None,
    selector: str | None = None,
    accept_level: str | None = None,
) -> Frame:
    """A copy of a pandas or polars frame, with the columns that `spacy-icd10 code` adds.

    Its index, order and types are kept. With `long`, a row is repeated for each of its codes.
    """
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(frame).__mro__}
    if not kinds & {("pandas", "DataFrame"), ("polars", "DataFrame")}:
        raise InputError(f"code_frame takes a pandas or polars DataFrame, not {type(frame).__name__}.")
    data = _Pandas(frame) if ("pandas", "DataFrame") in kinds else _Polars(frame)
    records = _records(data, columns)
    coder = load_coder(
        model, overrides, agreement=agreement, code_set=code_set, selector=selector, accept_level=accept_level
    )
    layout = Layout(coder.name, long=long, overrides=overrides is not None)
    where = records.table.columns.index(_POSITIONS)
    results: list[tuple[int, list[Any]]] = []
    for number, (record, coding) in enumerate(code_in_order(records, coder, lambda: coder, jobs=1), 1):
        # Where a certificate has a row for each line, each of them gets its result.
        positions = record.cells[where].split("; ")[: 1 if long else None]
        results += [(int(position), row) for position in positions for row in layout.rows(number, coding)]
    results.sort(key=lambda result: result[0])
    added = {
        name: (kind, [row[i] for _, row in results]) for i, (name, kind) in enumerate(layout.types.items())
    }
    rows = [position for position, _ in results] if long else None
    return cast(Frame, data.extended(layout.make_room(data.frame.columns), rows, added))


def _records(data: "_Pandas | _Polars", columns: Mapping[str, str] | None) -> Records:
    names = [str(name) for name in data.frame.columns]
    roles = find_roles(_NAME, names, columns)
    require_cause(_NAME, names, roles)
    wanted = range(len(names)) if is_line_table(roles) else set(roles.values())
    values = [data.values(i) if i in wanted else repeat(None) for i in range(len(names))]
    rows = enumerate(zip(*values, map(str, range(len(data.frame)))), 1)
    return Records(Table(_NAME, [*names, _POSITIONS], rows), columns)


Added = Mapping[str, tuple[Any, list[Any]]]


class _Pandas:
    def __init__(self, frame: Any) -> None:
        self.frame = frame

    def values(self, position: int) -> list[Any]:
        column = self.frame.iloc[:, position]
        cells = zip(column.tolist(), column.isna().tolist())
        return [
            None if missing else cell.tolist() if hasattr(cell, "tolist") else cell for cell, missing in cells
        ]

    def extended(self, names: Sequence[Any], rows: list[int] | None, added: Added) -> Any:
        import pandas as pd

        frame = (self.frame if rows is None else self.frame.iloc[rows]).copy()
        if names != list(frame.columns):
            frame.columns = pd.Index(names, name=frame.columns.name)
        for name, (kind, values) in added.items():
            dtype = {str: object, float: "float64", int: "Int64", bool: "boolean"}[kind]
            frame[name] = pd.Series(values, dtype=dtype).infer_objects().array
        return frame


class _Polars:
    def __init__(self, frame: Any) -> None:
        self.frame = frame

    def values(self, position: int) -> list[Any]:
        return list(self.frame.to_series(position).to_list())

    def extended(self, names: Sequence[Any], rows: list[int] | None, added: Added) -> Any:
        import polars as pl

        frame = (
            self.frame
            if rows is None
            else self.frame.select(pl.all().gather(pl.Series(rows, dtype=pl.Int64)))
        )
        frame = frame.rename(dict(zip(frame.columns, names)))
        return frame.with_columns(pl.Series(name, values, kind) for name, (kind, values) in added.items())
