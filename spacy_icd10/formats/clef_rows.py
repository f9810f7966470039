"""The rows of a CLEF eHealth file, whose semicolons are not always quoted."""

import csv
from collections.abc import Iterator

from ..errors import InputError
from .columns import plain_name
from .source import MAX_ROW, Source
from .table import Row, Table, row_error


def is_clef(header: str) -> bool:
    return {"docid", "yearcoded"} <= {plain_name(cell) for cell in header.split(";")}


def split_line(line: str) -> list[str]:
    """A stray quotation mark is only text."""
    line = line.rstrip("\r\n")
    if '"' in line:
        try:
            return next(csv.reader([line], delimiter=";", strict=True))
        except csv.Error:
            pass
    return line.split(";")


def read_clef_rows(source: Source) -> Table:
    csv.field_size_limit(MAX_ROW)
    lines = (
        (number, line)
        for number, line in enumerate(source.lines(longest=MAX_ROW), 1)
        if line.strip("; \t\r\n")
    )
    first = next((line for line in lines if is_clef(line[1])), None)
    if first is None:
        raise InputError(f"{source.name}: no CLEF header, such as DocID;YearCoded;LineID;RawText.")
    header = split_line(first[1])
    names = [plain_name(name) for name in header]
    text = next((names.index(name) for name in ("rawtext", "standardtext") if name in names), None)

    def rows() -> Iterator[Row]:
        for number, line in lines:
            # A line that stops short inside a quoted cell goes on in the next.
            while line.count('"') % 2 and line.count(";") < len(header) - 1:
                if (more := next(lines, None)) is None or more[1].count(";") >= len(header) - 1:
                    raise row_error(source.name, number, 'a quotation mark (") is not closed')
                line += more[1]
            cells = split_line(line)
            if cells == header:
                continue
            if (extra := len(cells) - len(header)) > 0:
                if text is None:
                    raise row_error(source.name, number, f"{len(cells)} cells under {len(header)} headings")
                cells[text : text + extra + 1] = [";".join(cells[text : text + extra + 1])]
            yield number, ["" if cell == "NULL" else cell for cell in cells] + [""] * -extra

    return Table(source.name, header, rows())
