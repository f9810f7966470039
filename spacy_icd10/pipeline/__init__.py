"""The spaCy components, one a file. Every `spacy.blank()` imports this, so heavy libraries load late."""

from . import (
    architectures,
    calibrator,
    combiner,
    dictionary,
    encoder_decoder,
    normalizer,
    svm,
    tokenizer,
    underlying,
)

__all__ = [
    "architectures",
    "calibrator",
    "combiner",
    "dictionary",
    "encoder_decoder",
    "normalizer",
    "svm",
    "tokenizer",
    "underlying",
]
