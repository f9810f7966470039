"""The tables of one convention, looked up once for each code and each pair of codes."""

from bisect import bisect
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple, TypeVar

from ...memo import Memo
from . import table_d
from .tables import Index, codes, read_table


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
    # "other" for the other condition, "sibling" for the same if it is a specified code of its category,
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


class Condition:
    """What the tables say about one code."""

    def __init__(self, code: str, book: "Rulebook") -> None:
        self.code = code
        self._book = book
        self.is_ill_defined = code in codes("@ill_defined")
        # NCHS adds F17 from a tick box, and does not let that alone explain a death.
        self.is_better_than_ill_defined = not (
            self.is_ill_defined or (book.convention == "us" and code[:3] == "F17")
        )
        self.is_trivial = code in codes("@unlikely_to_kill")
        self.is_no_cause = code in codes("@no_cause")
        self.is_injury = code in codes("@injury")
        self.is_procedure = code in codes("@procedure")
        self.shows_pregnancy = code in codes("@pregnancy")
        self.can_be_due_to = Memo(self._can_be_due_to)
        self.links_with = Memo(self._links_with)
        self.recode_for = Memo(self._recode_for)

    @cached_property
    def _sequences(self) -> list[tuple[list[str], Sequence]]:
        return [(codes(row.causes).bounds, row) for row in self._book.sequences.find(self.code)]

    @cached_property
    def _causes(self) -> list[str]:
        return table_d.causes_of(self.code).bounds

    @cached_property
    def _links(self) -> list[tuple[list[str], Link]]:
        links = []
        for row in self._book.links.find(self.code):
            if row.result == "sibling":
                row = row._replace(others=f"{self.code[:3]}.0-{self.code[:3]}.8", result="other")
            links.append((codes(row.others).bounds, row))
        return links

    def sequence_row(self, cause: str) -> Sequence | None:
        for causes, row in self._sequences:
            if bisect(causes, cause) % 2:
                return row
        return None

    def _can_be_due_to(self, cause: str) -> bool:
        if cause == self.code:
            return True
        if self._sequences and (row := self.sequence_row(cause)):
            return row.verdict == "accept"
        return bisect(self._causes, table_d.stand_in(cause)) % 2 == 1

    def _links_with(self, other: str) -> tuple[Link, ...]:
        rows = [row for others, row in self._links if bisect(others, other) % 2]
        if rows and self._book.convention == "who" and is_from_who(rows[0].source):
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
        self.conditions: Memo[str, Condition] = Memo(lambda code: Condition(code, self))

    def _index(self, rows: Iterable[Row]) -> Index[Row]:
        # Under WHO's convention, what coders were seen to do never comes before what volume 2 says.
        return Index(
            (row for row in rows if row.convention in (self.convention, "both")),
            lambda row: self.convention == "who" and is_from_who(row.source),
        )


def is_from_who(source: str) -> bool:
    """Whether a row comes from a section of volume 2, or from a note or title of volume 1."""
    return source[:1].isdigit() or source == "volume 1"


def is_mined(source: str) -> bool:
    return source.startswith("mined")


def read_rulebook(convention: str, with_mined_rows: bool = True) -> Rulebook:
    def rows(*names: str) -> list[list[str]]:
        mined = [f"mined_{names[0]}"] if with_mined_rows else []
        return [row for name in (*mined, *names) for row in read_table(name)]

    return Rulebook(
        convention,
        map(Sequence._make, rows("sequences")),
        map(Link._make, rows("links", "specificity", "obvious_causes")),
        map(Recode._make, read_table("recodes")),
    )


get_rulebook = cache(read_rulebook)
