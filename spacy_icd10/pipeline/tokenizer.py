"""A tokenizer that splits at all punctuation, so that "HTN;DM2" has an entity on each side."""

import re
from collections.abc import Callable
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

_PUNCTUATION = re.compile(r"[^\w\s\u0300-\u036f]|_")
_TEXTS: "WeakKeyDictionary[Doc, str]" = WeakKeyDictionary()


class _RememberingTokenizer(Tokenizer):  # type: ignore[misc]
    def __call__(self, text: str) -> Doc:
        doc: Doc = Tokenizer.__call__(self, text)
        _TEXTS[doc] = text
        return doc


def text_of(doc: Doc) -> str:
    """`doc.text`, which spaCy rebuilds from the tokens each time."""
    return _TEXTS.pop(doc, None) or doc.text


def make_tokenizer() -> Callable[[Language], Tokenizer]:
    return _create


def _create(nlp: Language) -> Tokenizer:
    starts = re.compile(rf"^(?:{_PUNCTUATION.pattern})")
    return _RememberingTokenizer(
        nlp.vocab, rules={}, prefix_search=starts.search, infix_finditer=_PUNCTUATION.finditer
    )
