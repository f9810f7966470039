"""Codes that cannot be right for the sex or the age."""

from functools import lru_cache

from ..certificate import Facts
from ..codes.spelling import Ranges

# Annex 7.8 of volume 2. Rett syndrome and the sex chromosomes' anomalies are only likelier in one sex,
# and it is still worth a look when they stand beside the other.
_FEMALE = Ranges(
    "A34 B37.3 C51-C58 C79.6 D06 D07.0-D07.3 D25-D28 D39 E28 E89.4 F52.5 F53 F84.2 I86.3 L29.2 L70.5 "
    "M80.0-M80.1 M81.0-M81.1 M83.0 N70-N98 N99.2-N99.3 O00-O99 P54.6 Q50-Q52 Q96.0-Q96.2 Q96.4-Q97 R87 S31.4 "
    "S37.4-S37.6 T19.2-T19.3 T83.3 Y42.4-Y42.5 Y76 Z01.4 Z12.4 Z30.1 Z30.3 Z30.5 Z31.1-Z31.2 Z32-Z37 Z39 "
    "Z64.0-Z64.1 Z87.5"
)
_MALE = Ranges(
    "B26.0 C60-C63 D07.4-D07.6 D17.6 D29 D40 E29 E89.5 F52.4 I86.1 L29.1 N40-N51 P83.5 Q53-Q55 Q98 R86 "
    "S31.2-S31.3 Z12.5"
)
_ANY_AGE = 200
# Codes, the youngest age in years, and the first age that is too old. The first row that holds a code is its
# own. These are the limits that Iris publishes, widened where official codes go beyond them.
_AGES = [
    (Ranges(codes), youngest, too_old)
    for codes, youngest, too_old in (
        ("P95", 0, 1.5 / 365.25),
        ("P35 P37.1", 0, _ANY_AGE),  # congenital infections last
        ("P00-P04 P07 P10-P11 P20-P21 P27 P52 P57 P91", 0, 19),  # harm at birth can kill years later
        ("A33 P00-P96 Q00.0 R95", 0, 2),
        ("A50.0-A50.2", 0, 3),
        ("E30.1", 0, 9),
        ("R68.1", 0, 11),
        ("E55.0 G93.7 L21.1 M30.2 M89.1-M89.2", 0, 20),
        ("Q89.4", 0, 46),
        ("E30.0 E30.8-E30.9", 8, 20),
        ("O94 O97", 10, _ANY_AGE),
        ("A34 C58 D39.2 F53 M83.0 N96-N98 O00-O99", 10, 56),
        ("X60-X84 Y87.0", 5, _ANY_AGE),
        ("N83.0-N83.2 N91-N94", 10, _ANY_AGE),
        (
            "A51-A52 B91 F01 G12.2 G14 G30 G31.1-G31.2 G35 I20 I83 J60-J67 K70 M05 M15 M31.5-M31.6 "
            "M35.3 M45 M48.0 M50-M51 M80.0-M80.1 M81.0-M81.1 M88 N41 N46 N60 N80-N81",
            15,
            _ANY_AGE,
        ),
        ("B90 B92 C61 G20 H25 I42.6 N40 N42 N95", 30, _ANY_AGE),
        ("F00 F03 F05.1", 30, _ANY_AGE),
        ("R54", 60, _ANY_AGE),
    )
]


@lru_cache(16384)
def _limits(code: str) -> tuple[str | None, float, float]:
    barred_sex = "M" if code in _FEMALE else "F" if code in _MALE else None
    youngest, too_old = next(((low, high) for codes, low, high in _AGES if code in codes), (0, _ANY_AGE))
    return barred_sex, youngest, too_old


def impossible(code: str, facts: Facts) -> str | None:
    """Which fact rules the code out: "sex" or "age". None if neither does, or if they are unknown."""
    barred_sex, youngest, too_old = _limits(code)
    if barred_sex is not None and facts.sex == barred_sex:
        return "sex"
    return "age" if facts.age is not None and not youngest <= facts.age < too_old else None
