"""Rows that are no death, or that another row supersedes. They are kept, marked, and left out of tables."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from .table import Row, cell_text, logger

COLUMNS = ("void", "void_reason")

VOID = "void"  # the record or message that voids a death
VOIDED = "voided"  # the record that it voids
REPLACED = "replaced"
ALIAS = "alias"
BIRTH = "birth"
FETAL_DEATH = "fetal death"
NO_DEATH = "not a death record"
IN_ERROR = "entered in error"
CODES_ONLY = "codes of another row"


def is_void(cell: Any) -> bool:
    """Whether a cell of the column `void` marks its row."""
    return cell_text(cell).strip().lower() in ("1", "1.0", "true", "y", "yes")


def marks(reason: str) -> list[str]:
    """The cells of COLUMNS."""
    return ["1" if reason else "", reason]


def reported(name: str, columns: list[str], rows: Iterable[Row]) -> Iterator[Row]:
    """The same rows, and after the last a count of the marked ones in the log."""
    at = columns.index("void_reason")
    reasons: Counter[str] = Counter()
    for row in rows:
        if reason := row[1][at]:
            reasons[reason] += 1
        yield row
    if reasons:
        kinds = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
        logger.warning("%s: void records, marked in the column void: %d (%s).", name, reasons.total(), kinds)
