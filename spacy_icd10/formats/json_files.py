"""JSON Lines, and JSON files that hold one value."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from math import isfinite
from typing import Any, BinaryIO

from ..errors import InputError
from .source import MAX_LINE, Source
from .table import MAX_COLUMNS, Table, cell_text, row_error, unique_names

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
MAX_DEPTH = 100

_SURROGATE = re.compile(r"\\ud[89a-f]", re.I)


def read_objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """The numbered objects of a file that has one a line, one in all, or an array of them."""
    for number, value in _values(source):
        for position, item in enumerate(value, 1) if isinstance(value, list) else [(number, value)]:
            if not isinstance(item, dict):
                raise row_error(source.name, position, "not a JSON object")
            yield position, item


def _values(source: Source) -> Iterator[tuple[int, Any]]:
    one_a_line = False
    with suppress(ValueError, RecursionError):
        first = next((line for line in source.lines() if line.strip()), "{}")
        one_a_line = json.loads(first) is not None
    if one_a_line:
        yield from (
            (n, _parse(source.name, n, line)) for n, line in enumerate(source.lines(), 1) if line.strip()
        )
    elif source.file.seek(0, 2) > MAX_LINE:
        raise InputError(
            f"{source.name}: not JSON Lines, and over {MAX_LINE:,} bytes, the limit for other JSON."
        )
    else:
        yield 1, _parse(source.name, 1, "".join(source.lines()))


def _parse(name: str, number: int, text: str) -> Any:
    try:
        value = json.loads(text)
        if text.count("{") + text.count("[") > MAX_DEPTH:
            _check_depth(value)
    except RecursionError:
        raise row_error(name, number, f"JSON nested more than {MAX_DEPTH} deep") from None
    except ValueError as error:
        if isinstance(error, json.JSONDecodeError):
            number += text.rstrip().count("\n", 0, error.pos)
        raise row_error(name, number, "not valid JSON") from None
    if _SURROGATE.search(text):  # half of a pair cannot be written to any file
        return json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))
    return value


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nests = (item for item in level if isinstance(item, dict | list))
        level = [child for nest in nests for child in (nest.values() if isinstance(nest, dict) else nest)]
    if level:
        raise RecursionError


def read_json(source: Source) -> Table:
    # Objects may leave out empty fields, so the columns are known only at the end.
    keys: dict[str, Any] = {}
    for _, item in read_objects(source):
        keys |= item
        if len(keys) > MAX_COLUMNS:
            break
    if not keys:
        raise InputError(f"{source.name}: the file is empty.")
    rows = ((number, [item.get(key) for key in keys]) for number, item in read_objects(source))
    return Table(source.name, list(keys), rows)


def write_json_lines(file: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    names = unique_names(columns)
    encode = json.JSONEncoder(ensure_ascii=False, default=cell_text).encode
    for row in rows:
        cells = (None if isinstance(cell, float) and not isfinite(cell) else cell for cell in row)
        file.write(encode(dict(zip(names, cells))).encode("utf-8", "replace") + b"\n")
