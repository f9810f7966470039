"""The selector's network, written once for NumPy, which runs it, and for PyTorch, which trains it.

A token is a code on a line. In each layer, every unit asks of each token: "am I of this kind, and is there
a token of that kind in such a relation to me?". Each token then scores itself, the codes that it can be
linked to, and the chance that the cause is none of the candidates.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ...fixed_point import Floats, product

WIDTH = 64
UNITS = 96
LAYERS = 3
LINK_WIDTH = 30
PAIR_UNITS = 16  # those of the first layer that also see which two categories the tokens are
NONE, ITSELF, FIRST_LINK = 0, 1, 2  # a token's scores, in order


class Batch(NamedTuple):
    """Certificates with the same number of tokens. The last axis is the certificate's, but for `links`."""

    features: Any  # feature, token: rows of the embeddings
    facts: Any  # fact: likewise
    relations: Any  # other token, token
    pairs: Any  # other token, token: rows of the pairs of categories
    links: Any  # token, certificate, link: rows of the linked codes, or 0 for none
    is_open: Any  # token, certificate, score: whether it stands for a candidate


class Operations(NamedTuple):
    """What the two libraries spell differently."""

    rows: Callable[[Any, Any], Any]
    product: Callable[[Any, Any], Any]
    largest: Callable[[Any], Any]  # along the first axis
    relu: Callable[[Any], Any]
    join: Callable[[tuple[Any, Any]], Any]  # along the last axis


def shapes(features: int, relations: int, pairs: int, links: int) -> dict[str, tuple[int, int]]:
    """The weights' names and shapes, given the number of rows in each table."""
    layer = {"own": (WIDTH, UNITS), "other": (WIDTH, UNITS), "relation": (relations, UNITS)}
    layer["out"] = (UNITS, WIDTH)
    layers = {f"{name}{n}": shape for n in range(LAYERS) for name, shape in layer.items()}
    head = {"scores": (WIDTH, FIRST_LINK + LINK_WIDTH), "links": (links, LINK_WIDTH)}
    return {"embeddings": (features, WIDTH), "pairs": (pairs, PAIR_UNITS), **layers, **head}


def forward(weights: Mapping[str, Any], batch: Batch, ops: Operations) -> Any:
    """The scores by certificate, then by token and score. Those of no candidate are very low."""
    tokens, size, _ = batch.links.shape
    state = ops.rows(weights["embeddings"], batch.features).sum(0)
    state += ops.rows(weights["embeddings"], batch.facts).sum(0)
    state = state.reshape(tokens * size, WIDTH)
    for n in range(LAYERS):
        pairs = ops.rows(weights[f"relation{n}"], batch.relations)
        pairs += ops.product(state, weights[f"other{n}"]).reshape(tokens, 1, size, UNITS)
        if n == 0:
            pairs[..., :PAIR_UNITS] += ops.rows(weights["pairs"], batch.pairs)
        units = ops.product(state, weights[f"own{n}"])
        units += ops.largest(pairs).reshape(tokens * size, UNITS)
        state = state + ops.product(ops.relu(units), weights[f"out{n}"])
    head = ops.product(state, weights["scores"]).reshape(tokens, size, 1, -1)
    linked = ops.product(head[..., FIRST_LINK:], ops.rows(weights["links"], batch.links).swapaxes(2, 3))
    scores = ops.join((head[..., :FIRST_LINK], linked))[:, :, 0] - 1e4 * ~batch.is_open
    return scores.swapaxes(0, 1).reshape(size, -1)


_NUMPY = Operations(
    rows=lambda table, indices: table.take(indices, 0),
    product=product,
    largest=np.maximum.reduce,
    relu=lambda x: np.maximum(x, 0, out=x),
    join=lambda pair: np.concatenate(pair, -1),
)


def chances(weights: Mapping[str, Floats], batch: Batch) -> Floats:
    """The scores as probabilities."""
    scores = forward(weights, batch, _NUMPY)
    odds = np.exp(scores - scores.max(1, keepdims=True))
    shares: Floats = odds / odds.sum(1, keepdims=True)
    return shares
