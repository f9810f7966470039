"""A coder's decisions, as the report downloads them, and their merging into the results."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..certificate import Certificate
from ..codes.code_set import CodeSet
from ..coding import Assigned, Coding, Passage
from ..errors import InputError
from .columns import LINES, find_column
from .labelled import read_code, read_codes
from .records import Record, open_records
from .table import FilePath, cell_text, row_error
from .writers.delimited import unguarded

_DECISIONS = ("accepted", "corrected")
_NO_WORDS = Passage("", 0, 0, "")


class _Correction(NamedTuple):
    source: Record
    codes: tuple[str, ...]
    underlying: str | None
    decision: str


def _comparable(text: str) -> str:
    """Without what a browser or a spreadsheet changes on the way."""
    return " ".join(unguarded(text).split())


def _causes(certificate: Certificate) -> dict[int, str]:
    part1 = certificate.part1[: len(LINES)]  # a table has no columns for more
    fields = map(_comparable, (certificate.injury, certificate.part2, *part1))
    return {position: text for position, text in enumerate(fields) if text}


def _same_id(first: str, second: str) -> bool:
    return _comparable(first).lstrip("0") == _comparable(second).lstrip("0")


class Corrections:
    def __init__(self, path: FilePath, code_set: CodeSet) -> None:
        self._name = name = str(path)
        self._by_position: dict[int, _Correction] = {}
        with open_records(path) as records:
            wanted = ("row", "gold_codes", "gold_underlying", "decision", "id")
            positions = [find_column(name, records.table.columns, column) for column in wanted]
            for record in records:
                number, codes, cause, decision, _ = (cell_text(record.cells[i]).strip() for i in positions)
                if not number.isdecimal() or len(number) > 15 or int(number) < 1:
                    raise row_error(name, record.row, "in row, not a certificate's position, counted from 1")
                if decision.lower() not in _DECISIONS:
                    raise row_error(name, record.row, "the decision is neither accepted nor corrected")
                if int(number) in self._by_position:
                    raise row_error(name, record.row, f"a second decision on certificate {number}")
                underlying = read_code(cause, code_set.read, name, record.row, "gold_underlying")
                if underlying and not code_set.may_be_underlying(underlying):
                    raise row_error(name, record.row, f"{underlying} may not be an underlying cause")
                found = read_codes(codes, code_set.read, name, record.row, "gold_codes")
                if underlying and underlying not in found:
                    found += (underlying,)
                self._by_position[int(number)] = _Correction(record, found, underlying, decision.lower())

    def merge(self, coded: Iterable[tuple[Record, Coding]]) -> Iterator[tuple[Record, Coding, str | None]]:
        """Each result, with the coder's decision if there is one. Raises if they are for another file."""
        position = 0
        for position, (record, coding) in enumerate(coded, 1):
            if (correction := self._by_position.get(position)) is None:
                yield record, coding, None
                continue
            if not _same_id(correction.source.id, record.id):
                raise self._foreign(correction, f"certificate {position} has another id")
            if _causes(correction.source.certificate) != _causes(record.certificate):
                raise self._foreign(correction, f"certificate {position} has another text")
            yield record, _corrected(coding, correction), correction.decision
        if (last := max(self._by_position, default=0)) > position:
            raise self._foreign(self._by_position[last], f"there is no certificate {last}")

    def _foreign(self, correction: _Correction, cause: str) -> InputError:
        return row_error(self._name, correction.source.row, f"not made from this input, where {cause}")


def _corrected(coding: Coding, correction: _Correction) -> Coding:
    given = {assigned.code: assigned for assigned in coding.codes}
    return coding._replace(
        codes=[
            given.get(code) or Assigned(code, 1.0, "correction", _NO_WORDS, 1) for code in correction.codes
        ],
        underlying=correction.underlying,
        # The model's confidence is in its own choice.
        confidence=coding.confidence if correction.underlying == coding.underlying else None,
        review=[],
        review_keys=(),
        rule=coding.rule if correction.decision == "accepted" else "coder",
    )
