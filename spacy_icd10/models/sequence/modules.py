"""The KFU network's layers, in PyTorch, as functions of its parameters."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, repeat

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pack_sequence

Weights = Mapping[str, Tensor]

_OUTPUT_NORM = 6.0
_TIE = 0.04
_MEMORY = 2.0  # added to the encoder's forget gates at the start, so that a long line's first words last
_LIGHTER = 0.5  # the share of the dropout that the embeddings and the decoder's states get
_DIRECTIONS = ("forwards", "backwards")


def initial_weights(
    words: int, embedding: int, encoder: int, decoder: int, extras: int, counts: Tensor, compared: Tensor
) -> dict[str, Tensor]:
    """Starts each output at its frequency in `counts`, and points the first extras at the outputs `compared`.

    From a random start a rare code's similarity would take many epochs to find its output.
    """

    def uniform(fan: int, *shape: int) -> Tensor:
        return torch.empty(shape).uniform_(-(fan**-0.5), fan**-0.5)

    directions = torch.randn(len(counts), decoder)
    weights = {
        "words.weight": torch.randn(words, embedding) * 0.3,
        "output.weight": directions * _OUTPUT_NORM / decoder**0.5,
        "output.bias": counts.log() / 2,
    }
    for name, inputs, width in (
        *((name, embedding, encoder) for name in _DIRECTIONS),
        ("decoder", 2 * encoder + extras, decoder),
    ):
        weights[f"{name}_input.weight"] = uniform(inputs, 4 * width, inputs)
        weights[f"{name}_input.bias"] = torch.zeros(4 * width)
        weights[f"{name}_state.weight"] = uniform(width, 4 * width, width)
    for name in _DIRECTIONS:
        weights[f"{name}_input.bias"].chunk(4)[1].fill_(_MEMORY)
    content = weights["decoder_input.weight"].chunk(4)[2][:, 2 * encoder :]
    content[:, : len(compared)] = directions[compared].T * _TIE
    return weights


def _linear(weights: Weights, name: str, rows: Tensor) -> Tensor:
    return functional.linear(rows, weights[f"{name}.weight"], weights.get(f"{name}.bias"))


def _lstm(weights: Weights, name: str, steps: Iterable[Tensor]) -> Iterator[Tensor]:
    """The state after each step, given the input's share of the gates. The last rows may end early."""
    hidden = cell = None
    for gates in steps:
        if hidden is not None:
            gates = gates + _linear(weights, f"{name}_state", hidden[: len(gates)])
        admit, forget, content, show = gates.chunk(4, 1)
        added = admit.sigmoid() * content.tanh()
        cell = added if cell is None else (forget + 1).sigmoid() * cell[: len(gates)] + added
        yield (hidden := show.sigmoid() * cell.tanh())


def encode(weights: Weights, lines: Sequence[Sequence[int]], extras: Tensor, dropout: float) -> Tensor:
    """The decoder's input to its gates, which is the same at every step."""
    words, sizes, _, order = pack_sequence([torch.tensor(ids) for ids in lines], False)
    embedded = functional.embedding(words.to(extras.device), weights["words.weight"])
    embedded = functional.dropout(embedded, dropout * _LIGHTER)
    start = embedded.new_zeros(2, len(lines), weights["forwards_state.weight"].shape[1])
    remember = embedded.new_tensor([0, 1, 0, 0]).repeat_interleave(start.shape[2])  # as in `_lstm`
    parameters = []
    for name in _DIRECTIONS:
        parameters += [weights[f"{name}_{part}"] for part in ("input.weight", "state.weight", "input.bias")]
        parameters.append(remember.clone())
    is_learning = parameters[0].requires_grad
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "RNN module weights")  # cuDNN would like them in one array
        _, last, _ = torch.lstm(embedded, sizes, (start, start), parameters, True, 1, 0.0, is_learning, True)
    read = functional.dropout(torch.cat(list(last), 1)[order], dropout)
    return _linear(weights, "decoder_input", torch.cat([read, extras.to(read.dtype)], 1))


def loss(
    weights: Weights,
    encoded: Tensor,
    outputs: Sequence[Sequence[int]],
    importance: Tensor,
    dropout: float = 0.0,
) -> Tensor:
    """The cross-entropy of each line's list of outputs, times its importance, summed.

    The decoder does not see what it has given, so a line's earlier outputs are taken out of the running.
    """
    targets, sizes, order, _ = pack_sequence([torch.tensor(own) for own in outputs], False)
    encoded, importance, counts = encoded[order], importance[order], sizes.tolist()
    states = torch.cat(list(_lstm(weights, "decoder", (encoded[:n] for n in counts))))
    later, earlier = _pairs_of_steps(counts)
    scores = _linear(weights, "output", functional.dropout(states, dropout * _LIGHTER)).float()
    scores = scores.index_put((later, targets[earlier]), scores.new_full((), -torch.inf))
    losses = functional.cross_entropy(scores, targets.to(scores.device), reduction="none")
    return losses @ torch.cat([importance[:n] for n in counts]).to(scores.device)


def _pairs_of_steps(counts: Sequence[int]) -> tuple[Tensor, Tensor]:
    """Among packed rows, `counts` to a step, each row and every earlier row of its line."""
    starts = [0, *accumulate(counts)]
    later: list[int] = []
    earlier: list[int] = []
    for step, count in enumerate(counts):
        for start in starts[:step]:
            later += range(starts[step], starts[step] + count)
            earlier += range(start, start + count)
    return torch.tensor(later, dtype=torch.long), torch.tensor(earlier, dtype=torch.long)


def decode(weights: Weights, encoded: Tensor) -> Iterator[Tensor]:
    """The scores of the first output, the second, and so on without end. Output 0 ends the list."""
    for state in _lstm(weights, "decoder", repeat(encoded)):
        yield _linear(weights, "output", state)
