"""Excel's .xlsx workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from typing import IO, Any

from ..errors import InputError
from .header import Scorer
from .packed import refuse_large_workbook
from .sheets import Sheet, read_sheet, refusing_damage
from .source import Source
from .table import Formula, Row, Table

MAX_ROWS = 1_048_576

_KIND = ".xlsx workbook"
_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")
# Libraries that cannot work a formula out save it with no value, or with 0.
_UNSAVED = re.compile(rb"(?:</(?:\w+:)?f>|<(?:\w+:)?f\b[^<>]*/>)\s*(?!\s|<(?:\w+:)?v>(?!0?<))")


def read_excel(source: Source, score: Scorer, wanted: str | None, default: Sequence[str] = ()) -> Table:
    import openpyxl

    file = source.whole()
    with refusing_damage(source.name, _KIND), warnings.catch_warnings(action="ignore"):  # about styles
        refuse_large_workbook(source.name, file)
        load = partial(openpyxl.load_workbook, file, read_only=True)
        values = load(data_only=True).worksheets
        # openpyxl gives either values or formulas, so only a workbook that needs it is read twice.
        formulas = load().worksheets if _may_lack_values(file) else [None] * len(values)
        has_placeholders = formulas[:1] != [None] and b"fullCalcOnLoad" in zipfile.ZipFile(file).read(
            "xl/workbook.xml"
        )
    sheets = [
        Sheet(
            sheet.title,
            partial(_rows, source.name, sheet, twin, has_placeholders),
            sheet.sheet_state != "visible",
        )
        for sheet, twin in zip(values, formulas)
    ]
    return read_sheet(source.name, sheets, score, wanted, default)


def _may_lack_values(file: IO[bytes]) -> bool:
    archive = zipfile.ZipFile(file)
    for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
        with archive.open(name) as part:
            tail = b""
            while chunk := part.read(1 << 20):
                if (b"f>" in tail + chunk or b"<f " in chunk) and _UNSAVED.search(tail + chunk):
                    return True
                tail = chunk[-200:]
    return False


def _rows(name: str, sheet: Any, formulas: Any, has_placeholders: bool) -> Iterator[Row]:
    with refusing_damage(name, _KIND):
        for each in filter(None, (sheet, formulas)):
            each.reset_dimensions()  # some programs record a wrong size, which would cut rows off
        written = formulas and formulas.iter_rows()
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if number > MAX_ROWS:
                raise InputError(f"{name}: more rows than the {MAX_ROWS:,} that a sheet can hold.")
            values = [_value(cell) for cell in cells]
            for i, (cell, twin) in enumerate(zip(cells, next(written) if written else ())):
                # A formula whose result is an empty text has the type "str".
                is_unsaved = (
                    cell.data_type != "str" if cell.value is None else has_placeholders and cell.value == 0
                )
                if twin.data_type == "f" and is_unsaved:
                    values[i] = Formula(getattr(twin.value, "text", twin.value))
            while values and values[-1] is None:
                values.pop()
            yield number, values


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value) if "_x" in value else value
    if type(value) is int and re.fullmatch("00+", cell.number_format):  # an id shown with leading zeros
        return str(value).zfill(len(cell.number_format))
    return value
