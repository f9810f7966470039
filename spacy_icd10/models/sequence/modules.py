"""The KFU network in PyTorch."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

_OUTPUT_NORM = 6.0
_TIE = 0.04


class EncoderDecoder(nn.Module):
    def __init__(
        self, words: int, embedding: int, encoder: int, decoder: int, extras: int, outputs: int
    ) -> None:
        super().__init__()
        self.words = nn.Embedding(words, embedding, padding_idx=0)
        self.forwards = nn.LSTM(embedding, encoder, batch_first=True)
        self.backwards = nn.LSTM(embedding, encoder, batch_first=True)
        # The decoder is an LSTM whose input is the same at every step, so that half of it is computed once.
        self.decoder_input = nn.Linear(2 * encoder + extras, 4 * decoder)
        self.decoder_state = nn.Linear(decoder, 4 * decoder, bias=False)
        self.output = nn.Linear(decoder, outputs)
        self.dropout = nn.Dropout()

    @torch.no_grad()
    def start_from(self, counts: Tensor, outputs_of_extras: Tensor) -> None:
        """Starts each output at its frequency, and points the first extras at their outputs.

        From a random start a rare code's similarity would take many epochs to find its output.
        """
        width = self.output.in_features
        directions = torch.randn_like(self.output.weight)
        self.output.weight.copy_(directions * _OUTPUT_NORM / width**0.5)
        self.output.bias.copy_(counts.log() / 2)
        content = self.decoder_input.weight.chunk(4)[2][:, 2 * self.forwards.hidden_size :]
        content[:, : len(outputs_of_extras)] = directions[outputs_of_extras].T * _TIE

    def forward(self, words: Tensor, lengths: Tensor, extras: Tensor) -> Iterator[Tensor]:
        """The decoder's state for the first code, the second, and so on without end."""
        rows, last = torch.arange(len(words)), lengths - 1
        reversed_words = words.gather(1, (last[:, None] - torch.arange(words.shape[1])).clamp(min=0))
        states = [
            lstm(self.words(ids))[0][rows, last]
            for lstm, ids in ((self.forwards, words), (self.backwards, reversed_words))
        ]
        gates = constant = self.decoder_input(torch.cat([self.dropout(torch.cat(states, 1)), extras], 1))
        cell = torch.zeros(())
        while True:
            admit, forget, content, show = gates.chunk(4, 1)
            cell = (forget + 1).sigmoid() * cell + admit.sigmoid() * content.tanh()
            hidden = show.sigmoid() * cell.tanh()
            yield hidden
            gates = constant + self.decoder_state(hidden)

    def scores(self, hidden: Tensor) -> Tensor:
        """Output 0 ends the list of codes."""
        scores: Tensor = self.output(self.dropout(hidden))
        return scores
