"""Trains the selector's network in PyTorch."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from ...denormals import without_denormals
from ...fixed_point import Floats, on_grid
from ..agreement import agrees
from ..ruled import Ruled
from .encoding import MOST_PAIRS, RELATIONS, Encoder, GrowingEncoder, batch, code_features, pair_name, table
from .links import find_links
from .network import FIRST_LINK, ITSELF, NONE, Batch, Operations, forward, shapes

_FEWEST = 3  # certificates that must have a code before it gets a row of its own
_FEWEST_PAIRS = 10
_TABLES = ("embeddings", "pairs", "links")  # rows for codes, beside the layers that all codes share


class Schedule(NamedTuple):
    epochs: int
    least_steps: int
    batch_size: int
    table_rate: float
    layer_rate: float
    decay: float


FROM_SCRATCH = Schedule(14, 150, 256, 1.5e-2, 5e-3, 0.1)
FINE_TUNING = Schedule(4, 60, 64, 4e-3, 1e-4, 0.0)
# How often a token loses its code, then its category too, so that a rare disease is judged by its place.
_CODE_DROPOUT, _CATEGORY_DROPOUT, _BLOCK_DROPOUT = 0.08, 0.03, 0.01
# How often each fact is hidden: age, sex, manner, pregnancy, whether it is text, the convention, the rule.
_FACT_DROPOUT = np.array([0.1, 0.3, 0.3, 0.05, 0.0, 0.0, 0.1])[:, None]
_UNIT_DROPOUT, _PAIR_DROPOUT = 0.1, 0.3
_RULES_DROPOUT = 0.25  # so that it forms an opinion of its own


class _Group(NamedTuple):
    """The examples that have one number of tokens."""

    tokens: int
    rows: np.ndarray
    is_right: np.ndarray  # by example, token and score


def _grow(encoder: Encoder, examples: Sequence[tuple[Ruled, str]]) -> GrowingEncoder:
    names: Counter[str] = Counter()
    for code, count in Counter(code for ruled, _ in examples for code in set(ruled.codes)).items():
        names.update(dict.fromkeys(code_features(code), count))
    links = find_links(examples, encoder.links)
    features = [*encoder.features, *sorted(name for name, count in names.items() if count >= _FEWEST)]
    targets = [*encoder.targets, *sorted(target for each in links.values() for target in each)]
    together = Counter(
        name
        for ruled, _ in examples
        for name in sorted({pair_name(*p) for p in permutations(set(ruled.codes), 2)})
    )
    pairs = [*encoder.pairs, *(name for name, count in together.most_common() if count >= _FEWEST_PAIRS)]
    return GrowingEncoder(
        list(dict.fromkeys(features)),
        list(dict.fromkeys(pairs))[:MOST_PAIRS],
        list(dict.fromkeys(targets)),
        links,
    )


def _groups(encoder: Encoder, examples: Sequence[tuple[Ruled, str]]) -> Iterator[_Group]:
    by_size = defaultdict(list)
    for ruled, official in examples:
        codes = ruled.codes
        by_size[len(codes)].append((encoder(ruled, codes), [agrees(c, official) for c in codes], official))
    target_rows = {code: row for row, code in enumerate(encoder.targets)}
    for tokens, members in sorted(by_size.items()):
        encoded, is_official, officials = zip(*members)
        rows = table(encoded)
        whole = batch(rows, tokens)
        is_right = whole.is_open.swapaxes(0, 1).copy()
        wanted = np.array([target_rows.get(code, -1) for code in officials])
        is_right[..., FIRST_LINK:] &= whole.links.swapaxes(0, 1) == wanted[:, None, None]
        is_right[..., ITSELF] &= np.array(is_official)
        is_right[..., NONE] = ~is_right[..., ITSELF:].any((1, 2))[:, None]
        yield _Group(tokens, rows, is_right.reshape(len(rows), -1))


def _batches(
    groups: Sequence[_Group], size: int, random: np.random.Generator
) -> list[tuple[_Group, np.ndarray]]:
    parts = [
        (group, part)
        for group in groups
        for part in np.array_split(random.permutation(len(group.rows)), -(-len(group.rows) // size))
    ]
    return [parts[index] for index in random.permutation(len(parts))]


def _noisy(whole: Batch, random: np.random.Generator) -> Batch:
    draws = random.random(whole.features.shape[1:])
    for feature, share in enumerate((_CODE_DROPOUT, _CATEGORY_DROPOUT, _BLOCK_DROPOUT)):
        whole.features[feature] *= draws >= share
    whole.facts[...] *= random.random(whole.facts.shape) >= _FACT_DROPOUT
    is_known = draws >= _CATEGORY_DROPOUT
    whole.pairs[...] *= is_known[:, None] & is_known & (random.random(whole.pairs.shape) >= _PAIR_DROPOUT)
    sees_rules = random.random(draws.shape[1]) >= _RULES_DROPOUT
    whole.features[-1] *= sees_rules
    whole.facts[-1] *= sees_rules
    return Batch(*(torch.from_numpy(np.ascontiguousarray(part)) for part in whole))


def _first_weights(
    encoder: Encoder, earlier: Mapping[str, Floats], random: np.random.Generator
) -> Iterator[tuple[str, Floats]]:
    for name, shape in shapes(
        len(encoder.features), RELATIONS, len(encoder.pairs), len(encoder.targets)
    ).items():
        scale = 0.05 if name in _TABLES else 0.3 if name.startswith("relation") else 0.7 / shape[0] ** 0.5
        weights = random.normal(0, 0 if earlier else scale, shape).astype(np.float32)
        if earlier:
            weights[: len(earlier[name])] = earlier[name]
        elif name == "embeddings":
            weights[0] = 0
        yield name, weights


@without_denormals()
def train(
    encoder: Encoder, earlier: Mapping[str, Floats], examples: Sequence[tuple[Ruled, str]]
) -> tuple[Encoder, dict[str, Floats]]:
    """Learns from certificates and their official causes. Earlier weights, if any, are fine-tuned."""
    schedule, random = FINE_TUNING if earlier else FROM_SCRATCH, np.random.default_rng(0)
    encoder = _grow(encoder, examples)
    groups = list(_groups(encoder, examples))
    weights = {
        name: torch.tensor(w, requires_grad=True) for name, w in _first_weights(encoder, earlier, random)
    }
    plan: list[tuple[_Group, np.ndarray]] = []
    for _ in range(schedule.epochs):
        plan += _batches(groups, schedule.batch_size, random)
    while len(plan) < schedule.least_steps:
        plan += _batches(groups, schedule.batch_size, random)
    optimizer = torch.optim.AdamW(
        [
            {"params": [weights[name] for name in _TABLES], "lr": schedule.table_rate},
            {"params": [w for name, w in weights.items() if name not in _TABLES], "lr": schedule.layer_rate},
        ],
        betas=(0.9, 0.99),
        weight_decay=schedule.decay,
        fused=True,
    )
    rates = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(20 * (step + 1) / len(plan), 1 - step / len(plan))
    )
    kept = torch.from_numpy(
        (random.random(1 << 21, np.float32) >= _UNIT_DROPOUT) / np.float32(1 - _UNIT_DROPOUT)
    )

    def relu_with_dropout(x: torch.Tensor) -> torch.Tensor:
        start = random.integers(len(kept) - x.numel())  # drawing anew would take a third of the time
        return torch.relu(x) * kept[start : start + x.numel()].view_as(x)

    operations = Operations(
        rows=lambda rows, indices: functional.embedding(indices, rows),
        product=torch.matmul,
        largest=lambda x: x.amax(0),
        relu=relu_with_dropout,
        join=lambda pair: torch.cat(pair, -1),
    )
    for group, part in plan:
        scores = forward(weights, _noisy(batch(group.rows[part], group.tokens), random), operations)
        right = scores.masked_fill(torch.from_numpy(~group.is_right[part]), -1e4)
        loss = (scores.logsumexp(1) - right.logsumexp(1)).sum() / schedule.batch_size
        optimizer.zero_grad()
        loss.backward()
        weights["embeddings"].grad[0] = 0  # type: ignore[index]
        optimizer.step()
        rates.step()
    trained = {name: on_grid(each.detach().numpy()) for name, each in weights.items()}
    return Encoder(encoder.features, encoder.pairs, encoder.targets, encoder.links), trained
