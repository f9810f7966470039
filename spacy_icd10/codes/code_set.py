"""The codes that a pipeline may give."""

from functools import cache, cached_property
from importlib.resources import files
from typing import NamedTuple

from ..errors import PipelineError
from .spelling import dotted

CODE_SETS = ("us", "who", "custom")

# Where the code of earlier years is neither the category nor its "other" or "unspecified" code.
_PREDECESSORS = {"N18.5": "N18.0"}
# Withdrawn since 2010, and still in use: countries take up WHO's updates in different years.
_WITHDRAWN_BY_WHO = ("A90", "A91", "B59", "K58.0", "K58.9", "I84", *(f"I84.{n}" for n in range(10)))


class _Status(NamedTuple):
    may_be_underlying: bool = True
    first_year: int = 0
    last_year: int | None = None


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
        return self._published() | {code: _Status(code[0] not in "STZ") for code in self.extra}

    def _published(self) -> dict[str, _Status]:
        if self.name == "who":
            import simple_icd_10 as who

            # Mortality files use categories too: the fourth character of W19, say, is only a place.
            codes = filter(who.is_category_or_subcategory, who.get_all_codes())
            return {code: _Status(code[0] not in "STZ") for code in (*codes, *_WITHDRAWN_BY_WHO)}
        statuses = {}
        if self.name == "us":
            for row in (files(__package__) / "data/us.tsv").read_text("utf-8").splitlines()[1:]:
                code, underlying, first, last = row.split("\t")
                statuses[code] = _Status(underlying == "1", int(first or 0), int(last) if last else None)
        return statuses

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
        status = self._statuses.get(code)
        return status.may_be_underlying if status else code[0] not in "STZ"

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


@cache
def get_code_set(name: str, extra: tuple[str, ...] = ()) -> CodeSet:
    return CodeSet(name, extra)
