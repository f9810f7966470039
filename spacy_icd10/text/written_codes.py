"""Finding codes that were typed in place of words, or beside them."""

import re
from collections.abc import Callable

_CODE = r"[A-Za-z]\d\d(?:[.]?\d{1,4}|\.?[Xx]|\.-?)?"
_MARKS = r"[\s*†&+/,;|()\[\]]"
_ONLY_CODES = re.compile(rf"{_MARKS}*+(?:{_CODE}(?![\w.]){_MARKS}*+)++")
_TOKEN = re.compile(rf"(?<![\w.-]){_CODE}(?![\w-]|\.\d)")
_PART = re.compile(r"[^,;:/|()\[\]]+")
# Among words, these are vertebrae, a vitamin, trisomies or COVID-19.
_LOOKS_LIKE_WORDS = re.compile(r"(?i)T1[0-38]|T21|B12|C19|[CLT]0\d")
HINT = re.compile(r"[A-Za-z]\d\d")


def find_codes(text: str, written: Callable[[str], str | None]) -> list[tuple[int, int, str | None]]:
    """The start, end and code of each code in a line. None is a code in shape only.

    A code with a dot may stand anywhere. Any other must stand apart from words: "B12 deficiency" is words.
    """
    if _ONLY_CODES.fullmatch(text):
        return [(*token.span(), written(token[0])) for token in _TOKEN.finditer(text)]
    found = []
    for part in _PART.finditer(text):
        is_apart = _ONLY_CODES.fullmatch(part[0].rstrip(". ")) is not None
        for token in _TOKEN.finditer(text, *part.span()):
            if "." in token[0].rstrip(".") or (is_apart and not _LOOKS_LIKE_WORDS.fullmatch(token[0])):
                found.append((*token.span(), written(token[0].rstrip("."))))
    return found
