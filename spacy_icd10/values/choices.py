"""The tick boxes of a certificate: sex, manner, pregnancy, tobacco and the role in a transport accident.

Each takes words in English or French, the letters and digits of IJE, and the codes of FHIR.
"""

import re
from contextlib import suppress
from functools import lru_cache

from .words import UNKNOWN, plain

_SEXES = {
    "M": "m|male|man|boy|1|h|homme|masculin|garcon",
    "F": "f|female|woman|girl|2|femme|feminin|fille",
    "": "9|x|other|autre|indeterminee?",
}
_MANNERS = {
    "natural": "n|nat|natural|natural causes?|natural death|disease|38605008"
    "|(mort |cause |deces )?naturel(le)?|maladie",
    "accident": "a|acc|accident|accidental|accidental death|unintentional|7878000"
    "|(mort |deces )?accidentel(le)?",
    "suicide": "s|sui|suicide|suicidal|intentional self harm|self inflicted|44301001|lesion auto infligee",
    "homicide": "h|hom|homicide|homicidal|assault|27935005|agression|meurtre|atteinte a la vie d'autrui",
    "undetermined": "c|cnbd|undetermined|undetermined intent|65037004"
    "|(could not|cannot|can not|unable to|not)( be)? determined?"
    "|(intention )?(indeterminee?s?|non determinee?)|n'a pas pu etre determinee?",
    "pending": "p|pending|pending investigation|under investigation|185973002"
    "|((enquete|investigations?) )?en cours|en attente( d'enquete)?",
    "legal intervention": "legal intervention|intervention (legale|de la force publique)",
    "war": "war|(operations?|acts?) of war|war operations?|(faits? de )?guerre",
}
ALL_MANNERS = tuple(_MANNERS)
# The boxes of the US form. Saved networks have an input for each of them, in this order.
MANNERS = ALL_MANNERS[:6]

_NOT_PREGNANT = "(not pregnant,? but )?(pregnant )?"
_PREGNANCIES = {
    "no": "1|phc1260|no?|false|non|pas enceinte|not pregnant( (with)?in( the)? (past|last) year)?",
    "pregnant": "2|phc1261|y|yes|true|oui|pregnant( at( the)? (time of )?death)?|during pregnancy"
    "|enceinte|(grossesse )?en cours|pendant la grossesse",
    "within 42 days": f"3|phc1262|{_NOT_PREGNANT}within (42 days|6 weeks)( (of|before)( the)? death)?"
    "|(grossesse terminee depuis )?(moins de|dans les) 42 jours|42 jours ou moins",
    "43 days to 1 year": f"4|phc1263|{_NOT_PREGNANT}(within )?43 days (to )?(1|one|a) year"
    "( before( the)? death)?"
    "|(grossesse terminee depuis )?(de |entre )?(43 jours|plus de 42 jours) (a|et)( moins d')? ?(1|un) an",
    "": "[789]|phc1264|unknown if pregnant.*",
}
_TOBACCO = {
    "yes": "y|yes|p|probabl[ye]|1|true|oui|probablement|373066001|2931005",
    "no": "no?|0|false|non|373067005",
    "": "c",
}
_TRANSPORT_ROLES = {
    "driver": r"dr|236320001|(.*\b)?(driver|operator|conducteur|conductrice)(\b.*)?",
    "passenger": r"pa|257500003|(.*\b)?(passenger|passagere?)(\b.*)?",
    "pedestrian": r"pe|257518000|(.*\b)?(pedestrian|pieton(ne)?)(\b.*)?",
}


def _matching(value: str, choices: dict[str, str]) -> list[str]:
    """The choices that a value fits, with "" for unknown."""
    written = plain(value).removesuffix(".0")
    words = " ".join(re.sub(r"[-_]", " ", written).split()).strip(" .")
    if words in UNKNOWN:
        return [""]
    return [name for name, pattern in choices.items() if re.fullmatch(pattern, words)]


def _choice(value: str, choices: dict[str, str]) -> str | None:
    if not (found := _matching(value, choices)):
        raise ValueError
    return found[0] or None


@lru_cache(256)
def read_sex(value: str) -> str | None:
    """ "M" or "F"."""
    return _choice(value, _SEXES)


@lru_cache(256)
def read_manner(value: str) -> str | None:
    """One of ALL_MANNERS. Numbers are not read, because each system numbers the manners in its own way."""
    return _choice(value, _MANNERS)


@lru_cache(256)
def read_pregnancy(value: str) -> str | None:
    """ "no", "pregnant", "within 42 days" or "43 days to 1 year"."""
    return _choice(value, _PREGNANCIES)


@lru_cache(256)
def read_tobacco(value: str) -> bool | None:
    """Whether tobacco contributed to the death, or probably did."""
    choice = _choice(value, _TOBACCO)
    return None if choice is None else choice == "yes"


@lru_cache(256)
def read_transport_role(value: str) -> str | None:
    """ "driver", "passenger" or "pedestrian". The form allows any other words, which give None."""
    with suppress(ValueError):
        roles = _matching(value, _TRANSPORT_ROLES)
        # "Pedestrian hit by a driver" names two, and "not the driver" none.
        if len(roles) == 1 and not re.search(r"\b(not|non|unknown|by|par)\b|\?", value, re.I):
            return roles[0] or None
    return None
