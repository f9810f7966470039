"""The base of the small values that coding makes by the thousand."""

from msgspec import Struct


class Value(Struct, frozen=True, gc=False, array_like=True):
    """Immutable, and never part of a cycle, so Python's garbage collector need not follow it.

    With named tuples in its place, the collector took a third of the time.
    """
