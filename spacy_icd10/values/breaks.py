"""Whether a line break in a field starts a new line of the form, or only wraps a phrase.

"Coronary artery / disease" is one phrase and "Pneumonia / stroke" two. The words on each side decide, with
weights that scripts/learn_breaks.py fits.
"""

import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import pairwise

from .words import folded

_LINE = re.compile(r"[^\s][^\r\n\v\f\x85\u2028\u2029]*")
_BREAK = re.compile(r"\r\n|[\r\n\v\f\x85\u2028\u2029]")
_WORD = re.compile(r"[a-z]+|\d+|\)")
_CODES = re.compile(r"(?:[A-Z]\d\d(?:\.?\d)?\b[ ,;]*)+")
_NEAR = 40  # the characters on each side of a break that are looked at
_SUFFIX = 3
_CAPITAL = 2.0  # what a capital after the break adds to the log odds of a new line, and its lack takes away

# What people put before a line: "b)", "1b.", "(2)", "Part II:", a dash.
MARK = re.compile(
    r"(?:(?P<part2>part(?:ie)?\s*(?:ii|2)\b\s*[:.)-]?|ii\s*[:.)-]|(?:other\s+)?significant\s+conditions\s*:)\s*"
    r"|part(?:ie)?\s*(?:i|1)\b\s*[:.)-]?\s*)?"
    r"(?:(?:line\s*)?\(?(?:[1i]\s?\(?)?(?P<letter>[a-h])(?:\)\s*|:\s*|\.(?:\s+|$)(?!(?-i:[a-z])|fib|flut|coli|diff))"
    r"|(?P<short>(?:1|(?-i:I))(?-i:[a-e]))\s+|\(?\d[.):](?:\s+|$)|[-*•]\s+)?",
    re.I,
)


def has_break(text: str) -> bool:
    return not text.isprintable() and _BREAK.search(text) is not None


def features(before: str, after: str) -> list[str]:
    """The names of the weights that bear on a break between these two texts."""
    last = (_WORD.findall(folded(before[-_NEAR:])) or [""])[-1]
    first = (_WORD.findall(folded(after[:_NEAR])) or [""])[0]
    last, first = ("0" if word.isdigit() else word for word in (last, first))
    return ["|", f"{last}|", f"|{first}", f"{last}|{first}", f"-{last[-_SUFFIX:]}|", f"|-{first[-_SUFFIX:]}"]


@cache
def _weights() -> dict[str, float]:
    rows = files(__package__).joinpath("breaks.tsv").read_text("utf-8").splitlines()
    return {name: float(weight) for name, weight in (row.split("\t") for row in rows if row[0] != "#")}


def _wraps(before: str, after: str) -> bool:
    if (mark := MARK.match(after)) and mark.end():
        return False
    if before[-1] in ",;:-/&+(" or before.count("(") > before.count(")") or after[0] in ",;&(":
        return True
    if _CODES.fullmatch(before) or _CODES.fullmatch(after):
        return False
    odds = sum(_weights().get(name, 0.0) for name in features(before, after))
    if not before.isupper() and not before.islower():
        # Only a writer who uses capitals, and not for every word, tells something by them.
        odds += -_CAPITAL if after[0].islower() else _CAPITAL * (not before.istitle())
    elif before.isupper() and after[:2].istitle():
        odds += _CAPITAL
    return odds + _CAPITAL * (before[-1] == ".") < 0


def form_lines(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each line of the form in a field. A wrapped line keeps its breaks."""
    spans = [(line.start(), line.start() + len(line[0].rstrip())) for line in _LINE.finditer(text)]
    start = spans[0][0] if spans else 0
    for (first, end), (following, last) in pairwise(spans):
        is_apart = len(_BREAK.findall(text, end, following)) > 1 and text[end:following] != "\r\r\n"
        if is_apart or not _wraps(text[first:end], text[following:last]):
            yield start, end
            start = following
    if spans:
        yield start, spans[-1][1]


def unwrapped(text: str) -> str:
    """The text with a space for each character of a line break."""
    return _BREAK.sub(lambda found: " " * len(found[0]), text)


def on_one_line(text: str) -> str:
    """A field of the same length, with a semicolon where a new line started."""
    if not has_break(text):
        return text
    characters = list(unwrapped(text))
    for _, end in list(form_lines(text))[:-1]:
        characters[end] = ";"
    return "".join(characters)
