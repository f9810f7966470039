"""CSV and TSV, in which no cell is a formula."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from .blocks import Block, as_texts, in_blocks

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_ANY_FORMULA = re.compile(f"\0(?:{_FORMULA.pattern})")
_SIGNS = "\t\r=+-@＝＋－＠"
_HARMLESS = re.compile(r"[+-]?\d[\d.,]*(e[+-]?\d+)?|-+", re.I)


def guarded(text: str) -> str:
    """Text that a spreadsheet would run as a formula, behind an apostrophe."""
    if text[:1].isalnum() or not _FORMULA.match(text) or _HARMLESS.fullmatch(text):
        return text
    return "'" + text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text


def _escaped(column: Sequence[Any], delimiter: str) -> Sequence[str]:
    cells, whole = as_texts(column)
    if any(sign in whole for sign in _SIGNS) and _ANY_FORMULA.search(whole):
        cells = list(map(guarded, cells))
    if '"' in whole or "\n" in whole or "\r" in whole:
        return [
            '"' + cell.replace('"', '""') + '"'
            if delimiter in cell or '"' in cell or "\n" in cell or "\r" in cell
            else cell
            for cell in cells
        ]
    if delimiter in whole:
        return [f'"{cell}"' if delimiter in cell else cell for cell in cells]
    return cells


def write_delimited_blocks(file: BinaryIO, blocks: Iterable[Block], delimiter: str) -> None:
    """Gives the bytes that the csv module would, in a quarter of its time."""
    for block in blocks:
        columns = [_escaped(column, delimiter) for column in block]
        if len(columns) == 1:  # or an empty cell would be a blank line
            columns = [[cell or '""' for cell in columns[0]]]
        lines = "\n".join([*map(delimiter.join, zip(*columns)), ""])
        file.write(lines.encode("utf-8", "replace"))


def write_delimited(file: BinaryIO, rows: Iterable[Sequence[Any]], delimiter: str = ",") -> None:
    write_delimited_blocks(file, in_blocks(rows), delimiter)
