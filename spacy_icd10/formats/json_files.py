"""JSON Lines, and JSON files that hold one value."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from ..errors import InputError
from .columns import header_score
from .names import SECTION, plain_name, role_of
from .source import MAX_LINE, MAX_ROW, Source
from .table import MAX_COLUMNS, Table, cell_text, row_error, unique_names

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
MAX_DEPTH = 100

_SURROGATE = re.compile(r"\\ud[89a-f]", re.I)


def read_objects(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """The numbered objects of a file that has one a line, one in all, or an array of them."""
    for number, value in _values(source):
        for position, item in enumerate(value, 1) if isinstance(value, list) else [(number, value)]:
            if not isinstance(item, dict):
                raise row_error(source.name, position, "not a JSON object with named fields")
            yield position, item


def _values(source: Source) -> Iterator[tuple[int, Any]]:
    one_a_line = False
    with suppress(ValueError, RecursionError):
        first, *more = [*islice((line for line in source.lines() if line.strip()), 2)] or ["{}"]
        one_a_line = bool(more) and json.loads(first) is not None
    if one_a_line:
        del first, more
        numbered = enumerate(source.lines(longest=MAX_ROW), 1)
        yield from ((n, _parse(source.name, n, line)) for n, line in numbered if line.strip())
        return
    lines, limit = [], source.characters_read + MAX_LINE
    for line in source.lines():
        lines.append(line)
        if source.characters_read > limit:
            cause = f"not JSON Lines, and over {MAX_LINE:,} characters, the limit for other JSON"
            raise InputError(f"{source.name}: {cause}.")
    yield 1, _parse(source.name, 1, "".join(lines).rstrip() or "{}")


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
    first = [item for _, item in islice(read_objects(source), 2)]
    objects: Callable[[], Iterable[tuple[int, dict[str, Any]]]] = partial(read_objects, source)
    if len(first) == 1 and (records := _records_in(source.name, first[0])) is not None:
        objects = partial(enumerate, records, 1)
    # Objects may leave out empty fields, so the columns are known only at the end.
    keys: dict[str, Any] = {}
    for _, item in objects():
        keys |= item
        if len(keys) > MAX_COLUMNS:
            break
    if not keys:
        raise InputError(f"{source.name}: the file is empty.")
    return Table(source.name, list(keys), ((n, list(map(item.get, keys))) for n, item in objects()))


def _records_in(name: str, whole: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The records of an object that is a whole table, in any of pandas' layouts. None for one record."""
    values = list(whole.values())
    if isinstance(columns := whole.get("columns"), list) and isinstance(rows := whole.get("data"), list):
        if not all(isinstance(row, list) and len(row) == len(columns) for row in rows):
            raise InputError(f"{name}: a row of its data does not fit its columns.")
        return [dict(zip(unique_names(list(map(cell_text, columns))), row)) for row in rows]
    if values and all(isinstance(value, dict) for value in values):
        labels = list(dict.fromkeys(label for value in values for label in value))
        if header_score(labels[:100]) > header_score(list(whole)[:100]):  # a record for each key
            keyed = not any(role_of(label) == "id" for label in labels)
            return [{"id": key, **value} if keyed else value for key, value in whole.items()]
        if len(labels) * len(whole) > MAX_LINE:
            raise InputError(f"{name}: more than {MAX_LINE:,} cells.")
        return [{column: cells.get(label) for column, cells in whole.items()} for label in labels]
    # One certificate can list the lines of Part I and of Part II, but nothing else.
    is_listed = all(SECTION.fullmatch(plain_name(key)) or role_of(key) == "part2" for key in whole)
    if values and not is_listed and all(isinstance(value, list) for value in values):
        is_flat = not any(isinstance(cell, dict) for value in values for cell in value)
        if is_flat and len(set(map(len, values))) == 1:
            return [dict(zip(whole, cells)) for cells in zip(*values)]
    lists = [value for value in values if isinstance(value, list) and value]
    tables = [value for value in lists if all(isinstance(item, dict) for item in value)]
    return (
        tables[0]
        if len(tables) == 1 and header_score(list(tables[0][0])) >= header_score(list(whole))
        else None
    )
