"""The columns that coding adds to a table."""

from collections.abc import Sequence
from typing import Any

from ..codes.titles import title
from ..coding import Coding, written_line_codes
from .table import Fixed, logger

_WIDE = {"codes": str, "underlying_cause": str, "underlying_title": str}
_LONG = {
    "record": int,
    "code": str,
    "title": str,
    "line": str,
    "position": int,
    "words": str,
    "start": int,
    "end": int,
    "probability": float,
    "source": str,
    "is_underlying": bool,
}
_VERDICT = {"confidence": float, "review": str, "model": str}


class Layout:
    """One row a certificate, or if `long` one row a code. `types` names the columns."""

    def __init__(
        self, model: str, *, long: bool, overrides: bool, corrections: bool = False, keys: bool = False
    ) -> None:
        self.model, self.long = model, long
        self.types: dict[str, type] = {**(_LONG if long else _WIDE), **_VERDICT}
        if overrides and not long:
            self.types["overridden"] = str
        if corrections:
            self.types["decision"] = str
        self.types |= {"line_codes": str, "rule": str, "query": str}
        if keys:
            self.types |= {"review_keys": list, "query_keys": list}

    def rows(self, record: int, coding: Coding, decision: str | None = None) -> list[list[Any]]:
        confidence = None if coding.confidence is None else Fixed(round(coding.confidence, 4))
        verdict = [confidence, "; ".join(coding.review), self.model]
        if "overridden" in self.types:
            verdict.append(" ".join(each.code for each in coding.codes if each.source == "override"))
        if "decision" in self.types:
            verdict.append(decision)
        query = "; ".join(f"{key}: {question}" for key, question in coding.queries)
        verdict += [written_line_codes(coding.line_codes), coding.rule, query]
        if "review_keys" in self.types:
            verdict += [list(coding.review_keys), [key for key, _ in coding.queries]]
        if not self.long:
            codes = " ".join([assigned.code for assigned in coding.codes])
            return [[codes, coding.underlying, coding.underlying and title(coding.underlying), *verdict]]
        rows: list[list[Any]] = []
        for code, probability, source, (field, start, end, words), position, _ in coding.codes:
            place = [field, position, words, start, end] if field else [None] * 5
            strength = [Fixed(round(probability, 4)), source, code == coding.underlying]
            rows.append([record, code, title(code), *place, *strength, *verdict])
        return rows or [[record, *[None] * (len(_LONG) - 1), *verdict]]

    def make_room(self, columns: Sequence[Any]) -> list[Any]:
        """The input's column names, with those that a result would overwrite renamed."""
        names = list(columns)
        for position, column in enumerate(columns):
            if str(column).strip().lower() in self.types:
                name = f"input_{column}"
                while name in names:
                    name = f"input_{name}"
                logger.warning("The input's column %s is kept as %s.", column, name)
                names[position] = name
        return names
