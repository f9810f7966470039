"""The tables of one convention, looked up once for each code and each pair of codes."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple, TypeVar

from . import table_d
from .tables import Index, codes, read_table

Value = TypeVar("Value")
# Codes come from users, so what is remembered about them needs a limit.
_MOST_REMEMBERED = 20_000


class Sequence(NamedTuple):
    """A row that accepts or rejects an effect as due to some causes, whatever Table D says."""

    subject: str  # the effects
    causes: str
    verdict: str  # "accept" or "reject"
    convention: str  # "us", "who" or "both"
    source: str


class Link(NamedTuple):
    """A row that changes the tentative cause when another condition is on the certificate."""

    subject: str  # the tentative causes
    step: str  # "SP6", "M1", "M2" or "M4"
    # Where the other condition stands: "with" is anywhere, "after" on the same line or a lower one, "beneath"
    # likewise but in the same part, and "causing" on a higher line, as something that the cause can cause.
    place: str
    others: str
    # "other" for the other condition, "sibling" for the same if it is a specified code of the cause's category,
    # a code, ".2" or ".other" for a fourth character, "+" before a result to add it to the complications that
    # the code has, "drop" to select again without the tentative cause, or "keep" for no change.
    result: str
    convention: str
    source: str


class Recode(NamedTuple):
    """A row that replaces an underlying cause by another code."""

    subject: str
    deaths: str  # "all" or "maternal"
    result: str  # a code, or "keep"
    convention: str
    source: str


class Memo(dict[str, Value]):
    """Works a code's value out when it is first asked for. A hit costs no more than in any dict."""

    __slots__ = ("_work_out",)

    def __init__(self, work_out: Callable[[str], Value]) -> None:
        self._work_out = work_out

    def __missing__(self, code: str) -> Value:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        value = self[code] = self._work_out(code)
        return value


class Condition:
    """What the tables say about one code."""

    def __init__(self, code: str, book: "Rulebook") -> None:
        self.code = code
        self._book = book
        self._sequences: list[Sequence] | None = None
        self._links: list[Link] | None = None
        self.is_ill_defined = code in codes("@ill_defined")
        # NCHS adds F17 from a tick box, and does not let that alone explain a death.
        self.is_better_than_ill_defined = not (
            self.is_ill_defined or (book.convention == "us" and code[:3] == "F17")
        )
        self.is_trivial = code in codes("@unlikely_to_kill")
        self.is_no_cause = code in codes("@no_cause")
        self.is_injury = code in codes("@injury")
        self.is_procedure = code in codes("@procedure")
        self.is_obstetric = code[0] == "O"
        self.can_be_due_to = Memo(self._can_be_due_to)
        self.links_with = Memo(self._links_with)
        self.recode_for = Memo(self._recode_for)
        rules, beside = book.certainties.get(code, ("" if self.is_ill_defined else "SP1", ""))
        self.certain_rules = frozenset(rules.split(", "))
        self.is_certain_beside = Memo(lambda other: other == code or other in codes(beside))

    def sequence_row(self, cause: str) -> Sequence | None:
        if self._sequences is None:
            self._sequences = self._book.sequences.find(self.code)
        for row in self._sequences:
            if cause in codes(row.causes):
                return row
        return None

    def _can_be_due_to(self, cause: str) -> bool:
        if cause == self.code:
            return True
        if row := self.sequence_row(cause):
            return row.verdict == "accept"
        return table_d.stand_in(cause) in table_d.causes_of(self.code)

    def _links_with(self, other: str) -> tuple[Link, ...]:
        if self._links is None:
            self._links = self._book.links.find(self.code)
        rows = [row for row in self._links if other in codes(row.others)]
        is_sibling = other[:3] == self.code[:3] and other[4:5] not in ("", "9")
        rows = [
            row._replace(result="other") if row.result == "sibling" else row
            for row in rows
            if is_sibling or row.result != "sibling"
        ]
        if self._book.convention == "who" and rows and is_from_volume_2(rows[0].source):
            rows = [row for row in rows if not is_mined(row.source)]
        return tuple(rows)

    def _recode_for(self, deaths: str) -> Recode | None:
        return next((row for row in self._book.recodes.find(self.code) if row.deaths == deaths), None)


Row = TypeVar("Row", Sequence, Link, Recode)


class Rulebook:
    """The rows of the "us" or the "who" convention. Of the rows that fit a case, the first one applies."""

    def __init__(
        self, convention: str, sequences: Iterable[Sequence], links: Iterable[Link], recodes: Iterable[Recode]
    ) -> None:
        self.convention = convention
        self.sequences: Index[Sequence] = self._index(sequences)
        self.links: Index[Link] = self._index(links)
        self.recodes: Index[Recode] = self._index(recodes)
        # For a cause: the rules by which, and the conditions beside which, it is certain.
        self.certainties: dict[str, tuple[str, str]] = {}
        self.conditions = Memo(lambda code: Condition(code, self))

    def _index(self, rows: Iterable[Row]) -> Index[Row]:
        # Under WHO's convention, what coders were seen to do never comes before what volume 2 says.
        return Index(
            (row for row in rows if row.convention in (self.convention, "both")),
            lambda row: self.convention == "who" and is_from_volume_2(row.source),
        )


def is_from_volume_2(source: str) -> bool:
    return source[:1].isdigit()


def is_mined(source: str) -> bool:
    return source.startswith("mined")


def read_rulebook(convention: str, with_mined_rows: bool = True) -> Rulebook:
    def rows(*names: str) -> list[list[str]]:
        mined = [f"mined_{names[0]}"] if with_mined_rows else []
        return [row for name in (*mined, *names) for row in read_table(name)]

    book = Rulebook(
        convention,
        map(Sequence._make, rows("sequences")),
        map(Link._make, rows("links", "specificity", "obvious_causes")),
        map(Recode._make, read_table("recodes")),
    )
    if with_mined_rows:
        certain = read_table("mined_certainties")
        book.certainties = {
            cause: (rules, beside) for cause, rules, beside, of in certain if of == convention
        }
    return book


get_rulebook = cache(read_rulebook)
