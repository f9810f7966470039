"""Reading the rules' tables, whose cells are sets of codes."""

from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Generic, Protocol, TypeVar


def read_table(name: str) -> list[list[str]]:
    """The rows of a file in `data/`, without its comments and its header."""
    lines = (files(__package__) / "data" / f"{name}.tsv").read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line and line[0] != "#"][1:]


class Codes:
    """A set of codes, written as items with spaces between them.

    An item is a code or category ("I21"), a range ("I20-I25.1"), a range of categories with certain fourth
    characters ("E10-E14:29"), or a list from lists.tsv ("@paralysing"). "!" before an item takes it out again.
    """

    __slots__ = ("bounds",)

    def __init__(self, written: str) -> None:
        # A code is in the set if an odd number of the bounds sort before it or equal it.
        self.bounds: list[str] = []
        for item in written.split():
            is_in = item[0] != "!"
            for first, end in _spans(item.lstrip("!")):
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
    item, _, digits = item.partition(":")
    first, _, last = item.partition("-")
    last = last or first
    if digits:
        each = (
            f"{first[0]}{n:02}.{digit}" for n in range(int(first[1:]), int(last[1:]) + 1) for digit in digits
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
    """Finds the rows whose first cell holds a code, in the table's order."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._exact: dict[str, list[tuple[int, Row]]] = {}
        self._wide: dict[str, list[tuple[int, Row]]] = {}
        self._size = 0
        for row in rows:
            self.add(row, self._size)

    def add(self, row: Row, rank: int) -> None:
        """Rows of a lower rank come first."""
        self._size += 1
        subject = row.subject
        if len(subject) <= 5 and subject[0] != "@":
            self._exact.setdefault(subject, []).append((rank, row))
            return
        letters = {n for first, end in codes(subject).spans() for n in range(ord(first[0]), ord(end[0]) + 1)}
        for letter in letters:
            self._wide.setdefault(chr(letter), []).append((rank, row))

    def find(self, code: str) -> list[Row]:
        found = [entry for entry in self._wide.get(code[0], ()) if code in codes(entry[1].subject)]
        for key in {code[:5], code[:3]}:
            found += self._exact.get(key, ())
        return [row for _, row in sorted(found)]
