"""Codes with or without the dot, and ranges of them."""

import re

# Fixed-width files fill a short code with X or a dash, as in I10X.
_CODE = re.compile(r"\*?([A-Z]\d\d)\.?(\d{0,4})(?:X{1,2}|-)?[†*+]?", re.A)
# ICD-9's external causes with their fourth digit, and those without it that are no ICD-10 code.
_ICD9_EXTERNAL = re.compile(r"E[89]\d\d\.?\d|E(9\d\d|8[12]\d|80[89]|83[67]|84[2-7]|85[5-7]|879|88[5-7]|897)")


def dotted(code: str) -> str:
    """ "i219" as "I21.9". Raises ValueError for what is not shaped like a code."""
    match = _CODE.fullmatch(code.strip().upper())
    if match is None:
        raise ValueError("not an ICD-10 code")
    return f"{match[1]}.{match[2]}" if match[2] else match[1]


def looks_like_icd9(code: str) -> bool:
    """Whether a code as written may be an external cause of ICD-9, such as E8859 for a fall."""
    return _ICD9_EXTERNAL.fullmatch(code.strip().upper()) is not None


def undotted(code: str) -> str:
    return code.replace(".", "")


def split_codes(cell: str) -> list[str]:
    """The items of a list of codes, as written."""
    return re.findall(r"[^\s,;|]+", cell)


class Ranges:
    """Codes and inclusive ranges, such as "A01-A02, N13.0-N13.5, U07.1". A category holds its codes."""

    def __init__(self, ranges: str) -> None:
        ends = [item.split("-") for item in split_codes(ranges)]
        self._ranges = [(item[0], item[-1] + "~") for item in ends]

    def __contains__(self, code: str) -> bool:
        for first, last in self._ranges:  # noqa: SIM110 - any() takes four times as long
            if first <= code <= last:
                return True
        return False


EXTERNAL_CAUSES = Ranges("V01-Y98")
