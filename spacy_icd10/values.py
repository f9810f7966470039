"""Age, sex, manner, year and intervals as people write them.

Each reader gives None for a value that is missing or unknown, and raises ValueError for one it cannot read.
"""

import re
import unicodedata
from functools import lru_cache

_MISSING = frozenset(
    {"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "-", "--", ".", "?"}
    | {"u", "unk", "unknown", "inconnu", "inconnue", "missing"}
    | {"not stated", "not known", "not specified", "not applicable"}
)
_OLDEST = 125

_SEXES = {
    "M": "m|male|man|boy|1|h|homme|masculin",
    "F": "f|female|woman|girl|2|femme|feminin",
}
_MANNERS = {
    "natural": "n|nat|natural|natural causes?|natural death|disease|naturelle|mort naturelle|maladie",
    "accident": "a|acc|accident|accidental|accidental death|unintentional|accidentelle",
    "suicide": "s|sui|suicide|suicidal|intentional self harm|self inflicted",
    "homicide": "h|hom|homicide|homicidal|assault|agression",
    "undetermined": "c|cnbd|undetermined|undetermined intent|indeterminee?"
    "|(could not|cannot|can not|unable to|not)( be)? determined?",
    "pending": "p|pending|pending investigation|under investigation|en cours",
}
MANNERS = tuple(_MANNERS)

_YEARS_PER_UNIT = {
    "": 1.0,
    "a|y|yo|y/o|yrs?|years?|ans?|annees?": 1.0,
    "decades?": 10.0,
    "m|mos?|mths?|months?|mois": 1 / 12,
    "w|wks?|weeks?|semaines?": 7 / 365.25,
    "d|j|days?|jours?": 1 / 365.25,
    "h|hrs?|hours?|heures?": 1 / 8766,
    "mins?|minutes?": 1 / 525960,
    "secs?|seconds?|secondes?": 1 / 31557600,
}
_NUMBER = r"\d+(?:[.,]\d+)?"
_AMOUNT = re.compile(rf"({_NUMBER})(?:\s*(?:-|to|a)\s*{_NUMBER})?\s*\+?[\s-]*([a-z/]*)\.?\s*")
_AGE_FILLER = re.compile(r"^(aged?|>=?|≥|over|about|~)\s*|\s*(old|of age|(and|or|&) (over|older|above))$")


def _plain(value: str) -> str:
    letters = unicodedata.normalize("NFKD", value.replace("–", "-"))
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).lower().split())


def is_missing(value: str) -> bool:
    """Whether a cell says only that it is empty. "Unknown" is left out: as a cause, it has a code."""
    return value.strip().lower() in ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")


def _choice(value: str, choices: dict[str, str]) -> str | None:
    plain = re.sub(r"[-_]", " ", _plain(value).removesuffix(".0")).strip(" .")
    if plain in _MISSING:
        return None
    for name, pattern in choices.items():
        if re.fullmatch(pattern, plain):
            return name
    raise ValueError


def _in_years(number: str, unit: str) -> float:
    for pattern, years in _YEARS_PER_UNIT.items():
        if re.fullmatch(pattern, unit):
            return float(number.replace(",", ".")) * years
    raise ValueError


@lru_cache(4096)
def read_age(value: str) -> float | None:
    """Age in years. A range gives its lower end."""
    plain = _AGE_FILLER.sub("", _plain(value))
    if plain in _MISSING or plain in ("999", "999.0"):
        return None
    if re.fullmatch(r"(<|under|less than)\s*1\s*(y|yr|year|an)?|infant|newborn|neonate", plain):
        return 0.0
    if not plain or _AMOUNT.sub("", plain):
        raise ValueError
    amounts = _AMOUNT.findall(plain)
    if len(amounts) > 1 and not all(unit for _, unit in amounts):
        raise ValueError
    years = sum(_in_years(number, unit) for number, unit in amounts)
    if years > _OLDEST:
        raise ValueError
    return years


@lru_cache(256)
def read_sex(value: str) -> str | None:
    """ "M" or "F"."""
    return None if _plain(value) in ("9", "9.0", "x", "other") else _choice(value, _SEXES)


@lru_cache(256)
def read_manner(value: str) -> str | None:
    """One of MANNERS."""
    return _choice(value, _MANNERS)


@lru_cache(4096)
def read_year(value: str) -> int | None:
    """The year of death, alone or within a date."""
    plain = _plain(value)
    if plain in _MISSING or plain == "9999":
        return None
    years = set(re.findall(r"(?<![\d.+])(?:1[5-9]|2[01])\d\d(?!\d)|(?<=\d\.\d\d\.)\d{4}", plain))
    if len(years) != 1:
        raise ValueError
    return int(years.pop())


@lru_cache(4096)
def read_interval(value: str) -> float | None:
    """Years from onset to death. Certifiers write freely here, so what is unclear is None, not an error."""
    plain = _plain(value)
    if plain.startswith(("<", "less", "under", "moins")):
        return None
    for number, unit in re.findall(rf"({_NUMBER})?\s*\+?\s*([a-z]+)", plain):
        # A lone letter is a unit only after a number, and "m" could be minutes or months.
        if unit != "m" and unit != "a" and (number or len(unit) > 2):
            try:
                return _in_years(number or ("2" if unit.endswith("s") else "1"), unit)
            except ValueError:
                continue
    return None
