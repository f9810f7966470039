"""Whether a cell is what a spreadsheet makes of another, by opening and saving its file."""

import re
import unicodedata
from decimal import Decimal, InvalidOperation

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NUMBER = re.compile(r"[+-]?\d{1,40}([.,]\d{1,40})?(e[+-]?\d{1,3})?", re.I | re.A)
_DATE = re.compile(r"(\d{1,4}|[a-z]{3})[-/. ](\d{1,4}|[a-z]{3})([-/. ]\d{1,4})?", re.I | re.A)
_DIGITS_KEPT = 15


def same_text(saved: str, original: str) -> bool:
    """Whether the letters and digits are the same.

    Apostrophes and spaces come and go. A letter that the encoding lacks becomes "?" or loses its accent.
    """
    if _letters(saved) == _letters(original):
        return True
    return "?" in saved and _letters(_ascii(saved)) == _letters(_ascii(original))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).casefold())


def _ascii(text: str) -> str:
    return text.encode("ascii", "ignore").decode()


def same_id(saved: str, original: str) -> bool:
    saved, original = (text.strip().lstrip("'") for text in (saved, original))
    if _NUMBER.fullmatch(saved) and _NUMBER.fullmatch(original):
        return _same_number(saved, original)
    if _DATE.fullmatch(saved) and _DATE.fullmatch(original) and _same_date(saved, original):
        return True
    return same_text(saved, original)


def _same_number(saved: str, original: str) -> bool:
    """007 comes back as 7, 123456789012 as 1.23457E+11, and a sixteenth digit as 0."""
    try:
        shown, exact = (Decimal(text.replace(",", ".")) for text in (saved, original))
    except InvalidOperation:
        return False
    if "e" in saved.lower():
        return abs(shown - exact) * 2 <= Decimal(1).scaleb(int(shown.as_tuple().exponent))
    last_digit = Decimal(1).scaleb(exact.adjusted() + 1 - _DIGITS_KEPT)
    return shown == exact or (abs(shown - exact) < last_digit and shown % last_digit == 0)


def _same_date(saved: str, original: str) -> bool:
    """An id such as 2024-03 comes back as Mar-24, or as 3/1/2024 with a day or a year filled in."""
    shown, written = _date_parts(saved), _date_parts(original)
    is_recast = len(shown) > len(written) or re.sub(r"\d", "", saved) != re.sub(r"\d", "", original)
    return (is_recast or len(shown) == len(written) == 3) and set(written) <= set(shown)


def _date_parts(text: str) -> list[str]:
    parts = re.split(r"[-/. ]", text.lower())
    numbers = [str(_MONTHS.index(part) + 1) if part in _MONTHS else part for part in parts]
    return [re.sub(r"^(19|20)(?=\d\d$)", "", number).lstrip("0") for number in numbers]
