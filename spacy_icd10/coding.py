"""The result of coding one certificate, as plain values."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple


class Passage(NamedTuple):
    """Words of a certificate. `start` and `end` count characters within the field."""

    field: str  # "line_a", "line_b" and so on, "part2" or "injury"
    start: int
    end: int
    words: str


class Assigned(NamedTuple):
    """A code given to a certificate."""

    code: str
    probability: float
    source: str  # the component whose evidence is shown, "rule" or "override"
    evidence: Passage
    position: int  # its rank within the field, from 1
    more_evidence: tuple[Passage, ...] = ()  # the words behind the other parts of a merged code


class Query(NamedTuple):
    """What to ask the certifier."""

    key: str  # stable, such as "cancer_without_site"
    question: str


class Coding(NamedTuple):
    codes: list[Assigned]  # in the order of the form
    underlying: str | None
    confidence: float | None
    review: list[str]  # each "reason" or "reason: detail"; empty when accepted
    runners_up: list[tuple[str, float]]  # other candidates for the underlying cause, likeliest first
    uncoded: list[Passage]  # phrases that earned no code
    line_codes: dict[str, list[str]] = {}  # noqa: RUF012 - the entity axis, by field
    rule: str = ""  # the steps that led to the underlying cause, such as "SP3 M1"
    trace: Sequence[str] = ()  # those steps in words
    queries: Sequence[Query] = ()
    review_keys: Sequence[str] = ()  # a stable key for each reason in `review`


@cache
def _line_number(field: str) -> int:
    name = field.removeprefix("line_")
    return int(name) if name.isdigit() else ord(name) - ord("a") + 1


def written_line_codes(line_codes: Mapping[str, Sequence[str]]) -> str:
    """The entity axis as coders write it: "/" between the lines of Part I, and "*" before Part II."""
    lines: list[str] = []
    for field, codes in line_codes.items():
        if codes and field != "part2":
            number = _line_number(field)
            lines += [""] * (number - len(lines))
            lines[number - 1] = " ".join(codes)
    part2 = line_codes.get("part2")
    return "/".join(lines) + ("*" + " ".join(part2) if part2 else "")


# A Coding in unnamed tuples, which pass between processes ten times as fast.
PlainCoding = tuple[Any, ...]


def named(plain: PlainCoding) -> Coding:
    codes, underlying, confidence, review, runners_up, uncoded, line_codes, rule, trace, queries, keys = plain
    return Coding(
        [
            Assigned(code, chance, source, Passage(*words), rank, tuple([Passage(*each) for each in others]))
            for code, chance, source, words, rank, others in codes
        ],
        underlying,
        confidence,
        review,
        runners_up,
        [Passage(*words) for words in uncoded],
        line_codes,
        rule,
        trace,
        queries,
        keys,
    )
