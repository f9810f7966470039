"""Bounded caches that threads may share without a lock: a lost entry is only worked out again."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

CAPACITY = 40_000


class Memo(dict[Key, Value]):
    """A dictionary that computes what it lacks, and starts afresh when it is full."""

    def __init__(self, compute: Callable[[Key], Value], capacity: int = CAPACITY) -> None:
        self._compute, self._capacity = compute, capacity

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self._capacity:
            self.clear()
        value = self[key] = self._compute(key)
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self._compute, self._capacity)
