"""Fits the network to certificate-level labels."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...text.line import Word
from ..arrays import Array, spans
from ..case import Case
from . import layout
from .layout import Labels, Sizes
from .merges import Merge, Merger
from .modules import CAUSAL_RANK, Network
from .optimizer import Optimizer

_FEATURE_DROPOUT = 0.12
# A gold code is learned by the words that already score it within this much of the best one.
_GOLD_MARGIN = 5.0
_UNDERLYING_WEIGHT = 1.2
_MOST_PROPOSALS_PER_WORD = 10
# Coarser than in coding: in a small batch, each further width costs more than its padding.
_CANDIDATE_WIDTHS = [4, 8, 13, 21, 40, 96, 256]


def _tensor(array: Array) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(array))


class Trainer:
    def __init__(
        self, sizes: Sizes, labels: Labels, merges: Sequence[Merge], weights: Mapping[str, Array] | None
    ) -> None:
        """`weights` may come from a network with fewer labels, which must then be the first of these."""
        self.sizes, self.labels = sizes, labels
        self._merge = Merger(merges, labels)
        self.network = Network(sizes, labels)
        state = self.network.state_dict()
        for name, array in (weights or {}).items():
            state[name][: len(array)] = _tensor(array)
        self.optimizer = Optimizer(self.network, is_trained=weights is not None)
        self._features: dict[Word, list[int]] = {}

    def learn_causal_table(self, due_to: Array, steps: int = 500) -> None:
        """Fits the decoder's low-rank copy of a matrix of [effect, cause]."""
        table = _tensor(due_to)
        factors = [nn.Parameter(torch.randn(len(table), CAUSAL_RANK) * 0.1) for _ in range(2)]
        optimizer = torch.optim.Adam(factors, fused=True)
        for step in range(steps):
            optimizer.param_groups[0]["lr"] = 0.1 * (1 - step / steps)
            rows, columns = (torch.randperm(len(table))[:1200] for _ in range(2))
            scores = factors[0][rows] @ factors[1][columns].T
            optimizer.zero_grad()
            functional.binary_cross_entropy_with_logits(scores, table[rows][:, columns].float()).backward()
            optimizer.step()
        self.network.decoder.effects.copy_(factors[0].detach())
        self.network.decoder.causes.copy_(factors[1].detach())

    def learn(self, cases: Sequence[Case], dropout: float) -> float:
        """Adds up the gradient of a batch. Gives the loss per certificate."""
        self.network.train()
        self.network.encoder.dropout.p = self.network.decoder.dropout.p = dropout
        loss = self._loss(cases)
        if loss is None:
            return 0.0
        (loss / len(cases)).backward()
        return loss.item() / len(cases)

    def _word_vectors(self, words: Sequence[Word]) -> Tensor:
        for word in words:
            if word not in self._features:
                self._features[word] = layout.word_features(word, self.sizes.buckets)
        features = [self._features[word] for word in words]
        lengths = np.array([len(row) for row in features])
        weights = functional.dropout(_tensor(layout.feature_weights(lengths)), _FEATURE_DROPOUT)
        # An empty first bag is the padding vector.
        starts = _tensor(np.concatenate([[0], np.cumsum(lengths) - lengths]))
        rows = torch.tensor(list(chain.from_iterable(features)))
        return functional.embedding_bag(
            rows, self.network.words, starts, mode="sum", sparse=True, per_sample_weights=weights
        )

    def _loss(self, cases: Sequence[Case]) -> Tensor | None:
        lines = [line for case in cases for line in case.read]
        case_of_line = np.repeat(np.arange(len(cases)), [len(case.read) for case in cases])
        context = layout.contexts(cases)
        rows = {word: row for row, word in enumerate(dict.fromkeys(w for ln in lines for w in ln.words), 1)}
        buckets = list(layout.bucket_lines(lines, context[case_of_line, 0].tolist(), rows))
        if not buckets:
            return None
        vectors = self._word_vectors(list(rows))
        states = torch.cat(
            [
                self.network.encoder(
                    functional.embedding(_tensor(b.words), vectors), _tensor(b.settings), _tensor(b.proposers)
                )
                for b in buckets
            ]
        )
        line_of = np.concatenate([bucket.lines for bucket in buckets])
        positions = np.concatenate([bucket.positions for bucket in buckets])
        index = self.labels.index
        gold = np.unique(
            np.array(
                [n * 2**20 + index[c] for n, case in enumerate(cases) for c in case.gold if c in index], int
            )
        )
        loss, words, groups, probabilities = self._proposal_loss(states, case_of_line[line_of], gold)
        found = layout.pool_by_line(line_of, positions, words, self.labels.members[groups], probabilities)
        # In the first steps the proposals are noise, and too many to be worth deciding among.
        if not 0 < len(found.line) < _MOST_PROPOSALS_PER_WORD * len(states) + 50:
            return loss
        found = self._merge(found, case_of_line)
        candidates = layout.gather_candidates(cases, case_of_line, found, self.labels.group)
        states = states.index_select(0, _tensor(candidates.best.proposer))
        return loss + self._decision_loss(cases, candidates, states, context, gold)

    def _proposal_loss(
        self, states: Tensor, case_of_word: Array, gold: Array
    ) -> tuple[Tensor, Array, Array, Array]:
        """Some word must propose each gold code (a noisy-or), and no word any other.

        Only gold and likely categories are scored with a gradient, which makes 9,000 codes affordable.
        """
        network, labels = self.network, self.labels
        with torch.no_grad():
            all_scores = network.group_scorer(states).numpy()
        likely_words, likely_groups, _ = layout.likely_groups(all_scores)
        by_case = np.argsort(case_of_word, kind="stable")
        first = np.searchsorted(case_of_word[by_case], gold >> 20)
        counts = np.searchsorted(case_of_word[by_case], gold >> 20, side="right") - first
        gold_ids = np.repeat(np.arange(len(gold)), counts)
        gold_words, gold_codes = by_case[spans(first, counts)], gold[gold_ids] % 2**20
        current = all_scores[gold_words, labels.group[gold_codes]]
        best = np.full(len(gold), -np.inf, np.float32)
        np.maximum.at(best, gold_ids, current)
        near = current > best[gold_ids] - _GOLD_MARGIN
        gold_ids, gold_words, gold_codes = gold_ids[near], gold_words[near], gold_codes[near]

        keys = [gold_words * 2**20 + labels.group[gold_codes], likely_words * 2**20 + likely_groups]
        pairs, pair_of = np.unique(np.concatenate(keys), return_inverse=True)
        words, groups = _tensor(pairs >> 20), _tensor(pairs % 2**20)
        scores = network.group_scorer.score_pairs(states, words, groups)
        probabilities = network.member_scorer(states, words, groups, scores)

        is_wrong = ~np.isin(case_of_word[pairs >> 20, None] * 2**20 + labels.members[pairs % 2**20], gold)
        wrong = -torch.log1p(-0.99999 * (probabilities * _tensor(is_wrong)).sum(1)).sum()
        right = probabilities[_tensor(pair_of[: len(gold_ids)]), _tensor(labels.member[gold_codes])]
        missed = torch.zeros(len(gold)).index_add(0, _tensor(gold_ids), torch.log1p(-0.99999 * right))
        found = -torch.log(1e-20 - torch.expm1(missed[_tensor(counts > 0)])).sum()
        return wrong + found, words.numpy(), groups.numpy(), probabilities.detach().numpy()

    def _decision_loss(
        self,
        cases: Sequence[Case],
        candidates: layout.Candidates,
        states: Tensor,
        context: Array,
        gold: Array,
    ) -> Tensor:
        is_right = np.isin(candidates.case * 2**20 + candidates.best.code, gold).astype(np.float32)
        underlying = np.array([self.labels.index.get(case.gold_underlying or "", -1) for case in cases])
        loss = torch.zeros(())
        for chosen, rows, mask in candidates.buckets(_CANDIDATE_WIDTHS):
            present = _tensor(mask.astype(np.float32))
            codes = candidates.best.code[rows]
            scores = self.network.decoder(
                _tensor(codes),
                functional.embedding(_tensor(rows), states),
                _tensor(candidates.features[rows]),
                _tensor(candidates.where[rows]),
                present,
                _tensor(context[chosen]),
            )
            loss = loss + functional.binary_cross_entropy_with_logits(
                scores[:, :, 0], _tensor(is_right[rows]), present, reduction="sum"
            )
            is_underlying = _tensor((codes == underlying[chosen, None]) & mask)
            chances = (scores[:, :, 1] + (present - 1) * 1e4).log_softmax(1)
            loss = loss - _UNDERLYING_WEIGHT * (chances * is_underlying).sum()
        return loss

    def weights(self) -> dict[str, Array]:
        return {name: tensor.numpy() for name, tensor in self.network.state_dict().items()}
