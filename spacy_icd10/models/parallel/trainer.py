"""The network's loss and gradients, in PyTorch."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ...memo import Memo
from ...text.words import Word
from ..arrays import Array, spans
from ..values import Lesson
from . import layers, layout
from .layout import Batch, Labels

_FEATURE_DROPOUT = 0.12
# So often a word is known by its letters alone, as one that training never showed will be.
_WORD_DROPOUT = 0.1
# A right code is learned by the words that already score it within this much of the best one.
_MARGIN = 5.0
_KEY = 2**20  # packs a pair of indices into one number
_CHUNK = 256
# Products take a quarter of the time in bfloat16 where the processor has it, and far longer where it has not.
_FAST = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def _tensor(array: Array) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array))


def _pool(rows: Tensor, batch: Batch) -> Tensor:
    indices, starts = torch.arange(len(rows)), _tensor(batch.starts)
    return functional.embedding_bag(indices, rows, starts, mode="max")


def _backend(dropout: float) -> layers.Backend:
    def drop(rows: Tensor) -> Tensor:
        # One mask for a few rows: drawing one for each would take as long as the layer.
        masks = (torch.rand(61, rows.shape[1]) >= dropout) / (1 - dropout)
        return rows * masks.index_select(0, torch.randint(61, (len(rows),)))

    return layers.Backend(
        product=lambda rows, weights: (rows.to(_FAST) @ weights.to(_FAST)).float(),
        take=lambda rows, indices: rows.index_select(0, _tensor(indices)),
        join=torch.cat,
        pool=_pool,
        relu=torch.relu,
        exp=torch.exp,
        dropout=drop,
    )


class Trainer:
    def __init__(self, labels: Labels, buckets: int, words_of: Callable[[str], list[Word]]) -> None:
        self._labels, self._words_of = labels, words_of
        self._features: Memo[Word, list[int]] = Memo(
            lambda word: layout.word_features(word, buckets), 200_000
        )

    def learn(
        self,
        parameters: Mapping[str, Array],
        gradients: Mapping[str, Array],
        lessons: Mapping[Lesson, float],
        dropout: float,
    ) -> float:
        """Adds to `gradients` in place. Gives the mean loss."""
        weights = {name: torch.from_numpy(array).requires_grad_() for name, array in parameters.items()}
        for name, tensor in weights.items():
            tensor.grad = torch.from_numpy(gradients[name])
        batch = layout.lay_out([self._words_of(phrase) for lesson in lessons for phrase in lesson.phrases])
        if not len(batch.proposers):
            return 0.0
        xp = _backend(dropout)
        states = layers.encode(xp, weights, self._embed(weights["words"], batch.distinct), batch)
        owners = np.arange(len(lessons)).repeat([len(lesson.phrases) for lesson in lessons])
        loss = self._loss(xp, weights, states, owners[batch.phrases[batch.proposers]], lessons) / len(lessons)
        loss.backward()
        return loss.item()

    def _embed(self, table: Tensor, words: Sequence[Word]) -> Tensor:
        rows, weights, starts = layout.feature_bags([self._features[word] for word in words])
        unseen = starts[np.random.random(len(starts)) < _WORD_DROPOUT]
        weights[unseen] = weights[unseen + 1] = 0
        shares = functional.dropout(_tensor(weights), _FEATURE_DROPOUT) * layers.TABLE_GAIN
        return functional.embedding_bag(
            _tensor(rows), table, _tensor(starts), mode="sum", sparse=True, per_sample_weights=shares
        )

    def _loss(
        self,
        xp: layers.Backend,
        weights: Mapping[str, Tensor],
        states: Tensor,
        owners: Array,
        lessons: Mapping[Lesson, float],
    ) -> Tensor:
        """Some word of a lesson must propose each of its codes (a noisy-or), and no word any other.

        Only right and likely categories are scored with a gradient, which makes 9,000 codes affordable.
        """
        labels, index = self._labels, self._labels.index
        wanted, allowed = (
            np.array(
                [n * _KEY + index[c] for n, lesson in enumerate(lessons) for c in lesson[k] if c in index],
                int,
            )
            for k in (1, 2)
        )
        groups, bias, codes = layers.output_vectors(xp, weights, labels)
        leading = states[:, : groups.shape[1]].contiguous()
        importance = np.fromiter(lessons.values(), np.float32)

        def scores(words: Array, chosen: Array) -> Tensor:
            products: Tensor = (xp.take(leading, words) * xp.take(groups, chosen)).sum(1)
            return products.add(xp.take(bias, chosen))

        first = owners.searchsorted(wanted // _KEY)
        counts = owners.searchsorted(wanted // _KEY, "right") - first
        ids = np.arange(len(wanted)).repeat(counts)
        right_words, right_codes = spans(first, counts), wanted[ids] % _KEY
        with torch.no_grad():
            current = scores(right_words, labels.group[right_codes]).numpy()
            likely = _likely_pairs(leading, groups, bias)
        best = np.full(len(wanted), -np.inf, np.float32)
        np.maximum.at(best, ids, current)
        near = current > best[ids] - _MARGIN
        ids, right_words, right_codes = ids[near], right_words[near], right_codes[near]

        # A category without a right code is wrong whatever its fourth character.
        right = np.concatenate([wanted, allowed])
        right_groups = right // _KEY * _KEY + labels.group[right % _KEY]
        may_be_right = np.isin(owners[likely // _KEY] * _KEY + likely % _KEY, right_groups)
        words, chosen = np.divmod(likely[~may_be_right], _KEY)
        loss = functional.softplus(scores(words, chosen)) @ _tensor(importance[owners[words]])

        keys = [right_words * _KEY + labels.group[right_codes], likely[may_be_right]]
        pairs, pair_of = np.unique(np.concatenate(keys), return_inverse=True)
        words, chosen = np.divmod(pairs, _KEY)
        members = labels.members[chosen]
        chances = layers.code_probabilities(
            xp,
            xp.take(xp.product(states, weights["narrow"]), words),
            xp.take(codes, members.clip(0).reshape(-1)).reshape(*members.shape, codes.shape[1]),
            _tensor((members < 0) * np.float32(-100)),
            scores(words, chosen),
        )
        wrong = (chances * _tensor(~np.isin(owners[words, None] * _KEY + members, right))).sum(1)
        loss -= torch.log1p(-0.99999 * wrong) @ _tensor(importance[owners[words]])
        proposed = chances[_tensor(pair_of[: len(ids)]), _tensor(labels.member[right_codes])]
        missed = torch.zeros(len(wanted)).index_add(0, _tensor(ids), torch.log1p(-0.99999 * proposed))
        found = torch.log(1e-20 - torch.expm1(missed))
        return loss - found @ _tensor(importance[wanted // _KEY] * (counts > 0))


def _likely_pairs(states: Tensor, groups: Tensor, bias: Tensor) -> Array:
    """Each word's likeliest categories, packed with the word. A chunk of scores fits in the cache."""
    states, groups, bias = (each.to(_FAST) for each in (states, groups.T, bias))
    found = []
    for start in range(0, len(states), _CHUNK):
        words, chosen = layout.likely_groups(
            torch.addmm(bias, states[start : start + _CHUNK], groups).float().numpy()
        )
        found.append((words + start) * _KEY + chosen)
    return np.concatenate(found)
