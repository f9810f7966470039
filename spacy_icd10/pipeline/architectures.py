"""The networks that `icd10_encoder_decoder` can be given."""

from ..models.network import Network
from ..models.parallel.layout import Sizes
from ..models.parallel.network import ParallelNetwork


def build_parallel(buckets: int = 65536, embedding: int = 96, hidden: int = 192, width: int = 144) -> Network:
    return ParallelNetwork(Sizes(buckets, embedding, hidden, width))


def build_kfu(
    embedding: int = 200,
    encoder: int = 600,
    decoder: int = 1000,
    cosine: bool = True,
    metadata: bool = False,
    pieces: bool = False,
) -> Network:
    from ..models.sequence.network import SequenceNetwork, Settings

    return SequenceNetwork(Settings(embedding, encoder, decoder, cosine, metadata), pieces)
