"""The layers of format 1's network, in NumPy. Double precision keeps a result independent of its batch."""

from collections.abc import Mapping, Sequence
from zlib import crc32

import numpy as np

from ..models.arrays import Array
from ..text.words import Word

FIRST_RANK_OF_PART2 = 35
_GROUP_SIZE, _GROUP_WIDTH, _GROUPS_PER_WORD = 10, 64, 8
_LEAST_GROUP_SCORE = -4.6
_HEADS = 4


def _sigmoid(scores: Array) -> Array:
    chances: Array = (1 + np.tanh(scores / 2)) / 2
    return chances


def _softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    shares: Array = odds / odds.sum(-1, keepdims=True)
    return shares


class Layers:
    """Weights have PyTorch's names and shapes. A code's group is up to ten codes of its category."""

    def __init__(self, codes: Sequence[str], stored: Mapping[str, Array]) -> None:
        self._table, self._scales = stored["words"], stored["word_scales"]
        self._weights = weights = {name: array.astype(float) for name, array in stored.items() if "." in name}
        open_groups: dict[str, int] = {}
        members: list[list[int]] = []
        places = []
        for index, code in enumerate(codes):
            group = open_groups.get(code[:3])
            if group is None or len(members[group]) == _GROUP_SIZE:
                group = open_groups[code[:3]] = len(members)
                members.append([])
            members[group].append(index)
            letter = ord(code[0]) - ord("A")
            places.append((group, letter * 10 + int(code[1]), letter * 11 + int(code[4:5] or 10)))
        self.group_of, blocks, digits = np.array(places).T
        self._members = np.array([row + [-1] * (_GROUP_SIZE - len(row)) for row in members])
        self._groups = (
            weights["group_scorer.groups"] + weights["group_scorer.blocks"][blocks[self._members[:, 0]]]
        )
        self._codes = weights["member_scorer.codes"] + weights["member_scorer.digits"][digits]
        self._candidates = (
            weights["decoder.codes"]
            + weights["decoder.groups"][self.group_of]
            + weights["decoder.blocks"][blocks]
        )

    def _linear(self, name: str, rows: Array) -> Array:
        product = rows.reshape(-1, rows.shape[-1]) @ self._weights[f"{name}.weight"].T
        result: Array = product.reshape(*rows.shape[:-1], -1) + self._weights.get(f"{name}.bias", 0)
        return result

    def _norm(self, name: str, rows: Array) -> Array:
        scaled = (rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + 1e-5)
        result: Array = scaled * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return result

    def embed(self, word: Word) -> Array:
        """The word and its stem, and its character n-grams, which together count as much as two words."""
        marked = f"<{word.form[:40]}>"
        grams = [marked[start : start + n] for n in (3, 4, 5) for start in range(len(marked) - n + 1)]
        texts = (f"w {word.form}", f"s {word.stem}", *grams)
        rows = [crc32(text.encode(errors="replace")) % len(self._table) for text in texts]
        shares = np.array([1, 1, *[(2 / len(grams)) ** 0.5] * len(grams)]) / 2
        vector: Array = (shares * self._scales[rows]) @ self._table[rows]
        return vector

    def _lstm(self, vectors: Array, direction: str) -> Array:
        inputs, recurrent, *biases = (
            self._weights[f"encoder.lstm.{name}_l0{direction}"]
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        states = [np.zeros((len(vectors), recurrent.shape[1]))]
        cell = states[0]
        for step in vectors.swapaxes(0, 1):
            admit, forget, content, show = np.split(
                step @ inputs.T + states[-1] @ recurrent.T + sum(biases), 4, 1
            )
            cell = _sigmoid(forget) * cell + _sigmoid(admit) * np.tanh(content)
            states.append(_sigmoid(show) * np.tanh(cell))
        return np.stack(states[1:], 1)

    def encode(self, vectors: Array, settings: Sequence[int]) -> Array:
        """From the [lines, words] vectors of some padded lines to each word's state."""
        vectors = vectors + self._weights["encoder.settings"][list(settings)][:, None]
        parts = self._lstm(vectors, ""), self._lstm(vectors[:, ::-1], "_reverse")[:, ::-1], vectors / 2
        return self._norm("encoder.norm", self._linear("encoder.project", np.concatenate(parts, 2)))

    def propose(self, states: Array, least: float) -> tuple[Array, Array, Array]:
        """The word, the code and the probability of each proposal over `least`."""
        scores = states[:, :_GROUP_WIDTH] * 1.5 @ self._groups.T + self._weights["group_scorer.group_bias"]
        words, groups = (scores > _LEAST_GROUP_SCORE).nonzero()
        order = np.lexsort((-scores[words, groups], words))
        order = order[np.arange(len(words)) - words.searchsorted(words) < _GROUPS_PER_WORD]
        words, groups = words[order], groups[order]
        members, narrow = self._members[groups], self._linear("member_scorer.narrow", states)[words]
        within = (self._codes[members] * narrow[:, None]).sum(2) - 1e4 * (members < 0)
        chances = _sigmoid(scores[words, groups])[:, None] * _softmax(within)
        return words[(chances > least).nonzero()[0]], members[chances > least], chances[chances > least]

    def _relations(self, codes: Array, strength: Array, where: Array) -> tuple[Array, Array]:
        """Features of each pair of candidates, and of each one's part in the causal sequence."""
        line, word, category = np.moveaxis(np.sign(where[:, None] - where[:, :, None]), 3, 0)
        below, above, same_line = line > 0, line < 0, line == 0
        weights = self._weights
        due_to = _sigmoid(weights["decoder.effects"][codes] @ weights["decoder.causes"][codes].swapaxes(1, 2))
        gives_rise, before = due_to.swapaxes(1, 2), same_line & (word < 0)
        other = np.broadcast_to(strength[:, None], line.shape)
        pairs = [below, above, same_line & (word > 0), before, same_line & (word == 0), category == 0, other]
        pairs += [due_to, gives_rise, due_to * below, gives_rise * above, (1 - gives_rise) * above]
        lower = below & (where[:, None, :, 0] < FIRST_RANK_OF_PART2)
        roles = [before, lower, lower * due_to, pairs[-2], pairs[-1], due_to * (category != 0)]
        return np.stack(pairs, 3), (np.stack(roles, 3) * other[..., None]).max(2)

    def _attend(self, name: str, rows: Array, pairs: Array) -> Array:
        projected = self._linear(f"{name}.queries", self._norm(f"{name}.before_attention", rows))
        query, key, value = np.split(projected.reshape(*rows.shape[:2], 3 * _HEADS, -1).swapaxes(1, 2), 3, 1)
        bias = np.moveaxis(self._linear(f"{name}.pair_bias", pairs), 3, 1)
        shares = _softmax(query @ key.swapaxes(2, 3) * query.shape[3] ** -0.5 + 3 * bias)
        rows = rows + self._linear(f"{name}.mix", (shares @ value).swapaxes(1, 2).reshape(rows.shape))
        rows += self._linear(f"{name}.pair_mix", (shares.swapaxes(1, 2) @ pairs).reshape(*rows.shape[:2], -1))
        hidden = np.maximum(self._linear(f"{name}.feed.1", self._norm(f"{name}.feed.0", rows)), 0)
        return rows + self._linear(f"{name}.feed.3", hidden)

    def decode(self, codes: Array, states: Array, features: Array, where: Array, context: Array) -> Array:
        """For [certificates, candidates]: the log-odds that each is right, and its score as the cause."""
        weights = self._weights
        about = sum(
            weights[f"decoder.{name}"][ids] for name, ids in zip(("settings", "ages", "sexes"), context.T)
        )
        pairs, roles = self._relations(codes, features[:, :, 1], where)
        rows = (
            self._candidates[codes]
            + np.expand_dims(about, 1)
            + self._linear("decoder.read_state", states / 2)
        )
        rows += self._linear("decoder.read_features", np.concatenate([features, 2 * roles], 2))
        for depth in range(sum(name.endswith(".queries.weight") for name in weights)):
            rows = self._attend(f"decoder.layers.{depth}", rows, pairs)
        scores: Array = self._linear("decoder.output", self._norm("decoder.norm", rows)) + features[:, :, :1]
        return 2 * scores
