"""Gradients that fade to denormal numbers would slow training many times over."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_denormals() -> Iterator[None]:
    """Within it, this thread's arithmetic takes them as zero, in NumPy as in PyTorch."""
    import torch

    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
