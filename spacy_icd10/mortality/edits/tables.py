"""Ranges of codes that remember each answer, since the edits ask about the same few codes again and again.

Both are dictionaries, so that `in` costs one look-up and no call of Python.
"""

from ...codes.spelling import Ranges


class Codes(dict[str, bool]):
    """A set of codes, such as "I60-I62 I64"."""

    def __init__(self, ranges: str | Ranges) -> None:
        self._ranges = Ranges(ranges) if isinstance(ranges, str) else ranges

    def __missing__(self, code: str) -> bool:
        return self.setdefault(code, code in self._ranges)

    __contains__ = dict.__getitem__  # type: ignore[assignment]


class Forms(dict[str, str | None]):
    """Another form for some codes, such as "I60 > I69.0; I61-I62 > I69.8". Other codes give None.

    The first row that holds a code is its own.
    """

    def __init__(self, rows: str) -> None:
        pairs = (row.split(">") for row in rows.split(";"))
        self._rows = [(Ranges(codes), form.strip()) for codes, form in pairs]

    def __missing__(self, code: str) -> str | None:
        return self.setdefault(code, next((form for codes, form in self._rows if code in codes), None))

    __contains__ = dict.__getitem__  # type: ignore[assignment]
