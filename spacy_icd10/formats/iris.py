"""What is particular to the tables of Iris, the coding system of many offices."""

import re
from collections.abc import Sequence

from .names import plain_name

# Other systems give the same digits other meanings, so these hold only in Iris's own tables.
DIGITS = {
    "sex": {"3": "", "8": ""},
    "manner": {
        "0": "natural",
        "1": "homicide",
        "2": "accident",
        "3": "pending",
        "4": "suicide",
        "5": "undetermined",
        "6": "",
        "8": "legal intervention",
    },
    "pregnancy": {"0": "pregnant", "1": "within 42 days", "2": "43 days to 1 year", "3": "no"},
}
_FLAG = re.compile(r"\([^()]*\)")


def is_iris(columns: Sequence[str]) -> bool:
    return "certificatekey" in map(plain_name, columns)


def line_codes(code_line: str) -> str:
    """A CodeLine without the flags in brackets and the signs between its codes."""
    return " ".join(re.sub("[/*,]", " ", _FLAG.sub(" ", code_line)).split())
