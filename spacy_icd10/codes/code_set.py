"""The codes that a pipeline may give."""

import re
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import NamedTuple

from ..errors import PipelineError
from .spelling import Ranges, dotted

CODE_SETS = ("us", "who", "custom")

# Where the code of earlier years is neither the category nor its "other" or "unspecified" code.
_PREDECESSORS = {"K35.2": "K35.0", "K35.3": "K35.1", "N18.5": "N18.0", "U09.9": "B94.8"}
# What a bare category stands for, where its "unspecified" code ends in neither 9 nor 8.
_UNSPECIFIED: dict[str, str] = {
    code[:3]: code
    for code in re.findall(
        r"\S+",
        "A01.0 A08.4 A24.4 B57.2 B70.0 B85.2 C21.0 C30.0 C38.3 C48.2 C76.7 C90.0 C94.7 D18.0 D38.6 D57.1 "
        "D76.3 E21.3 E23.7 E44.0 E71.3 E75.6 E80.7 G06.2 G82.5 I44.3 I69.4 I84.9 J04.2 J05.0 J10.1 J11.1 "
        "J30.4 J31.2 J37.1 J38.7 J69.0 J85.2 K12.1 K13.7 K56.6 K60.2 K61.0 K74.6 K80.2 L01.0 L93.0 M40.2 "
        "N14.2 N34.2 N43.3 O12.0 O44.1 O72.1 O73.0 O88.2 O91.2 P08.1 Q00.0 Q32.4 Q44.7 Q56.4 Q60.2 R03.0 "
        "R07.4 R10.4 R16.2 R40.2 S14.1 S24.1 S28.0 T20.0 T21.0 T22.0 T23.0 T24.0 T25.0 T27.3 T29.0 T30.0 "
        "T35.7 T41.2 T42.7 T48.7 T94.1 Y35.7 Y48.4 ",
    )
}
# Withdrawn since 2010, and still read: countries take up WHO's updates in different years.
_WITHDRAWN_BY_WHO = ("A90", "A91", "B59", "K58.0", "K58.9", "I84", *(f"I84.{n}" for n in range(10)))
_ASTERISK_CODES = Ranges(
    "D63 D77 E35 E90 F00 F02 G01-G02 G05 G07 G13 G22 G26 G32 G46 G53 G55 G59 G63 G73 G94 G99 H03 H06 H13 H19 "
    "H22 H28 H32 H36 H42 H45 H48 H58 H62 H67 H75 H82 H94 I32 I39 I41 I43 I52 I68 I79 I98 J17 J91 J99 K23 K67 "
    "K77 K87 K93 L14 L45 L54 L62 L86 L99 M01 M03 M07 M09 M14 M36 M49 M63 M68 M73 M82 M90 N08 N16 N22 N29 N33 "
    "N37 N51 N74 N77 P75"
)
# From the summary in section 4.2.5 of volume 2, which holds all of ACME's Table B, and the later U codes.
_NOT_UNDERLYING = Ranges(
    "B95-B98 C77-C79 C97 E89 F10.0 F11.0 F12.0 F13.0 F14.0 F15.0 F16.0 F17.0 F18.0 F19.0 G97 H59 H95 "
    "I15.1-I15.2 I22-I23 I24.0 I25.2 I65-I66 I97 J95 K91 M96 N99 O08 O80-O84 O94 P70.3-P72.0 P72.2-P74 "
    "R57.2 R65.0-R65.1 R65.9 R69 S00-T98 U08-U09 U11 U82-U85 Y90-Y98 Z00-Z99"
)
# Here many offices use the fourth character for the place, so the category is a whole code.
_WITH_PLACE = Ranges("W00-X33 X35-X58 X60-Y05 Y08-Y34")
# Here ICD-10 offers a fifth character: a site, an open wound, an activity.
_WITH_FIFTH = Ranges("B18 I70 J96 M00-M99 S00-T14 V01-Y34")
_TYPED = re.compile(r"\*?([A-Z]\d\d)\.?(?:(\d)(\d)?|X|-)?[†*+]?", re.A)


class _Status(NamedTuple):
    may_be_underlying: bool = True
    first_year: int = 0
    last_year: int | None = None


def _rows(name: str) -> list[str]:
    return (files(__package__) / "data" / name).read_text("utf-8").splitlines()


@cache
def _published(name: str) -> dict[str, _Status]:
    statuses = {}
    if name == "us":
        for row in _rows("us.tsv")[1:]:
            code, underlying, first, last = row.split("\t")
            statuses[code] = _Status(underlying == "1", int(first or 0), int(last) if last else None)
    elif name == "who":
        plain, divided = _Status(), _Status(False)
        for category, *endings in map(str.split, _rows("who.txt")):
            statuses[category] = divided if endings and category not in _WITH_PLACE else plain
            statuses.update((f"{category}.{ending}", plain) for ending in endings)
        statuses.update(dict.fromkeys(_WITHDRAWN_BY_WHO, plain), I84=divided)
    return statuses


@cache
def _categories() -> dict[str, bool]:
    """Every category of any edition, and whether it was ever divided."""
    return {code[:3]: len(code) > 3 for code in sorted({*_published("us"), *_published("who"), "U06.9"})}


@cache
def _counterparts(name: str) -> list[tuple[Ranges, str]]:
    """What stands in a code set for codes that it lacks. The first row that holds a code is its own."""
    rows = (row.split("\t") for row in _rows("counterparts.tsv")[1:])
    return [(Ranges(codes), counterpart) for codes, names, counterpart in rows if name in names.split()]


class CodeSet:
    """ "us" is NCHS's mortality codes, "who" WHO's 2019 edition, and "custom" any well-formed code.

    `extra` adds an office's own codes.
    """

    def __init__(self, name: str, extra: tuple[str, ...] = ()) -> None:
        if name not in CODE_SETS:
            raise PipelineError(f"Unknown code set {name!r}. Choose from: {', '.join(CODE_SETS)}.")
        self.name = name
        self.extra = extra

    @cached_property
    def _statuses(self) -> dict[str, _Status]:
        return _published(self.name) | {code: _Status(code[0] not in "STZ") for code in self.extra}

    @cached_property
    def current(self) -> list[str]:
        """The codes in use today. A custom set lists none."""
        return [code for code, status in self._statuses.items() if status.last_year is None]

    def __contains__(self, code: str) -> bool:
        """Whether a dotted code is, or once was, in use."""
        return self.name == "custom" or code in self._statuses

    def read(self, written: str) -> str:
        """The dotted form of a code of this set. Raises ValueError with the cause otherwise."""
        try:
            code = dotted(written)
        except ValueError:
            # Not quoted: a misplaced column would put the certificate's text in the message.
            raise ValueError("a value is not shaped like an ICD-10 code, such as I21.9 or I219") from None
        if code not in self:
            raise ValueError(f"{code} is not in the {self.name!r} code set")
        return code

    def may_be_underlying(self, code: str) -> bool:
        if self.name == "who" and code not in self.extra and _barred_by_who(code):
            return False
        status = self._statuses.get(code)
        return status.may_be_underlying if status else code[0] not in "STZ"

    def written(self, token: str) -> str | None:
        """The code that a typed token is, in whichever edition or code set has it. None if it is no code.

        A filler (I10X, I10.9), a place (X95.9) and a fifth character (S72.00) are left off.
        """
        match = _TYPED.fullmatch(token.strip().upper())
        if match is None:
            return None
        category, fourth, fifth = match.groups()
        code = f"{category}.{fourth}" if fourth else category
        if (whole := code + (fifth or "")) in self.extra:
            return whole
        if fifth and category not in _WITH_FIFTH:
            return whole if self.name == "custom" else None
        if code in _published("us") or code in _published("who") or code == "U06.9":
            return code
        is_divided = _categories().get(category)
        if is_divided is not None and (
            not fourth or category in _WITH_PLACE or (fourth in "09" and not is_divided)
        ):
            return category
        if category in ("X34", "X59"):  # undivided once, and then the digit was the place
            return f"{category}.9"
        return code if self.name == "custom" and fourth else None

    def convert(self, code: str, year: int | None = None) -> str | None:
        """What this set gives in that year for a code of any edition or code set. None if it has nothing.

        A stillbirth (P95) is kept, although NCHS's codes, which are for the live-born, lack it.
        """
        if self.name == "custom" or code in self.extra or code == "P95" or self._is_whole(code, year):
            return code
        code = _UNSPECIFIED.get(code, code)
        if self._is_whole(code, year):
            return code
        code = next((other for codes, other in _counterparts(self.name) if code in codes), code)
        if self.name == "us" and (nearest := self.in_year(code[:5], year)):
            return nearest
        residuals = (code[:5], f"{code[:3]}.9", f"{code[:3]}.8", code[:3]) if code[:3] != "U07" else (code,)
        return next((other for other in residuals if self._is_whole(other, year)), None)

    def _is_whole(self, code: str, year: int | None) -> bool:
        """Whether a code is in use that year as it stands. WHO's divided categories are not."""
        if self.name == "who" and (code in _WITHDRAWN_BY_WHO or len(code) > 5):
            return False
        return self.in_use(code, year) and (self.name != "who" or self._statuses[code].may_be_underlying)

    def in_use(self, code: str, year: int | None) -> bool:
        status = self._statuses.get(code)
        if status is None:
            return self.name == "custom"
        if year is None:
            return status.last_year is None
        return status.first_year <= year <= (status.last_year or year)

    def in_year(self, code: str, year: int | None) -> str | None:
        """The code itself if it was in use that year, else the nearest of its category that was."""
        if self.in_use(code, year):
            return code
        category = code[:3]
        if category == "U07":  # an emergency category: its codes are unrelated
            return None
        residuals = ("9",) if code.endswith("9") or category in (code, "N18", "L89") else ("8", "9")
        nearest = (_PREDECESSORS.get(code, code), category, *(f"{category}.{n}" for n in residuals))
        return next((other for other in nearest if self.in_use(other, year)), None)


@lru_cache(16384)
def _barred_by_who(code: str) -> bool:
    return code in _NOT_UNDERLYING or code in _ASTERISK_CODES


@cache
def get_code_set(name: str, extra: tuple[str, ...] = ()) -> CodeSet:
    return CodeSet(name, extra)
