"""The columns that coding adds to a table."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..codes.titles import title
from ..coding import Coding, written_line_codes
from .records import Record, Records
from .table import logger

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


class Result(NamedTuple):
    """A Coding without its evidence. `Coder.summarize` gives these fields as a plain tuple."""

    codes: str
    underlying: str | None
    confidence: float | None
    review: Sequence[str]
    review_keys: Sequence[str]
    line_codes: str
    rule: str
    queries: Sequence[tuple[str, str]]
    overridden: str


PlainResult = tuple[Any, ...]


class Decision(NamedTuple):
    """That a coder decided on a certificate, whose result is therefore the coder's."""

    kind: str  # "accepted" or "corrected"
    automatic: str | None  # the underlying cause that the pipeline gave


def result_of(coding: Coding) -> Result:
    return Result(
        " ".join([each.code for each in coding.codes]),
        coding.underlying,
        coding.confidence,
        coding.review,
        coding.review_keys,
        written_line_codes(coding.line_codes),
        coding.rule,
        coding.queries,
        " ".join([each.code for each in coding.codes if each.source == "override"]),
    )


class Layout:
    """One row a certificate, or if `long` one row a code, for an output of the format `kind`.

    `types` names the columns. New ones go last, since some programs read them by position.
    """

    def __init__(
        self, model: str, kind: str = "frame", *, long: bool, overrides: bool, corrections: bool = False
    ) -> None:
        self.model, self.long = model, long
        self._as_text = kind in ("csv", "tsv")
        self._shared: dict[str, type] = {"confidence": float, "review": str, "model": str}
        if overrides and not long:
            self._shared["overridden"] = str
        if corrections:
            self._shared["decision"] = str
        self._shared |= {"line_codes": str, "rule": str, "query": str}
        if kind == "jsonl":
            self._shared |= {"review_keys": list, "query_keys": list}
        self.types: dict[str, type] = {**(_LONG if long else _WIDE), **self._shared}

    def columns(
        self, results: Sequence[PlainResult], decisions: Sequence[Decision | None] = ()
    ) -> list[Sequence[Any]]:
        """The wide columns of a batch of results."""
        causes = [result[1] for result in results]
        titles = [cause and title(cause) for cause in causes]
        return [[result[0] for result in results], causes, titles, *self._verdicts(results, decisions)]

    def long_rows(
        self,
        table: Records,
        before: int,
        records: Sequence[Record],
        codings: Sequence[Coding],
        results: Sequence[PlainResult],
        decisions: Sequence[Decision | None] = (),
    ) -> Iterator[tuple[int, tuple[Any, ...]]]:
        """The long rows of a batch that follows `before` certificates, each with its place in the batch."""
        verdicts = zip(*self._verdicts(results, decisions))
        for index, (coding, (codes, underlying, *_), verdict) in enumerate(zip(codings, results, verdicts)):
            number = before + index + 1
            if not codes:
                yield index, (number, *[None] * (len(_LONG) - 1), *verdict)
            given = {each.code: each for each in coding.codes}
            for code in codes.split():
                place: Sequence[Any] = [None] * 5
                if (assigned := given.get(code)) and assigned.evidence.field:
                    field, start, end, words = table.in_cell(records[index], assigned.evidence)
                    place = field, assigned.position, words, start, end
                chance, source = (assigned.probability, assigned.source) if assigned else (1.0, "correction")
                strength = *self._rounded([chance]), source, code == underlying
                yield index, (number, code, title(code), *place, *strength, *verdict)

    def _verdicts(
        self, results: Sequence[PlainResult], decisions: Sequence[Decision | None]
    ) -> list[Sequence[Any]]:
        """The columns that wide and long tables share."""
        _, _, confidences, reviews, keys, line_codes, rules, queries, overridden = zip(*results)
        columns = {
            "confidence": self._rounded(confidences),
            "review": list(map("; ".join, reviews)),
            "model": [self.model] * len(results),
            "overridden": overridden,
            "decision": [decision and decision.kind for decision in decisions],
            "line_codes": line_codes,
            "rule": rules,
            "query": ["; ".join(map(": ".join, each)) if each else "" for each in queries],
        }
        if "review_keys" in self._shared:
            columns["review_keys"] = list(map(list, keys))
            columns["query_keys"] = [[key for key, _ in each] for each in queries]
        return [columns[name] for name in self._shared]

    def _rounded(self, chances: Sequence[float | None]) -> list[Any]:
        if self._as_text:
            return ["" if chance is None else f"{chance:.4f}" for chance in chances]
        return [None if chance is None else round(chance, 4) for chance in chances]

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
