"""A coder's decisions, as the report downloads them, and their merging into the results."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..codes.code_set import CodeSet
from ..errors import InputError
from .columns import LINES, find_column, plain_name
from .labelled import read_code, read_codes
from .reading import open_table
from .records import Record
from .resaved import same_id, same_text
from .results import Decision, PlainResult, Result
from .table import FilePath, cell_text, logger, row_error

_DECISIONS = ("accepted", "corrected")
_CAUSES = (*LINES, "part2", "injury")
_UNSEEN, _UNSEEN_KEY = "decided on part of the text", "decided_on_part"


class _Correction(NamedTuple):
    row: int
    id: str
    causes: Sequence[str]  # as in _CAUSES
    codes: tuple[str, ...]
    underlying: str | None
    decision: str


class Corrections:
    """The decisions in a file, to be merged into one input's batches in order.

    Only ids and causes are compared with the input, since a spreadsheet rewrites ages and dates at will.
    """

    def __init__(self, path: FilePath, code_set: CodeSet) -> None:
        self._name = name = str(path)
        self._by_position: dict[int, _Correction] = {}
        self._merged = 0
        with open_table(path) as table:
            wanted = ("row", "id", "gold_codes", "gold_underlying", "decision")
            positions = [find_column(name, table.columns, column) for column in wanted]
            named = {plain_name(column): i for i, column in enumerate(table.columns)}
            places = [named.get(plain_name(field)) for field in _CAUSES]
            for row, cells in table.rows:
                number, key, codes, cause, decision = (cell_text(cells[i]).strip() for i in positions)
                if not re.fullmatch(r"0*[1-9][0-9]{0,14}(\.0)?", number):
                    raise row_error(name, row, "in row, not a certificate's position, counted from 1")
                if decision.lower() not in _DECISIONS:
                    raise row_error(name, row, "the decision is neither accepted nor corrected")
                if (position := int(float(number))) in self._by_position:
                    raise row_error(name, row, f"a second decision on certificate {position}")
                underlying = read_code(cause, code_set.read, name, row, "gold_underlying")
                if underlying and not code_set.may_be_underlying(underlying):
                    raise row_error(name, row, f"{underlying} may not be an underlying cause")
                found = read_codes(codes, code_set.read, name, row, "gold_codes")
                if underlying and underlying not in found:
                    found += (underlying,)
                causes = ["" if i is None else cell_text(cells[i]) for i in places]
                self._by_position[position] = _Correction(
                    row, key, causes, found, underlying, decision.lower()
                )

    def merge(self, records: Sequence[Record], results: list[PlainResult]) -> list[Decision | None]:
        """Put the coder's results in the next batch. Raises if the decisions are for another file."""
        decisions: list[Decision | None] = [None] * len(records)
        for index, record in enumerate(records):
            position = self._merged + index + 1
            if (correction := self._by_position.pop(position, None)) is None:
                continue
            if not same_id(correction.id, record.id):
                raise self._foreign(correction, f"certificate {position} has another id")
            automatic = Result(*results[index])
            results[index] = corrected = _corrected(automatic, correction)
            decisions[index] = Decision(correction.decision, automatic.underlying)
            if (saw_all := _saw_all(correction, record)) is None:
                raise self._foreign(correction, f"certificate {position} has another text")
            if not saw_all:
                logger.warning(
                    "Certificate %d has more text than the coder saw, and stays in review.", position
                )
                results[index] = corrected._replace(review=[_UNSEEN], review_keys=[_UNSEEN_KEY])
        self._merged += len(records)
        return decisions

    def finish(self) -> None:
        if left := min(self._by_position, default=0):
            raise self._foreign(self._by_position[left], f"there is no certificate {left}")

    def _foreign(self, correction: _Correction, cause: str) -> InputError:
        return row_error(self._name, correction.row, f"not made from this input, where {cause}")


def _saw_all(correction: _Correction, record: Record) -> bool | None:
    """Whether the coder saw all of the certificate's causes or only some. None if they saw others."""
    *part1, part2, injury = correction.causes
    certificate = record.certificate
    # Part I is compared whole, because a cell with line breaks may have been shown as one line.
    read = (" ".join(certificate.part1[: len(LINES)]), certificate.part2, certificate.injury)
    if all(map(same_text, (" ".join(part1), part2, injury), read)):
        return True
    cells = [cell_text(cell) for cell in record.cells]
    seen = [text for text in correction.causes if text.strip()]
    if not seen or not all(any(same_text(text, cell) for cell in cells) for text in seen):
        return None
    # The coder saw whole cells of this row. Less is read from them if they hold labels such as "a)", and more
    # if further columns are read by now.
    shown, now = (sum(map(str.isalnum, "".join(texts))) for texts in (seen, read))
    return None if shown == now else shown > now


def _corrected(automatic: Result, correction: _Correction) -> Result:
    same_cause = correction.underlying == automatic.underlying
    rule = automatic.rule if same_cause and correction.decision == "accepted" else "coder"
    struck = set(automatic.codes.split()).difference(correction.codes)
    return automatic._replace(
        codes=" ".join(correction.codes),
        underlying=correction.underlying,
        confidence=automatic.confidence if same_cause else None,  # which is in the pipeline's own choice
        review=(),
        review_keys=(),
        line_codes=_without(automatic.line_codes, struck),
        rule=rule if correction.underlying else "",
        overridden=" ".join(code for code in automatic.overridden.split() if code not in struck),
    )


def _without(line_codes: str, struck: set[str]) -> str:
    left = re.sub(r"[^/*]+", lambda line: " ".join(c for c in line[0].split() if c not in struck), line_codes)
    return re.sub(r"/+(?=\*)|[/*]+$", "", left)
