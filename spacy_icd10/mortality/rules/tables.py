"""Reading the rules' tables, whose cells are sets of codes."""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib.resources import files
from string import ascii_uppercase, digits
from typing import Generic, Protocol, TypeVar

_TENS = [letter + digit for letter in ascii_uppercase for digit in digits]


def read_table(name: str) -> list[list[str]]:
    """The rows of a file in `data/`, without its comments and its header."""
    lines = (files(__package__) / "data" / f"{name}.tsv").read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line and line[0] != "#"][1:]


class Codes:
    """A set of codes, written as items with spaces between them.

    An item is a code or category ("I21"), a range ("I20-I25.1"), a range of categories with certain fourth
    characters ("E10-E14:29"), or a list from lists.tsv ("@paralysing"). "!" before an item takes it out.
    """

    __slots__ = ("bounds",)

    def __init__(self, written: str) -> None:
        # A code is in the set if an odd number of the bounds sort before it or equal it.
        self.bounds: list[str] = []
        for item in written.split():
            is_in = item[0] != "!"
            for first, end in _spans(item.lstrip("!")):
                if is_in and (not self.bounds or first > self.bounds[-1]):  # most tables are in order
                    self.bounds += (first, end)
                else:
                    self._set(first, end, is_in)

    def _set(self, first: str, end: str, is_in: bool) -> None:
        start, stop = bisect(self.bounds, first), bisect(self.bounds, end)
        self.bounds[start:stop] = [bound for bound, at in ((first, start), (end, stop)) if at % 2 != is_in]

    def __contains__(self, code: str) -> bool:
        return bisect(self.bounds, code) % 2 == 1

    def spans(self) -> Iterator[tuple[str, str]]:
        return zip(self.bounds[::2], self.bounds[1::2])


def _spans(item: str) -> Iterable[tuple[str, str]]:
    if item[0] == "@":
        return codes(_lists()[item[1:]]).spans()
    item, _, fourths = item.partition(":")
    first, _, last = item.partition("-")
    last = last or first
    if fourths:
        each = (
            f"{first[0]}{n:02}.{fourth}"
            for n in range(int(first[1:]), int(last[1:]) + 1)
            for fourth in fourths
        )
        return [(code, code + "~") for code in each]
    return [(first, last + "~")]


@cache
def _lists() -> dict[str, str]:
    return {name: written for name, written, _ in read_table("lists")}


codes = cache(Codes)


class _Row(Protocol):
    @property
    def subject(self) -> str: ...


Row = TypeVar("Row", bound=_Row)


class Index(Generic[Row]):
    """Finds the rows whose first cell holds a code: those that `comes_first`, then the rest in order."""

    def __init__(self, rows: Iterable[Row], comes_first: Callable[[Row], bool]) -> None:
        self._comes_first = comes_first
        self._shelves: dict[str, list[tuple[bool, int, Row]]] = {}
        self._added = 0
        for row in reversed(list(rows)):
            self.prepend(row)

    def prepend(self, row: Row) -> None:
        self._added += 1
        for key in _keys(row.subject):
            self._shelves.setdefault(key, []).append((not self._comes_first(row), -self._added, row))

    def withdraw(self, row: Row) -> None:
        """Takes out the row that was prepended last."""
        for key in _keys(row.subject):
            self._shelves[key].pop()

    def find(self, code: str) -> list[Row]:
        near = self._shelves.get(code[:2], []) + self._shelves.get(code[:3], [])
        return [row for _, _, row in sorted(entry for entry in near if code in codes(entry[2].subject))]


def _keys(subject: str) -> set[str]:
    """A row for one code is kept under its category, and any other under its codes' first two characters."""
    if len(subject) <= 5 and subject[0] != "@":
        return {subject[:3]}
    spans = codes(subject).spans()
    return {
        key for first, end in spans for key in _TENS[bisect(_TENS, first[:2]) - 1 : bisect(_TENS, end[:2])]
    }
