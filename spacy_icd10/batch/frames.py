"""Coding pandas and polars frames. Neither library is imported unless a frame of its kind is given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, TypeVar, cast

from ..coding import named
from ..errors import InputError
from ..formats import Record, Records
from ..formats.columns import find_roles
from ..formats.line_tables import is_line_table
from ..formats.results import Layout, result_of
from ..formats.table import Table
from .loading import DEFAULT_MODEL, Model, Overrides, load_coder
from .streams import code_in_order, in_batches

Frame = TypeVar("Frame")
# For each batch, the positions of each certificate's rows in the frame, and the results.
_Batches = Iterable[tuple[list[Sequence[int]], list[Any]]]

_NAME = "the frame"
_POSITIONS = "row positions"


def code_frame(
    frame: Frame,
    *,
    model: Model = DEFAULT_MODEL,
    columns: Mapping[str, str | Sequence[str]] | None = None,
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
    records, by_line = _records(data, columns)
    coder = load_coder(
        model, overrides, agreement=agreement, code_set=code_set, selector=selector, accept_level=accept_level
    )
    layout = Layout(coder.name, long=long, overrides=overrides is not None)
    keep = _positions_of(records) if by_line else lambda record: (record.row - 1,)
    batches = code_in_order(in_batches(records, keep), coder, "code_texts" if long else "summarize")
    rows, values = (_long if long else _wide)(layout, batches)
    if by_line:
        order = sorted(range(len(rows)), key=rows.__getitem__)
        rows, *values = ([column[i] for i in order] for column in (rows, *values))
    added = {name: (kind, column) for (name, kind), column in zip(layout.types.items(), values)}
    return cast(Frame, data.extended(layout.make_room(data.frame.columns), rows if long else None, added))


def _wide(layout: Layout, batches: _Batches) -> tuple[list[int], list[list[Any]]]:
    """The position of each row, and the added columns. Each of a certificate's rows gets its result."""
    rows: list[int] = []
    values: list[list[Any]] = [[] for _ in layout.types]
    for positions, results in batches:
        rows += chain.from_iterable(positions)
        repeated = [result for result, each in zip(results, positions) for _ in each]
        for column, more in zip(values, layout.columns(repeated)):
            column += more
    return rows, values


def _long(layout: Layout, batches: _Batches) -> tuple[list[int], list[list[Any]]]:
    """The row to repeat for each code, which is a certificate's first, and the added columns."""
    rows: list[int] = []
    values: list[list[Any]] = [[] for _ in layout.types]
    before = 0
    for positions, plain in batches:
        codings = list(map(named, plain))
        indexes, added = zip(*layout.long_rows(before, codings, list(map(result_of, codings))))
        rows += [positions[index][0] for index in indexes]
        for column, more in zip(values, zip(*added)):
            column += more
        before += len(codings)
    return rows, values


def _records(
    data: "_Pandas | _Polars", columns: Mapping[str, str | Sequence[str]] | None
) -> tuple[Records, bool]:
    """The frame's certificates, and whether they are gathered from a row for each line."""
    names = [str(name) for name in data.frame.columns]
    roles = find_roles(_NAME, names, columns)
    values: list[Iterable[Any]] = [data.values(i) for i in range(len(names))]
    if by_line := is_line_table(roles):
        names.append(_POSITIONS)
        values.append(map(str, range(len(data.frame))))
    return Records(Table(_NAME, names, enumerate(zip(*values), 1)), columns), by_line


def _positions_of(records: Records) -> Callable[[Record], Sequence[int]]:
    column = records.table.columns.index(_POSITIONS)
    return lambda record: tuple(map(int, record.cells[column].split("; ")))


Added = Mapping[str, tuple[Any, list[Any]]]


class _Pandas:
    def __init__(self, frame: Any) -> None:
        self.frame = frame

    def values(self, position: int) -> list[Any]:
        column = self.frame.iloc[:, position]
        cells: list[Any] = column.tolist()
        for missing in column.isna().to_numpy().nonzero()[0].tolist():
            cells[missing] = None
        if any(hasattr(kind, "tolist") for kind in set(map(type, cells))):  # NumPy's arrays and numbers
            return [cell.tolist() if hasattr(cell, "tolist") else cell for cell in cells]
        return cells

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
