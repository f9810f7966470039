"""A workbook of one sheet, streamed straight into its archive.

XlsxWriter and openpyxl either hold a whole sheet in memory or pass it through named temporary files, which
would keep the certificates of a process that is killed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import product
from string import ascii_uppercase
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from ...errors import InputError
from ..table import cell_text, logger
from .blocks import Block

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELL = 32_767
# A larger part needs ZIP64, which not every spreadsheet program opens.
MAX_SHEET = 2_000_000_000  # bytes

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINK = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_FONT = '<sz val="11"/><name val="Calibri"/><family val="2"/>'
_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/>'
    f'<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/></Types>',
    "_rels/.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_LINK}/officeDocument" Target="xl/workbook.xml"/></Relationships>',
    "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_LINK}/worksheet" Target="worksheets/sheet1.xml"/>'
    f'<Relationship Id="rId2" Type="{_LINK}/styles" Target="styles.xml"/></Relationships>',
    "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_LINK}"><bookViews><workbookView/></bookViews>'
    '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>',
    # Style 1 is the header's, and style 2 a date's.
    "xl/styles.xml": f"<styleSheet {_MAIN}>"
    '<numFmts count="1"><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/></numFmts>'
    f'<fonts count="2"><font>{_FONT}</font><font><b/>{_FONT}</font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="3"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/>'
    '<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
}
_FROZEN_HEADER = (
    '<sheetViews><sheetView tabSelected="1" workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
)
_DAY_ZERO = date(1899, 12, 30)
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Excel spells what XML cannot hold as _x000B_, so text that looks like that is escaped too.
_SPECIAL = re.compile("[&<>\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_excel(file: BinaryIO, columns: Sequence[str], blocks: Iterable[Block]) -> None:
    if len(columns) > MAX_COLUMNS:
        raise InputError(f"A sheet holds {MAX_COLUMNS:,} columns. Write CSV or Parquet instead.")
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in _PARTS.items():
            archive.writestr(name, _XML + content)
        with archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
            size = 0
            for text in _sheet(columns, blocks):
                size += sheet.write(text.encode("utf-8", "replace"))
                if size > MAX_SHEET:
                    raise InputError("The table is too large for a workbook. Write CSV or Parquet instead.")


def _sheet(columns: Sequence[str], blocks: Iterable[Block]) -> Iterator[str]:
    letters = ["".join(each) for length in (1, 2, 3) for each in product(ascii_uppercase, repeat=length)]
    widths = "".join(
        f'<col min="{i}" max="{i}" width="{min(max(len(name) + 2, 14), 40)}" customWidth="1"/>'
        for i, name in enumerate(columns, 1)
    )
    header = "".join(f'<c r="{letter}1" s="1"{_text(name, 1)}' for letter, name in zip(letters, columns))
    yield f"{_XML}<worksheet {_MAIN}>{_FROZEN_HEADER}<cols>{widths}</cols>"
    yield f'<sheetData><row r="1">{header}</row>'
    last = 1
    for block in blocks:
        rows = range(last + 1, (last := last + len(block[0])) + 1)
        if last > MAX_ROWS:
            raise InputError(f"A sheet holds {MAX_ROWS:,} rows. Write CSV or Parquet instead.")
        cells = [
            [
                "" if cell is None or cell == "" else f'<c r="{letter}{row}"{_cell(cell, row)}'
                for row, cell in zip(rows, column)
            ]
            for letter, column in zip(letters, block)
        ]
        yield "".join([f'<row r="{row}">{"".join(each)}</row>' for row, each in zip(rows, zip(*cells))])
    yield "</sheetData></worksheet>"


def _cell(value: Any, row: int) -> str:
    """A cell's element, from after its address."""
    if type(value) is str:
        return _text(value, row)
    if type(value) is bool:
        return f' t="b"><v>{value:d}</v></c>'
    if isinstance(value, int | float) and abs(value) < 1e15:  # Excel keeps 15 digits of a number
        return f"><v>{value:.16G}</v></c>"
    if isinstance(value, datetime) and cell_text(value) == value.date().isoformat():
        value = value.date()
    if type(value) is date and value.year > 1900:
        return f' s="2"><v>{(value - _DAY_ZERO).days}</v></c>'
    return _text(cell_text(value), row)


def _text(text: str, row: int) -> str:
    if len(text) > MAX_CELL:
        logger.warning("Row %d of the output: a cell is cut to Excel's %d characters.", row, MAX_CELL)
        text = text[:MAX_CELL]
    return f' t="inlineStr"><is><t xml:space="preserve">{_SPECIAL.sub(_escape, text)}</t></is></c>'


def _escape(match: re.Match[str]) -> str:
    return _ENTITIES.get(match[0]) or f"_x{ord(match[0]):04X}_"
