"""From the PyTorch network to the graphs that ONNX Runtime runs."""

import io
import warnings

import torch
from torch import Tensor, nn

from .layout import N_FEATURES, Sizes
from .modules import Network


def graphs(network: Network, sizes: Sizes) -> dict[str, bytes]:
    """Each part as an ONNX graph that refers to its weights by name, without holding them."""
    network.eval()
    whole = torch.int64
    states = torch.zeros(2, 3, sizes.width)
    inputs = {
        "encoder": (torch.zeros(2, 3, sizes.embedding), torch.zeros(2, dtype=whole), torch.arange(4)),
        "group_scorer": (states[0],),
        "member_scorer": (states[0], torch.arange(2), torch.zeros(2, dtype=whole), torch.zeros(2)),
        "decoder": (
            torch.zeros(2, 3, dtype=whole),
            states,
            torch.zeros(2, 3, N_FEATURES),
            torch.zeros(2, 3, 3),
            torch.ones(2, 3),
            torch.zeros(2, 3, dtype=whole),
        ),
    }
    return {name: _export(getattr(network, name), example) for name, example in inputs.items()}


def _export(module: nn.Module, example: tuple[Tensor, ...]) -> bytes:
    import onnx

    names = [f"input{n}" for n in range(len(example))]
    axes = {name: {n: f"{name}_{n}" for n in range(max(x.ndim - 1, 1))} for name, x in zip(names, example)}
    for name, x in zip(names, example):
        if x.shape == (2, 3):
            axes[name][1] = f"{name}_1"
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            module,
            example,
            buffer,  # type: ignore[arg-type]
            input_names=names,
            dynamic_axes=axes,
            opset_version=17,
            do_constant_folding=False,
            keep_initializers_as_inputs=True,  # stops tables that happen to be equal from being merged
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    del model.graph.input[len(names) :]
    weights = module.state_dict()
    for tensor in model.graph.initializer:
        if tensor.name in weights:
            onnx.external_data_helper.set_external_data(tensor, location="weights")
            tensor.data_location = onnx.TensorProto.EXTERNAL
            tensor.ClearField("raw_data")
    for node in model.graph.node:
        node.doc_string = ""  # these hold stack traces, with local paths
    return bytes(model.SerializeToString())
