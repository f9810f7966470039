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
    new: dict[Proposed, list[int]] = {}
    for words, earlier in phrases:
        entry = cache.get(words)
        if entry is not None and (entry[0] is earlier or entry[0] == earlier):
            found.append(entry[1])
        else:
            if type(earlier) is not tuple or (earlier and type(earlier[0]) is not Proposal):
                earlier = tuple([Proposal(*each) for each in earlier])
            new.setdefault((words, earlier), []).append(len(found))
            found.append(None)
    if len(cache) > CAPACITY:
        cache.clear()
    for ((words, earlier), places), answer in zip(new.items(), compute(list(new)) if new else ()):
        if len(words) < _LONGEST_CACHED:
            cache[words] = earlier, answer
        for place in places:
            found[place] = answer
    return found
