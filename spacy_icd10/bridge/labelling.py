"""A training certificate: its phrases, and its official codes as far as the words support them."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from zlib import crc32

from ..codes.scoring import TICK_BOX_CODES
from .parsing import Parsed, Parser
from .support import supported


class LabelledCertificate(NamedTuple):
    parsed: Parsed
    codes: tuple[str, ...]  # the record axis, as far as the words support it
    underlying: str | None
    lot: float  # a fixed random number below 1, by which certificates are split
    wording: str  # what it says, by which repeated rows are known
    identifier: str


def label(
    parser: Parser, text: str, codes: Iterable[str], underlying: str | None, identifier: str = ""
) -> LabelledCertificate:
    parsed = parser(text)
    words = " ".join(parsed.coded())
    if words and parser.code_set.name != "custom":
        # A model that reads the whole certificate learns the official codes, as in the papers.
        codes = (
            supported(code, words, parser.grammar)
            if parser.unit == "phrase" or code in TICK_BOX_CODES
            else code
            for code in codes
        )
    wording = " ".join(text.casefold().split())
    lot = crc32(wording.encode(errors="replace")) / 2**32  # repeated rows stay on one side of any split
    return LabelledCertificate(
        parsed, tuple(filter(None, dict.fromkeys(codes))), underlying, lot, wording, identifier
    )


def certificate_id(identifier: str) -> str:
    """In a corpus of lines, an id is the certificate's and the line's number: 2041:3."""
    return re.sub(r"(?<=.):\d\d?$", "", identifier)
