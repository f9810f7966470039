"""Choosing the sheet of a workbook, and reading .xls and .ods workbooks."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from ..errors import InputError
from .columns import CAUSE_SCORE
from .header import TOP_ROWS, Scorer, best_header, top_rows, under_header
from .packed import refuse_large_workbook
from .source import Source
from .table import Row, Table, logger, needs_extra


class Sheet(NamedTuple):
    title: str
    rows: Callable[[], Iterator[Row]]
    is_hidden: bool = False


def read_sheet(
    name: str, sheets: Sequence[Sheet], score: Scorer, wanted: str | None, default: Sequence[str]
) -> Table:
    """The table on the wanted sheet, or else on the one that has a column of causes."""
    titles = ", ".join(each.title for each in sheets)
    if wanted is not None:
        sheets = [each for each in sheets if each.title.casefold() == wanted.casefold()]
    if not sheets:
        fault = "no table" if wanted is None else f"no sheet named {wanted!r}. Sheets: {titles}"
        raise InputError(f"{name}: {fault}.")
    tops = [top_rows(islice(each.rows(), 10 * TOP_ROWS)) for each in sheets]
    ratings = [best_header(top, score)[0] if top else -1 for top in tops]
    if any(rating >= CAUSE_SCORE and not each.is_hidden for rating, each in zip(ratings, sheets)):
        ratings = [-1 if each.is_hidden else rating for rating, each in zip(ratings, sheets)]
    if sum(rating >= CAUSE_SCORE for rating in ratings) > 1:
        raise InputError(f"{name}: several sheets could be meant ({titles}). Choose one with --sheet.")
    chosen = ratings.index(max(ratings))
    if len(sheets) > 1:
        logger.info("%s: reading the sheet %s.", name, sheets[chosen].title)
    # A sheet stores no empty cells, and a column of notes often has no heading.
    width = max((len(cells) for _, cells in tops[chosen]), default=0)
    rows = ((number, [*cells, *[None] * (width - len(cells))]) for number, cells in sheets[chosen].rows())
    return under_header(name, rows, score, default)


@contextmanager
def refusing_damage(name: str, kind: str) -> Iterator[None]:
    """Libraries pass on whatever their parsers raise, with a cell's text in it."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException:  # a panic in Rust is no Exception
        cause = f"not a readable {kind}, or one with a password. Save it as a plain .xlsx or CSV"
        raise InputError(f"{name}: {cause}.") from None


def read_other_workbook(
    source: Source, kind: str, score: Scorer, wanted: str | None, default: Sequence[str]
) -> Table:
    try:
        import python_calamine as calamine
    except ImportError:
        raise needs_extra(source.name, f".{kind} workbooks") from None

    guard = partial(refusing_damage, source.name, f".{kind} workbook")
    with guard():
        if source.start(2) == b"PK":
            refuse_large_workbook(source.name, source.whole())
        book = calamine.CalamineWorkbook.from_filelike(source.whole())

    def rows(title: str) -> Iterator[Row]:
        with guard():
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            cells: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        for number, row in enumerate(cells, 1):
            yield number, [int(cell) if type(cell) is float and cell.is_integer() else cell for cell in row]

    sheets = [
        Sheet(each.name, partial(rows, each.name), each.visible != calamine.SheetVisibleEnum.Visible)
        for each in book.sheets_metadata
        if each.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    return read_sheet(source.name, sheets, score, wanted, default)
