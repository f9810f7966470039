"""Answering each distinct phrase once."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from ..memo import CAPACITY
from ..models.values import Proposal

Answer = TypeVar("Answer")
Proposed = tuple[str, tuple[Proposal, ...]]  # a phrase, and what has been proposed for it

_LONGEST_CACHED = 200  # characters


def answers(
    cache: dict[str, tuple[Any, Answer]],
    phrases: Iterable[tuple[str, Sequence[Proposal]]],
    compute: Callable[[list[Proposed]], Sequence[Answer]],
) -> list[Answer]:
    """An answer is used again only where the proposals are the same: a user's component may change them."""
    found: list[Any] = []
    new: list[Proposed] = []
    waiting: dict[str, int] = {}
    places: list[int] = []  # in turn, a place in `found` and the place in `new` that fills it
    for words, earlier in phrases:
        entry = cache.get(words)
        if entry is not None and (entry[0] is earlier or entry[0] == earlier):
            found.append(entry[1])
        else:
            if (at := waiting.get(words)) is None or new[at][1] != earlier:
                at = waiting[words] = len(new)
                new.append((words, tuple(earlier)))
            places += len(found), at
            found.append(None)
    if not new:
        return found
    if len(cache) > CAPACITY:
        cache.clear()
    computed = compute(new)
    for (words, earlier), answer in zip(new, computed):
        if len(words) < _LONGEST_CACHED:
            cache[words] = earlier, answer
    for place, source in zip(places[::2], places[1::2]):
        found[place] = computed[source]
    return found
