"""Parquet files."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from ..errors import InputError
from .source import Source
from .table import MOST_SIZE, Row, Table

# A file stores a repeated cell once, so its size does not show how large a batch will be.
_BATCH = 128


def read_parquet(source: Source) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    damaged = InputError(f"{source.name}: not a readable Parquet file.")
    try:
        file = pq.ParquetFile(source.whole(), buffer_size=1 << 20, pre_buffer=False)
        schema = file.schema_arrow
    except (pa.ArrowException, OSError, ValueError):
        raise damaged from None

    groups = map(file.metadata.row_group, range(file.num_row_groups))
    widest = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    bytes_read = 0

    def blocks() -> Iterator[Iterable[Sequence[Any]]]:
        nonlocal bytes_read
        for batch in file.iter_batches(min(MOST_SIZE // (widest + 1) + 1, _BATCH), use_threads=False):
            bytes_read += batch.nbytes
            yield zip(*map(_cells, batch.columns))

    def rows() -> Iterator[Row]:
        try:
            yield from enumerate(chain.from_iterable(blocks()), 1)
        except (pa.ArrowException, OSError, ValueError, OverflowError):
            raise damaged from None

    return Table(source.name, schema.names, rows(), schema.types, characters_read=lambda: bytes_read)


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
