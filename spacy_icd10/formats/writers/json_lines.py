"""JSON Lines: an object a row."""

import json
from collections.abc import Iterable, Sequence
from math import isfinite
from typing import Any, BinaryIO

from ..table import cell_text, unique_names
from .blocks import Block

_encode = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode


def _value(cell: Any) -> str:
    """The usual values are spelled here, since the encoder sets itself up anew for all but text."""
    if cell is None:
        return "null"
    if isinstance(cell, float):
        return float.__repr__(cell) if isfinite(cell) else "null"
    if type(cell) is int:
        return str(cell)
    if type(cell) is list and all(type(item) is str for item in cell):
        return f"[{', '.join(map(_encode, cell))}]"
    return _encode(cell)


def write_json_lines(file: BinaryIO, columns: Sequence[str], blocks: Iterable[Block]) -> None:
    keys = [_encode(name).replace("%", "%%") for name in unique_names(columns)]
    line = "{" + ", ".join(f"{key}: %s" for key in keys) + "}\n"
    for block in blocks:
        values = [
            [_encode(cell) if type(cell) is str else _value(cell) for cell in column] for column in block
        ]
        file.write("".join([line % row for row in zip(*values)]).encode("utf-8", "replace"))
