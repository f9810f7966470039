"""Ages and intervals, in years."""

import re
from contextlib import suppress
from functools import lru_cache

from .words import UNKNOWN, folded, plain

OLDEST = 125
DAYS_A_YEAR = 365.25

_DAY = 1 / DAYS_A_YEAR
# An age of 0 is any time in the first year, so "0 days" needs a number of its own: a minute.
JUST_BORN = _DAY / 1440
_UNITS = {
    unit: years
    for units, years in {
        "a y yo y/o yr yrs year years an ans annee annees": 1.0,
        "decade decades decennie decennies": 10.0,
        "m mo mos mon mons mth mths mnth mnths month months mois": 1 / 12,
        "w wk wks week weeks sem semaine semaines": 7 * _DAY,
        "d dy dys j jr jrs day days jour jours": _DAY,
        "h hr hrs hour hours heure heures": _DAY / 24,
        "mn min mins minute minutes": _DAY / 1440,
        "sec secs second seconds seconde secondes": _DAY / 86400,
    }.items()
    for unit in units.split()
}
_NUMBER_WORDS = {
    word: first + place * step
    for first, step, words in (
        (1, 1, "one two three four five six seven eight nine ten eleven twelve"),
        (13, 1, "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"),
        (20, 10, "twenty thirty forty fifty sixty seventy eighty ninety"),
        (1, 1, "un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize"),
        (20, 10, "vingt trente quarante cinquante soixante"),
    )
    for place, word in enumerate(words.split())
} | {"une": 1}
_TENS = "|".join(word for word, number in _NUMBER_WORDS.items() if number >= 20 or word == "dix")
_ONES = "|".join(word for word, number in _NUMBER_WORDS.items() if number < 10)
_NUMBER_WORD = re.compile(rf"\b(?:({_TENS})(?:[ -]et)?[ -](?=(?:{_ONES})\b))?({'|'.join(_NUMBER_WORDS)})\b")
_THOUSANDS = re.compile(r"(?<=[1-9]),(?=\d{3}\b)|(?<=\d0),(?=\d{3}\b)")
_HALF = re.compile(r"\b(?:(?:1|an?) )?(?:half(?: of)?(?: an?)?|demie?)\b[ -]?")
_AND_A_HALF = re.compile(r"(\d+|\ban?)( [a-z]+)? (?:and a half|et demie?)")
_FRACTION = re.compile(r"(?<![\d/.])(?:(\d+)[ -])?([1-7])/([2-468])(?![\d/])")
_SHORTHAND = re.compile(r"(?<![\d/.])(\d{1,2})/(7|12|52)(?![\d/])")  # doctors write 3/52 for three weeks
_OTHER_SLASH = re.compile(r"\d/\d+\s*[a-z]*")  # a date, a range or a fraction: 5/10 years
_SHORTHAND_UNITS = {"7": "days", "12": "months", "52": "weeks"}
_NUMBER = r"(?:\d+(?:[.,]\d+)?|\.\d+)"
_ISO_8601 = re.compile(
    f"p(?=.)(?:({_NUMBER})y)?(?:({_NUMBER})m)?(?:({_NUMBER})w)?(?:({_NUMBER})d)?(?:t(?:({_NUMBER})h)?(?:({_NUMBER})m)?(?:({_NUMBER})s)?)?"
)
_ISO_UNITS = ("years", "months", "weeks", "days", "hours", "minutes", "seconds")
_RANGE = rf"({_NUMBER})(?:\s*(?:-|to|or|a|ou)\s*{_NUMBER})?\s*\+?[\s-]*"
_AGE_PART = re.compile(rf"{_RANGE}([a-z/]*)\.?(?:(?:, | and | et )(?=\d)|\s*)")
_AGE_FILLER = re.compile(
    r"^(agee? de|aged?|>=?|≥|over|about|environ|plus de|~)\s*"
    r"|\s*(old|of age|(and|or|&) (over|older|above)|(et|ou) plus)$"
)
_INFANT = re.compile(r"(<|under|less than|moins d[e'])\s*1\s*(y|yr|year|an)?|infant|nourrisson")
_NEWBORN = re.compile(r"new ?born|neonat(e|al)|nouveau[- ]nee?")
_UNDER = re.compile(r"(?:<|under|less than|moins d[e'])\s*1\s*([a-z]+)")
_INTERVAL_PART = re.compile(rf"(?:{_RANGE})?([a-z]+)\.?")


def _in_digits(words: str) -> str:
    """Numbers in words, fractions and ISO 8601's "P18M", rewritten as decimals before a unit."""
    if iso := _ISO_8601.fullmatch(words):
        return " ".join(f"{amount} {unit}" for amount, unit in zip(iso.groups(), _ISO_UNITS) if amount)
    words = _NUMBER_WORD.sub(lambda it: str(_NUMBER_WORDS.get(it[1], 0) + _NUMBER_WORDS[it[2]]), words)
    words = _THOUSANDS.sub("", words)
    words = _AND_A_HALF.sub(lambda it: f"{it[1] if it[1].isdigit() else 1}.5{it[2] or ''}", words)
    words = _HALF.sub("0.5 ", words)
    words = _FRACTION.sub(lambda it: f"{int(it[1] or 0) + int(it[2]) / int(it[3]):.3f}", words)
    return _SHORTHAND.sub(lambda it: f"{it[1]} {_SHORTHAND_UNITS[it[2]]}", words)


def years_in(unit: str) -> float | None:
    """The length of a unit of time, such as "Months" or "j", or None for any other text."""
    return _UNITS.get(folded(unit).strip(" .").removesuffix("(s)"))


def _number(digits: str) -> float:
    return float(digits.replace(",", "."))


@lru_cache(4096)
def read_age(value: str) -> float | None:
    """Age in years. A range gives its lower end, and 0 is any time in the first year."""
    words = _AGE_FILLER.sub("", plain(value))
    if words in UNKNOWN or (re.fullmatch(r"999(\.0)?( [a-z]+)?", words) and "d" not in words):
        return None
    words = _in_digits(words)
    if _INFANT.fullmatch(words):
        return 0.0
    if _NEWBORN.fullmatch(words) or ((under := _UNDER.fullmatch(words)) and _UNITS.get(under[1], 1) < 1):
        return JUST_BORN
    parts = _AGE_PART.findall(words)
    if not parts or _AGE_PART.sub("", words):
        raise ValueError
    if len(parts) == 1 and not parts[0][1]:
        parts = [(parts[0][0], "years")]
    if any(unit not in _UNITS for _, unit in parts):
        raise ValueError
    years = sum(_number(digits) * _UNITS[unit] for digits, unit in parts)
    if years > OLDEST:
        raise ValueError
    return years or (JUST_BORN if _UNITS[parts[-1][1]] < 1 else 0.0)


@lru_cache(4096)
def read_interval(value: str) -> float | None:
    """Years from onset to death. Certifiers write freely here, so what is unclear is None, not an error.

    A range gives its lower end, and "years" without a number counts as two.
    """
    parts = []
    with suppress(ValueError):
        words = _in_digits(plain(value))
        if not re.search(r"<|\b(less|under|moins)\b", words):
            parts = _INTERVAL_PART.findall(_OTHER_SLASH.sub("", words))
    total, last_unit = None, 0.0
    for digits, unit in parts:
        # A short word is a unit only after a number, and "m" could be minutes unless it follows years.
        is_unit = (
            unit in _UNITS and unit != "a" and (digits or len(unit) > 2) and (unit != "m" or last_unit == 1)
        )
        if total is None and is_unit:
            last_unit = _UNITS[unit]
            total = (_number(digits) if digits else 2 if unit.endswith("s") else 1) * last_unit
        elif total is not None and is_unit and digits and _UNITS[unit] < last_unit:  # "1 year and 6 months"
            last_unit = _UNITS[unit]
            total += _number(digits) * last_unit
        elif total is not None and unit not in ("and", "et"):
            break
    return total if total is None or total <= OLDEST else None
