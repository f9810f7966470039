"""Batches for KFU's network. A few lines make up much of a corpus, and need not be shown so often."""

import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from spacy.training import Example
from spacy.util import minibatch

from ..certificate import Form


def make_batcher(size: int = 128) -> Callable[[Iterable[Example]], list[list[Example]]]:
    """An epoch shows a line found n times √n times, among lines of like length."""

    @cache
    def wording(example: Example) -> tuple[str, ...]:
        return tuple(" ".join(line for _, _, line in Form(example.reference.text).lines).casefold().split())

    def batches(examples: Iterable[Example]) -> list[list[Example]]:
        repeats = defaultdict(list)
        for example in examples:
            repeats[wording(example)].append(example)
        # Repeats may differ in their codes and facts, so each epoch draws others.
        drawn = [each for own in repeats.values() for each in random.sample(own, round(math.sqrt(len(own))))]
        drawn.sort(key=lambda example: len(wording(example)) * random.uniform(1, 2))
        found = list(minibatch(drawn, size))
        random.shuffle(found)
        return found

    return batches
