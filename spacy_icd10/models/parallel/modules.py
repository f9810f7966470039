"""The network, in four parts that are exported one by one."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from .layout import FIRST_RANK_OF_PART2, N_AGES, N_FEATURES, N_SETTINGS, Labels, Sizes

CAUSAL_RANK = 24
_GROUP_WIDTH = 64  # scoring every category is the largest product, so it reads only part of a state
_MEMBER_WIDTH = 48
_HEADS = 4
_PAIR_FEATURES = 12
_ROLES = 6
_LAYER_DROPOUT = 0.1
_STATE_DROPOUT = 0.3


def _table(rows: int, width: int, scale: float = 0.0) -> nn.Parameter:
    return nn.Parameter(torch.randn(rows, width) * scale)


def _letters(labels: Labels) -> Tensor:
    return torch.tensor([ord(code[0]) - ord("A") for code in labels.codes])


def _blocks(labels: Labels) -> Tensor:
    return _letters(labels) * 10 + torch.tensor([int(code[1]) for code in labels.codes])


class Encoder(nn.Module):
    """A BiLSTM over one line. It never sees the other lines, so its result can be cached."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.settings = _table(N_SETTINGS, sizes.embedding)
        self.lstm = nn.LSTM(sizes.embedding, sizes.hidden, bidirectional=True)
        self.project = nn.Linear(2 * sizes.hidden + sizes.embedding, sizes.width)
        self.norm = nn.LayerNorm(sizes.width)
        self.dropout = nn.Dropout()

    def forward(self, vectors: Tensor, settings: Tensor, proposers: Tensor) -> Tensor:
        vectors = self.dropout(vectors) + self.settings[settings].unsqueeze(1)
        context = self.lstm(vectors.transpose(0, 1))[0].transpose(0, 1)
        joined = torch.cat([context, vectors * 0.5], 2).flatten(0, 1).index_select(0, proposers)
        states: Tensor = self.norm(self.project(self.dropout(joined)))
        return states


class GroupScorer(nn.Module):
    """Each word scores every category. A category shares a vector with its block of ten."""

    block_of: Tensor

    def __init__(self, sizes: Sizes, labels: Labels) -> None:
        super().__init__()
        self.register_buffer("block_of", _blocks(labels)[labels.members[:, 0]], persistent=False)
        self.groups = _table(len(labels.members), _GROUP_WIDTH, 0.03)
        self.blocks = _table(260, _GROUP_WIDTH, 0.03)
        self.group_bias = nn.Parameter(torch.full((len(labels.members),), -8.0))

    def _vectors(self) -> Tensor:
        return self.groups + self.blocks.index_select(0, self.block_of)

    def forward(self, states: Tensor) -> Tensor:
        return functional.linear(states[:, :_GROUP_WIDTH] * 1.5, self._vectors(), self.group_bias)

    def score_pairs(self, states: Tensor, words: Tensor, groups: Tensor) -> Tensor:
        """Some cells of what `forward` gives."""
        chosen = states[:, :_GROUP_WIDTH].index_select(0, words) * 1.5
        return (chosen * self._vectors().index_select(0, groups)).sum(1) + self.group_bias[groups]


class MemberScorer(nn.Module):
    """Shares a word's probability for a category out among its codes."""

    members: Tensor
    digit_of: Tensor
    absent: Tensor

    def __init__(self, sizes: Sizes, labels: Labels) -> None:
        super().__init__()
        members = torch.from_numpy(labels.members)
        # A code shares a vector with those of its letter that have the same fourth character.
        digits = torch.tensor([int(code[4]) if code[4:] else 10 for code in labels.codes])
        self.register_buffer("digit_of", _letters(labels) * 11 + digits, persistent=False)
        self.register_buffer("members", members.clamp(min=0), persistent=False)
        self.register_buffer("absent", (members < 0) * -1e4, persistent=False)
        self.codes = _table(len(labels.codes), _MEMBER_WIDTH, 0.02)
        self.digits = _table(286, _MEMBER_WIDTH, 0.02)
        self.narrow = nn.Linear(sizes.width, _MEMBER_WIDTH)

    def forward(self, states: Tensor, words: Tensor, groups: Tensor, scores: Tensor) -> Tensor:
        codes = self.codes + self.digits.index_select(0, self.digit_of)
        vectors = functional.embedding(self.members.index_select(0, groups), codes)
        within: Tensor = (vectors * self.narrow(states).index_select(0, words).unsqueeze(1)).sum(2)
        return scores.sigmoid().unsqueeze(1) * (within + self.absent.index_select(0, groups)).softmax(1)


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.before_attention = nn.LayerNorm(width)
        self.queries = nn.Linear(width, 3 * width)
        self.pair_bias = nn.Linear(_PAIR_FEATURES, _HEADS, bias=False)
        self.mix = nn.Linear(width, width)
        self.pair_mix = nn.Linear(_HEADS * _PAIR_FEATURES, width, bias=False)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.dropout = nn.Dropout(_LAYER_DROPOUT)

    def forward(self, rows: Tensor, pairs: Tensor, padding: Tensor) -> Tensor:
        """`rows` is flat, since ONNX Runtime adds a bias for nothing only to a plain matrix product."""
        head = self.width // _HEADS
        projected = self.queries(self.before_attention(rows))
        heads = projected.reshape(-1, pairs.shape[1], 3 * _HEADS, head).transpose(1, 2)
        query, key, value = heads.split(_HEADS, 1)
        scores = query @ key.transpose(2, 3) * head**-0.5 + 3 * self.pair_bias(pairs).permute(0, 3, 1, 2)
        weights = (scores + padding).softmax(3)
        heard = self.mix((weights @ value).transpose(1, 2).reshape(-1, self.width))
        related = self.pair_mix((weights.transpose(1, 2) @ pairs).reshape(-1, _HEADS * _PAIR_FEATURES))
        rows = rows + self.dropout(heard + related)
        result: Tensor = rows + self.dropout(self.feed(rows))
        return result


class Decoder(nn.Module):
    """A certificate's candidates attend to each other: they merge, compete, and find the underlying one."""

    group_of: Tensor
    block_of: Tensor
    effects: Tensor
    causes: Tensor

    def __init__(self, sizes: Sizes, labels: Labels) -> None:
        super().__init__()
        width, count = sizes.decoder_width, len(labels.codes)
        self.register_buffer("group_of", torch.from_numpy(labels.group), persistent=False)
        self.register_buffer("block_of", _blocks(labels), persistent=False)
        # A low-rank fit of which cause can be due to which, where such a table was given.
        self.register_buffer("effects", torch.zeros(count, CAUSAL_RANK))
        self.register_buffer("causes", torch.zeros(count, CAUSAL_RANK))
        self.codes = _table(count, width)
        self.groups = _table(len(labels.members), width)
        self.blocks = _table(260, width, 0.2)
        self.settings = _table(N_SETTINGS, width)
        self.ages = _table(N_AGES, width)
        self.sexes = _table(3, width)
        self.read_state = nn.Linear(sizes.width, width)
        self.read_features = nn.Linear(N_FEATURES + _ROLES, width)
        self.layers = nn.ModuleList(_Layer(width) for _ in range(sizes.decoder_depth))
        self.norm = nn.LayerNorm(width)
        self.output = nn.Linear(width, 2)
        self.dropout = nn.Dropout()

    def _relations(self, codes: Tensor, strength: Tensor, where: Tensor) -> tuple[Tensor, Tensor]:
        """Features of each pair of candidates, and of each one's part in the causal sequence."""
        line, word, category = ((each.unsqueeze(1) - each.unsqueeze(2)).sign() for each in where.unbind(2))
        below, above, same_line = line.relu(), (-line).relu(), 1 - line.abs()
        due_to = functional.embedding(codes, self.effects) @ functional.embedding(
            codes, self.causes
        ).transpose(1, 2)
        due_to = due_to.sigmoid()
        gives_rise = due_to.transpose(1, 2)
        before, other = same_line * (-word).relu(), strength.unsqueeze(1).expand_as(line)
        pairs = [below, above, same_line * word.relu(), before, same_line * (1 - word.abs())]
        pairs += [1 - category.abs(), other, due_to, gives_rise]
        pairs += [due_to * below, gives_rise * above, (1 - gives_rise) * above]
        # WHO's selection rules ask: is it first on its line, is a cause below it, does it explain the rest?
        lower = below * (where[:, :, 0] < FIRST_RANK_OF_PART2).unsqueeze(1)
        roles = [before, lower, lower * due_to, pairs[-2], pairs[-1], due_to * category.abs()]
        return torch.stack(pairs).permute(1, 2, 3, 0), (torch.stack(roles) * other).max(3)[0].permute(1, 2, 0)

    def forward(
        self, codes: Tensor, states: Tensor, features: Tensor, where: Tensor, present: Tensor, context: Tensor
    ) -> Tensor:
        """For each candidate, the log-odds that it is right and its score as the underlying cause."""
        look_up = partial(functional.embedding, sparse=True)
        vectors = look_up(codes, self.codes) + look_up(self.group_of[codes], self.groups)
        vectors = vectors + look_up(self.block_of[codes], self.blocks)
        about = self.settings[context[:, 0]] + self.ages[context[:, 1]] + self.sexes[context[:, 2]]
        if self.training:  # a word's state would let the decoder learn certificates by heart
            states = functional.dropout1d(self.dropout(states), _STATE_DROPOUT)
        pairs, roles = self._relations(codes, features[:, :, 1] * present, where)
        rows = (self.dropout(vectors) + about.unsqueeze(1)).flatten(0, 1)
        rows = rows + self.read_state(states.flatten(0, 1) * 0.5)
        rows = rows + self.read_features(torch.cat([features, 2 * roles], 2).flatten(0, 1))
        padding = ((present - 1) * 1e4)[:, None, None, :]
        for layer in self.layers:
            rows = layer(rows, pairs, padding)
        scores: Tensor = self.output(self.norm(rows)).reshape(-1, codes.shape[1], 2)
        return 2 * (scores + features[:, :, :1])


class Network(nn.Module):
    def __init__(self, sizes: Sizes, labels: Labels) -> None:
        super().__init__()
        self.words = _table(sizes.buckets, sizes.embedding, 0.05)
        self.encoder = Encoder(sizes)
        self.group_scorer = GroupScorer(sizes, labels)
        self.member_scorer = MemberScorer(sizes, labels)
        self.decoder = Decoder(sizes, labels)
