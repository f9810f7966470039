"""Parquet files."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, BinaryIO

from ..errors import InputError
from .source import Source
from .table import Row, Table, cell_text, unique_names

_BATCH = 16_384


def read_parquet(source: Source) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    damaged = InputError(f"{source.name}: not a readable Parquet file.")
    try:
        file = pq.ParquetFile(source.file, buffer_size=1 << 20, pre_buffer=False)
        schema = file.schema_arrow
    except (pa.ArrowException, OSError, ValueError):
        raise damaged from None

    def rows() -> Iterator[Row]:
        try:
            batches = file.iter_batches(_BATCH, use_threads=False)
            cells = (zip(*(column.to_pylist() for column in batch.columns)) for batch in batches)
            yield from enumerate(chain.from_iterable(cells), 1)
        except (pa.ArrowException, OSError, ValueError, OverflowError):
            raise damaged from None

    return Table(source.name, schema.names, rows(), schema.types)


def write_parquet(
    file: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[Any]], types: Sequence[Any]
) -> None:
    """`types` holds an Arrow type for each column, or one of str, int, float and bool."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    arrow = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    kinds = [arrow[kind] if isinstance(kind, type) else kind for kind in types]
    schema = pa.schema(zip(unique_names(columns), kinds))
    remaining = iter(rows)
    with pq.ParquetWriter(file, schema) as writer:
        while batch := list(islice(remaining, _BATCH)):
            arrays = [
                [None if cell is None else cell_text(cell) for cell in cells] if kind is str else cells
                for cells, kind in zip(zip(*batch), types)
            ]
            writer.write_batch(pa.record_batch(arrays, schema=schema))
