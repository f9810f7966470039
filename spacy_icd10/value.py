"""The base of the small values that coding makes by the thousand."""

from typing import dataclass_transform

from msgspec import Struct


@dataclass_transform(frozen_default=True)
class Value(Struct, frozen=True, gc=False, array_like=True):
    """Immutable, and never part of a cycle, so Python's garbage collector need not follow it.

    With named tuples in its place, the collector took a third of the time.
    """
