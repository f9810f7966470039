"""The network's arithmetic, written once for NumPy arrays and PyTorch tensors."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from .layout import Batch, Labels, Sizes

# Each row of a table is seen rarely, so it should move further in a step than a layer's weights do. A table
# is therefore kept small, and multiplied by this.
TABLE_GAIN = 6.0
_MEMBER_WIDTH = 48
_GROUP_WIDTH = 96  # scoring every category is the largest product, so it reads only part of a word's state


class Backend(NamedTuple):
    """What the two libraries spell differently."""

    product: Callable[[Any, Any], Any]
    take: Callable[[Any, Array], Any]  # rows by index
    join: Callable[[list[Any], int], Any]
    pool: Callable[[Any, Batch], Any]  # the greatest value in each phrase
    relu: Callable[[Any], Any]
    exp: Callable[[Any], Any]
    dropout: Callable[[Any], Any]


def initial_parameters(sizes: Sizes, labels: Labels) -> dict[str, Array]:
    def table(rows: int, width: int, scale: float) -> Array:
        return (np.random.standard_normal((rows, width)) * scale).astype(np.float32)

    def layer(inputs: int, outputs: int) -> Array:
        return table(inputs, outputs, inputs**-0.5)

    groups, hidden = len(labels.members), sizes.hidden
    return {
        "words": table(sizes.buckets, sizes.embedding, 0.05 / TABLE_GAIN),
        "near": layer(3 * sizes.embedding, hidden),
        "near_bias": table(1, hidden, 0),
        "far": layer(3 * hidden, hidden) * 0.7,
        "far_bias": table(1, hidden, 0),
        "whole": layer(hidden, hidden) * 0.7,
        "state": layer(hidden + sizes.embedding, sizes.width),
        "groups": table(groups, min(_GROUP_WIDTH, sizes.width), 0.03 / TABLE_GAIN),
        "blocks": table(260, min(_GROUP_WIDTH, sizes.width), 0.03),
        "group_bias": table(groups, 1, 0) - 8 / TABLE_GAIN,
        "narrow": layer(sizes.width, _MEMBER_WIDTH),
        "codes": table(len(labels.codes), _MEMBER_WIDTH, 0.02 / TABLE_GAIN),
        "digits": table(286, _MEMBER_WIDTH, 0.02),
    }


def encode(xp: Backend, weights: Mapping[str, Any], vectors: Any, batch: Batch) -> Any:
    """A state for each content word, from its neighbours and from its phrase as a whole."""

    def windows(rows: Any, chosen: Array) -> Any:
        return xp.take(xp.join([rows, rows[:1] * 0], 0), chosen.reshape(-1)).reshape(len(chosen), -1)

    own = batch.proposers
    vectors = xp.dropout(xp.take(vectors, batch.words))
    near = xp.relu(xp.product(windows(vectors, batch.windows), weights["near"]) + weights["near_bias"])
    whole = xp.product(xp.pool(near, batch), weights["whole"]) + weights["far_bias"]
    far = xp.product(windows(near, batch.windows[own]), weights["far"]) + xp.take(whole, batch.phrases[own])
    joined = xp.join([xp.dropout(xp.relu(far) + xp.take(near, own)), xp.take(vectors, own)], 1)
    states = xp.product(joined, weights["state"])
    return states * ((states * states).mean(1)[:, None] + 1e-3) ** -0.5


def output_vectors(xp: Backend, weights: Mapping[str, Any], labels: Labels) -> tuple[Any, Any, Any]:
    """Each group's vector and bias, and each code's vector."""
    groups = weights["groups"] * TABLE_GAIN + xp.take(weights["blocks"], labels.block)
    codes = weights["codes"] * TABLE_GAIN + xp.take(weights["digits"], labels.digit)
    return groups, weights["group_bias"][:, 0] * TABLE_GAIN, codes


def code_probabilities(xp: Backend, narrow: Any, members: Any, absent: Any, scores: Any) -> Any:
    """Shares a word's probability for a category out among its codes: a row for each word and category."""
    odds = xp.exp((members * narrow[:, None, :]).sum(2).clip(-25, 25) + absent)
    return odds / (odds.sum(1) * (1 + xp.exp(-scores.clip(-30, 30))))[:, None]
