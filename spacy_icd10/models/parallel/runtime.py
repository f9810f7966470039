"""Codes phrases with the saved form of the network, in NumPy."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...fixed_point import on_grid, product
from ...memo import CAPACITY
from ...text.words import Word
from ..arrays import Array
from ..values import Guess
from . import layers, layout
from .layout import Labels

_LEAST_PROBABILITY = 0.03
_CHUNK = 256  # words at a time, which keeps each step within the processor's cache

_NUMPY = layers.Backend(
    product=product,
    take=lambda rows, indices: rows.take(indices, 0),
    join=np.concatenate,
    pool=lambda rows, batch: np.maximum.reduceat(rows, batch.starts),
    relu=lambda rows: np.maximum(rows, 0, out=rows),
    exp=np.exp,
    dropout=lambda rows: rows,
)


def compress(weights: Mapping[str, Array]) -> dict[str, Array]:
    """Half precision, and 8 bits with a scale for each row of the word table."""
    stored = {name: array.astype(np.float16) for name, array in weights.items() if name != "words"}
    stored["word_scales"] = (np.abs(weights["words"]).max(1) / 127 + 1e-9).astype(np.float32)
    stored["words"] = np.round(weights["words"] / stored["word_scales"][:, None]).astype(np.int8)
    return stored


def decompress(stored: Mapping[str, Array]) -> dict[str, Array]:
    weights = {name: array.astype(np.float32) for name, array in stored.items()}
    weights["words"] *= weights.pop("word_scales")[:, None]
    return weights


class Runtime:
    def __init__(self, labels: Labels, stored: Mapping[str, Array]) -> None:
        self._labels = labels
        self._table, self._scales = stored["words"], stored["word_scales"] * np.float32(layers.TABLE_GAIN)
        weights = {
            name: array.astype(np.float32) for name, array in stored.items() if array.dtype == np.float16
        }
        groups, self._bias, codes = layers.output_vectors(_NUMPY, weights, labels)
        self._weights = {name: on_grid(array) for name, array in weights.items()}
        self._groups = on_grid(np.ascontiguousarray(groups.T))
        self._members = codes[labels.members]
        self._absent = (labels.members < 0) * np.float32(-100)
        self._vectors: dict[Word, bytes] = {}

    def _embed(self, words: Sequence[Word]) -> Array:
        known = self._vectors
        if len(known) > CAPACITY:
            known = self._vectors = {}
        if new := [word for word in words if word not in known]:
            rows, weights, starts = layout.feature_bags(
                [layout.word_features(w, len(self._table)) for w in new]
            )
            vectors = np.add.reduceat(self._table[rows] * (weights * self._scales[rows])[:, None], starts)
            known.update(zip(new, map(bytes, vectors)))
        return np.frombuffer(b"".join(map(known.__getitem__, words)), np.float32).reshape(len(words), -1)

    def __call__(self, phrases: Sequence[Sequence[Word]]) -> list[list[Guess]]:
        results: list[list[Guess]] = []
        start = size = 0
        for end, phrase in enumerate(phrases, 1):
            size += len(phrase)
            if size >= _CHUNK or end == len(phrases):
                results += self._guess(phrases[start:end])
                start, size = end, 0
        return results

    def _guess(self, phrases: Sequence[Sequence[Word]]) -> list[list[Guess]]:
        """A code's probability is that of any word proposing it, and its evidence is the surest such word."""
        batch = layout.lay_out(phrases)
        if not len(batch.proposers):
            return [[] for _ in phrases]
        states = layers.encode(_NUMPY, self._weights, self._embed(batch.distinct), batch)
        scores = product(states[:, : len(self._groups)], self._groups)
        scores += self._bias
        words, groups = layout.likely_groups(scores)
        narrow = product(states, self._weights["narrow"])[words]
        chances = layers.code_probabilities(
            _NUMPY, narrow, self._members[groups], self._absent[groups], scores[words, groups]
        )
        pairs, members = (chances > _LEAST_PROBABILITY / 3).nonzero()
        places = batch.proposers[words[pairs]]
        owners = batch.phrases[places]
        columns = owners, self._labels.members[groups[pairs], members], chances[pairs, members]
        found: list[dict[int, list[float]]] = [{} for _ in phrases]
        for owner, code, chance, at in zip(
            *(each.tolist() for each in (*columns, places - batch.starts[owners]))
        ):
            if (entry := found[owner].get(code)) is None:
                found[owner][code] = [1 - chance, chance, at]
            else:
                entry[0] *= 1 - chance
                if chance > entry[1]:
                    entry[1:] = chance, at
        names = self._labels.codes
        return [
            [
                (names[c], 1 - miss, int(at), int(at))
                for c, (miss, _, at) in own.items()
                if 1 - miss > _LEAST_PROBABILITY
            ]
            for own in found
        ]
