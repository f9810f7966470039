"""A tokenizer that splits at all punctuation, so that "HTN;DM2" has an entity on each side."""

import re
from collections.abc import Callable

from spacy.language import Language
from spacy.tokenizer import Tokenizer

_PUNCTUATION = re.compile(r"[^\w\s\u0300-\u036f]|_")


def make_tokenizer() -> Callable[[Language], Tokenizer]:
    return _create


def _create(nlp: Language) -> Tokenizer:
    starts = re.compile(rf"^(?:{_PUNCTUATION.pattern})")
    return Tokenizer(nlp.vocab, rules={}, prefix_search=starts.search, infix_finditer=_PUNCTUATION.finditer)
