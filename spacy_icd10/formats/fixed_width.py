"""Tables whose columns are lined up with spaces, as databases and statistics programs print them."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from ..errors import InputError
from .columns import CAUSE_SCORE
from .header import TOP_ROWS, Scorer, under_header
from .source import Source
from .table import Row, Table

Span = tuple[int, int]

_NAME = re.compile(r"\S+(?: \S+)*")
_GAP = re.compile(r"(?<=\S) {2,}(?=\S)")
_LEADING_FIELDS = re.compile(r"\s*(?:\d{5}|\w*\d+\s+(?:\d+|[MF])\s)")
_RULE = re.compile(r"[-=_+ ]+|\s*\(?\d+ (?:rows?|records?)\b.*")
_INK = bytes(48 if byte == 32 else 49 for byte in range(256))  # a space is 0, and anything else 1
_WIDEST = 100_000


def _names(line: str, score: Scorer) -> list[Span]:
    """Two spaces end a name. So does one, between words that are known names apart but not together."""
    spans = []
    for name in _NAME.finditer(line):
        words = list(re.compile(r"\S+").finditer(line, *name.span()))
        first = 0
        while first < len(words):
            ends = range(min(first + 6, len(words)), first, -1)
            last = next(
                (end for end in ends if score([line[words[first].start() : words[end - 1].end()]])), 0
            )
            if not last and first == 0 and not any(score([word[0]]) >= CAUSE_SCORE for word in words):
                last = len(words)
            last = last or first + 1
            spans.append((words[first].start(), words[last - 1].end()))
            first = last
    return spans


def find_header(lines: Sequence[str], score: Scorer) -> tuple[int, list[Span]] | None:
    """Which of a file's first lines is the header of a lined-up table, and where its names stand."""
    for position, line in enumerate(lines[:5]):
        if len(line) < 5000 and len(spans := _names(line.rstrip(), score)) > 1:
            names = [line[slice(*span)] for span in spans]
            known = sum(bool(score([name])) for name in names)
            if (
                score(names) >= CAUSE_SCORE
                and known > 1
                and (_GAP.search(line) or known >= 0.75 * len(names))
            ):
                return position, spans
    return None


def is_lined_up(lines: Sequence[str]) -> bool:
    """Whether lines without a header are fields side by side, rather than prose."""
    if len(lines) < 2:
        return False
    gaps = [gap.end() for line in lines for gap in _GAP.finditer(line[:1000])]
    commonest = max(map(gaps.count, set(gaps)), default=0)
    return commonest > max(len(lines) / 2, 1) or all(map(_LEADING_FIELDS.match, lines))


def _cut(lines: Sequence[str], ink: str, left: Span, right: Span) -> int | None:
    """Where one column ends and the next starts: between their names, and blank in every row."""
    gaps = [gap.span() for gap in re.compile("0+").finditer(ink, left[1], right[0])]
    if len(gaps) < 2:
        return gaps[0][1] if gaps else None
    # The words of a few rows can line up by chance, so see to which side the columns are set.
    cells = [[line[start:end].ljust(end - start) for line in lines] for start, end in (left, right)]
    flush_left, flush_right = (
        sum(all(cell[side] != " " for cell in column if cell.strip()) for column in cells) for side in (0, -1)
    )
    if flush_left != flush_right:
        return gaps[-1 if flush_left > flush_right else 0][1]
    widest, next_widest = sorted(gaps, key=lambda gap: gap[0] - gap[1])[:2]
    return widest[1] if widest[1] - widest[0] > next_widest[1] - next_widest[0] else None


def read_fixed_width(source: Source, score: Scorer) -> Table:
    def lines() -> Iterator[tuple[int, str]]:
        numbered = ((number, line.rstrip()) for number, line in enumerate(source.lines(), 1))
        return ((number, line) for number, line in numbered if line and not _RULE.fullmatch(line))

    unclear = InputError(
        f"{source.name}: its fields are lined up or separated with spaces, and it is unclear which is which. "
        "Save it as CSV with a header. If each line is all one certificate's causes, give --format text."
    )
    top = [line for _, line in islice(lines(), TOP_ROWS)]
    if (header := find_header(top, score)) is None:
        raise unclear
    position, spans = header
    inked = 0
    for _, line in islice(lines(), position, None):
        if len(line) > _WIDEST or "\t" in line:
            raise unclear
        inked |= int(line.encode("ascii", "replace").translate(_INK)[::-1], 2)
    ink, body = f"{inked:b}"[::-1], top[position + 1 :]
    cuts = [0]
    # pandas and R number the rows in a column without a name.
    numbers = [line.split()[0] for line in body if line[0] != " "]
    if len(numbers) == len(body) and numbers in (
        [str(i + first) for i in range(len(body))] for first in (0, 1)
    ):
        cuts += [gap] if 0 < (gap := ink.find("0")) < spans[0][0] else []
    for left, right in pairwise(spans):
        if (cut := _cut(body, ink, left, right)) is None:
            raise unclear
        cuts.append(cut)
    cells = [slice(start, end) for start, end in zip(cuts, [*cuts[1:], None])]

    def rows() -> Iterator[Row]:
        for number, line in islice(lines(), position, None):
            yield number, [line[cell].strip() for cell in cells]

    return under_header(source.name, rows(), score)
