"""Parquet files."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from ..errors import InputError
from .source import Source
from .table import Row, Table

_BATCH = 1024


def read_parquet(source: Source) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    damaged = InputError(f"{source.name}: not a readable Parquet file.")
    try:
        file = pq.ParquetFile(source.whole(), buffer_size=1 << 20, pre_buffer=False)
        schema = file.schema_arrow
    except (pa.ArrowException, OSError, ValueError):
        raise damaged from None

    def rows() -> Iterator[Row]:
        try:
            batches = file.iter_batches(_BATCH, use_threads=False)
            cells = (zip(*(_cells(column) for column in batch.columns)) for batch in batches)
            yield from enumerate(chain.from_iterable(cells), 1)
        except (pa.ArrowException, OSError, ValueError, OverflowError):
            raise damaged from None

    return Table(source.name, schema.names, rows(), schema.types)


def _cells(column: Any) -> list[Any]:
    import pyarrow as pa

    kind = column.type
    if getattr(kind, "unit", None) == "ns":  # Python's times end at microseconds
        if pa.types.is_timestamp(kind):
            kind = pa.timestamp("us", kind.tz)
        else:
            kind = pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")
        column = column.cast(kind, safe=False)
    return list(column.to_pylist())
