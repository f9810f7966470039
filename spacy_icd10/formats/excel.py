"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from io import BytesIO
from itertools import islice
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from ..errors import InputError
from .columns import CAUSE_SCORE
from .header import TOP_ROWS, Scorer, best_header, top_rows, under_header
from .source import Source
from .table import Row, Table, cell_text, logger

MAX_UNPACKED = 1_000_000_000  # bytes
MAX_ROWS = 1_048_576
MAX_CELL = 32_767

_ESCAPE = re.compile(r"_x(00[01][0-9A-F])_")


def read_excel(source: Source, score: Scorer, sheet: str | None, default: Sequence[str] = ()) -> Table:
    import openpyxl

    with _refusing_damage(source.name):
        if sum(part.file_size for part in zipfile.ZipFile(source.file).infolist()) > MAX_UNPACKED:
            raise InputError(f"{source.name}: unpacks to more than {MAX_UNPACKED:,} bytes. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            sheets = openpyxl.load_workbook(source.file, read_only=True, data_only=True).worksheets
    titles = ", ".join(each.title for each in sheets)
    if sheet is not None:
        sheets = [each for each in sheets if each.title.casefold() == sheet.casefold()]
    if not sheets:
        raise InputError(f"{source.name}: no sheet named {sheet!r}. Sheets: {titles}.")
    tops = [top_rows(islice(_rows(source.name, each), 10 * TOP_ROWS)) for each in sheets]
    ratings = [best_header(top, score)[0] if top else -1 for top in tops]
    if sum(rating >= CAUSE_SCORE for rating in ratings) > 1:
        raise InputError(f"{source.name}: several sheets could be meant ({titles}). Choose one with --sheet.")
    chosen = ratings.index(max(ratings))
    if len(sheets) > 1:
        logger.info("%s: reading the sheet %s.", source.name, sheets[chosen].title)
    # A sheet stores no empty cells, and a column of notes often has no heading.
    width = max((len(cells) for _, cells in tops[chosen]), default=0)
    return under_header(source.name, _rows(source.name, sheets[chosen], width), score, default)


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise, cell text included
        raise InputError(f"{name}: not a readable .xlsx workbook. Save it again as .xlsx or CSV.") from None


def _rows(name: str, sheet: Any, width: int = 0) -> Iterator[Row]:
    with _refusing_damage(name):
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if number > MAX_ROWS:
                raise InputError(f"{name}: more rows than the {MAX_ROWS:,} that a sheet can hold.")
            values = [_value(cell) for cell in cells]
            while values and values[-1] is None:
                values.pop()
            yield number, values + [None] * (width - len(values))


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value) if "_x" in value else value
    if type(value) is int and re.fullmatch("00+", cell.number_format):  # an id shown with leading zeros
        return str(value).zfill(len(cell.number_format))
    return value


def write_excel(file: BinaryIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    import xlsxwriter

    # Zipped in memory: a ZipFile that meets a full disk prints a traceback when it is collected.
    zipped = BytesIO()
    with TemporaryDirectory() as scratch:
        book = xlsxwriter.Workbook(
            zipped,
            {
                "constant_memory": True,
                "tmpdir": scratch,
                "use_zip64": True,
                "default_date_format": "yyyy-mm-dd",
            },
        )
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        bold = book.add_format({"bold": True})
        for column, name in enumerate(columns):
            sheet.set_column(column, column, min(max(len(name) + 2, 14), 40))
            sheet.write_string(0, column, name, bold)
        try:
            for number, cells in enumerate(rows, 1):
                if number == MAX_ROWS:
                    raise InputError(f"A sheet holds {MAX_ROWS:,} rows. Write CSV or Parquet instead.")
                for column, value in enumerate(cells):
                    _write_cell(sheet, number, column, value)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.row_data_fh.close()
    file.write(zipped.getvalue())


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> None:
    if isinstance(value, datetime) and cell_text(value) == value.date().isoformat():
        value = value.date()
    # Excel keeps 15 digits of a number.
    if isinstance(value, int | float) and abs(value) < 1e15:
        sheet.write(row, column, value)
    elif type(value) is date and value.year > 1900:
        sheet.write_datetime(row, column, value)
    elif text := cell_text(value):
        if len(text) > MAX_CELL:
            logger.warning("Row %d of the output: a cell is cut to Excel's %d characters.", row + 1, MAX_CELL)
        if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter would take it for markup
            text += " "
        sheet.write_string(row, column, text[:MAX_CELL])
