"""What all the readers of values share: plain spelling, and the ways to say "unknown"."""

import re
import unicodedata

# No value is this long. The limit keeps the time of every pattern small.
LONGEST = 200

UNKNOWN = frozenset(
    {"", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "-", "--", ".", "?"}
    | {"u", "unk", "unknown", "missing", "ni", "asku", "nask"}
    | {"not stated", "not known", "not specified", "not applicable", "not recorded", "not on certificate"}
    | {"inconnu", "inconnue", "nsp", "ne sait pas", "nr", "nc", "sans objet"}
    | {"non renseigne", "non renseignee", "non precise", "non precisee"}
)
_EMPTY = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"})
_EXPONENT = re.compile(r"[0-9](?:\.[0-9]+)?e[+-][0-9]{1,2}")  # as a spreadsheet may write any number
_PLAIN_SIGNS = str.maketrans({"–": "-", "’": "'", "½": " 1/2", "¼": " 1/4", "¾": " 3/4"})


def folded(text: str) -> str:
    """Text in lower case, without accents."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.translate(_PLAIN_SIGNS))
        text = "".join(c for c in letters if not unicodedata.combining(c))
    return text.lower()


def plain(value: str) -> str:
    """A value in lower case, without accents or extra spaces. Raises ValueError for a very long one."""
    if len(value := " ".join(value.split())) > LONGEST:
        raise ValueError
    value = " ".join(folded(value).split())
    return f"{float(value):.12g}" if _EXPONENT.fullmatch(value) else value


def is_missing(value: str) -> bool:
    """Whether a cell says only that it is empty. "Unknown" is left out: as a cause, it has a code."""
    return value.strip().lower() in _EMPTY
