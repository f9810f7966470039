"""How the network's weights are updated: the layers' matrices by Muon, and the rest by AdamW."""

import torch
from torch import Tensor, nn

_TABLE_RATE = 6.0  # each row of a table is seen rarely, so it learns faster than the layers
# Each table's weight decay. In the decoder, a rare code should fall back on its block.
_TABLES = {
    "words": 0.01,
    "group_scorer.groups": 0.01,
    "group_scorer.group_bias": 0.0,
    "member_scorer.codes": 0.01,
    "decoder.groups": 0.03,
    "decoder.codes": 0.06,
}
_LAYER_DECAY = 0.08
_MATRIX_RATE = 2.5
_TRAINED_MATRIX_RATE = 0.4  # faster, and a trained network forgets what its new examples lack
_MATRIX_DECAY = 0.1
_NARROWEST_MATRIX = 24
_MOMENTUM = 0.95


def _orthogonalized(matrix: Tensor) -> Tensor:
    """With all singular values near 1, by Newton-Schulz iteration.

    PyTorch's own Muon does this in bfloat16, which most processors take ten times as long over.
    """
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalized(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = matrix.addmm(square.addmm(square, square, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


class Optimizer:
    def __init__(self, network: nn.Module, *, is_trained: bool) -> None:
        self._matrix_rate = _TRAINED_MATRIX_RATE if is_trained else _MATRIX_RATE
        self._network = network
        rest = dict(network.named_parameters())
        groups = [{"params": [rest.pop(name)], "weight_decay": decay} for name, decay in _TABLES.items()]
        self._layers = list(rest.values())
        self._momenta = [
            (rest.pop(name), torch.zeros_like(each))
            for name, each in list(rest.items())
            if "weight" in name and each.ndim == 2 and min(each.shape) >= _NARROWEST_MATRIX
        ]
        groups.append({"params": list(rest.values()), "weight_decay": _LAYER_DECAY})
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.995), eps=1e-7, fused=True)
        # Sparse gradients add into these. Allocating a table's worth at every step would cost more.
        for parameter in network.parameters():
            parameter.grad = torch.zeros_like(parameter)

    @torch.no_grad()
    def step(self, learn_rate: float) -> None:
        nn.utils.clip_grad_norm_(self._layers, 2.0)
        for group in self._adam.param_groups:
            group["lr"] = learn_rate * _TABLE_RATE
        self._adam.param_groups[-1]["lr"] = learn_rate
        self._adam.step()
        rate = learn_rate * self._matrix_rate
        for matrix, momentum in self._momenta:
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            change = _orthogonalized(matrix.grad.lerp(momentum, _MOMENTUM))
            size = 0.2 * max(matrix.shape) ** 0.5  # that of a usual AdamW step
            matrix.mul_(1 - rate * _MATRIX_DECAY).add_(change, alpha=-rate * size)
        self._network.zero_grad(set_to_none=False)
