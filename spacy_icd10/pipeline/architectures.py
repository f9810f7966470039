"""The networks that `icd10_encoder_decoder` can be given."""

from ..models.network import NetworkModel, as_model
from ..models.parallel.layout import Sizes
from ..models.parallel.network import ParallelNetwork
from ..models.sequence.network import SequenceNetwork, Settings


def build_parallel(
    buckets: int = 65536,
    embedding: int = 96,
    hidden: int = 96,
    width: int = 128,
    decoder_width: int = 64,
    decoder_depth: int = 2,
) -> NetworkModel:
    sizes = Sizes(buckets, embedding, hidden, width, decoder_width, decoder_depth)
    return as_model("icd10_parallel", ParallelNetwork(sizes))


def build_kfu(
    embedding: int = 200, encoder: int = 600, decoder: int = 1000, cosine: bool = True, metadata: bool = False
) -> NetworkModel:
    return as_model("icd10_kfu", SequenceNetwork(Settings(embedding, encoder, decoder, cosine, metadata)))
