"""Parquet."""

from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from ..table import cell_text, unique_names
from .blocks import Block

_ROW_GROUP = 16_000_000  # bytes


def write_parquet(
    file: BinaryIO, columns: Sequence[str], blocks: Iterable[Block], types: Sequence[Any]
) -> None:
    """`types` holds an Arrow type for each column, or one of str, int, float and bool."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    arrow = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    kinds = [arrow[kind] if isinstance(kind, type) else kind for kind in types]
    schema = pa.schema(zip(unique_names(columns), kinds))
    held, size = [], 0
    with pq.ParquetWriter(file, schema) as writer:
        for block in blocks:
            arrays = [_texts(cells) if kind is str else cells for cells, kind in zip(block, types)]
            held.append(pa.record_batch(arrays, schema=schema))
            size += held[-1].nbytes
            if size >= _ROW_GROUP:
                writer.write_table(pa.Table.from_batches(held))
                held, size = [], 0
        if held:
            writer.write_table(pa.Table.from_batches(held))


def _texts(cells: Sequence[Any]) -> list[str | None]:
    return [cell if cell is None or type(cell) is str else cell_text(cell) for cell in cells]
