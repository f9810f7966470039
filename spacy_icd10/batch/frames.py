"""Coding pandas and polars frames. Neither library is imported unless a frame of its kind is given."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from operator import attrgetter
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ..coding import named
from ..errors import InputError
from ..formats import FilePath, Record, Records
from ..formats.columns import find_roles
from ..formats.line_tables import is_line_table
from ..formats.records import open_facts
from ..formats.results import Layout, result_of
from ..formats.table import Named, Table
from .loading import DEFAULT_MODEL, Model, Overrides, load_coder
from .streams import in_batches, whole

if TYPE_CHECKING:
    from .coder import Coder

Frame = TypeVar("Frame")

_NAME = "the frame"
_POSITIONS = "row positions"
# So many cells are turned into Python's values at a time.
_SLICE = 500_000


def code_frame(
    frame: Frame,
    *,
    model: Model = DEFAULT_MODEL,
    columns: Named | None = None,
    facts: "FilePath | Frame | None" = None,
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
    data = _wrapped(frame)
    table = _table(data, _NAME)
    if by_line := is_line_table(find_roles(_NAME, table.columns, columns)):
        # A certificate is gathered from several rows, which this column names.
        numbered = ((number, (*cells, str(number - 1))) for number, cells in table.rows)
        table = Table(_NAME, [*table.columns, _POSITIONS], numbered)
    coder = load_coder(
        model, overrides, agreement=agreement, code_set=code_set, selector=selector, accept_level=accept_level
    )
    layout = Layout(coder.name, long=long, overrides=overrides is not None)
    with _facts(facts, columns) as second:
        records = Records(table, columns, facts=second)
        sources, values = (_long if long else _wide)(
            records, coder, layout, attrgetter("cells" if by_line else "row")
        )
    if by_line:
        where = records.table.columns.index(_POSITIONS)
        places = sorted(
            (int(row), i)
            for i, cells in enumerate(sources)
            for row in cells[where].split("; ")[: 1 if long else None]
        )
        rows, values = [row for row, _ in places], [[column[i] for _, i in places] for column in values]
    else:
        rows = [number - 1 for number in sources]
    added = {name: (kind, column) for (name, kind), column in zip(layout.types.items(), values)}
    return cast(Frame, data.extended(layout.make_room(data.frame.columns), rows if long else None, added))


def _wide(
    records: Records, coder: "Coder", layout: Layout, source: Callable[[Record], Any]
) -> tuple[list[Any], list[list[Any]]]:
    """The `source` of each row of results, and the added columns."""
    sources: list[Any] = []
    values: list[list[Any]] = [[] for _ in layout.types]
    for kept, texts in in_batches(records, source, holds_cells=False):
        sources += kept
        for column, more in zip(values, layout.columns(coder.summarize(texts))):
            column += more
    return sources, values


def _long(
    records: Records, coder: "Coder", layout: Layout, source: Callable[[Record], Any]
) -> tuple[list[Any], list[list[Any]]]:
    sources: list[Any] = []
    values: list[list[Any]] = [[] for _ in layout.types]
    before = 0
    for kept, texts in in_batches(records, whole):
        codings = list(map(named, coder.code_texts(texts)))
        indexes, rows = zip(*layout.long_rows(records, before, kept, codings, list(map(result_of, codings))))
        sources += [source(kept[index]) for index in indexes]
        for column, more in zip(values, zip(*rows)):
            column += more
        before += len(kept)
    return sources, values


def _facts(facts: Any, columns: Named | None) -> AbstractContextManager[Table | None]:
    if isinstance(facts, str | PathLike):
        return open_facts(facts, columns)
    return nullcontext(None if facts is None else _table(_wrapped(facts), "the frame of facts"))


def _wrapped(frame: Any) -> "_Pandas | _Polars":
    kinds = {(kind.__module__.partition(".")[0], kind.__name__) for kind in type(frame).__mro__}
    if not kinds & {("pandas", "DataFrame"), ("polars", "DataFrame")}:
        raise InputError(f"code_frame takes a pandas or polars DataFrame, not {type(frame).__name__}.")
    return _Pandas(frame) if ("pandas", "DataFrame") in kinds else _Polars(frame)


def _table(data: "_Pandas | _Polars", name: str) -> Table:
    names = [str(column) for column in data.frame.columns]
    step = max(_SLICE // (len(names) or 1), 1000)

    def slices() -> Iterator[Iterable[Sequence[Any]]]:
        for start in range(0, len(data.frame), step):
            yield zip(*data.values(start, start + step))

    return Table(name, names, enumerate(chain.from_iterable(slices()), 1))


Added = Mapping[str, tuple[Any, list[Any]]]


class _Pandas:
    def __init__(self, frame: Any) -> None:
        self.frame = frame

    def values(self, start: int, stop: int) -> list[list[Any]]:
        return [self._cells(column) for _, column in self.frame.iloc[start:stop].items()]

    @staticmethod
    def _cells(column: Any) -> list[Any]:
        array = column.to_numpy(object, copy=True)
        array[column.isna().to_numpy()] = None
        cells: list[Any] = array.tolist()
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

    def values(self, start: int, stop: int) -> list[list[Any]]:
        return [column.to_list() for column in self.frame[start:stop].get_columns()]

    def extended(self, names: Sequence[Any], rows: list[int] | None, added: Added) -> Any:
        import polars as pl

        frame = (
            self.frame
            if rows is None
            else self.frame.select(pl.all().gather(pl.Series(rows, dtype=pl.Int64)))
        )
        frame = frame.rename(dict(zip(frame.columns, names)))
        return frame.with_columns(pl.Series(name, values, kind) for name, (kind, values) in added.items())
