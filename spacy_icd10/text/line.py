"""A line of a certificate as normalised words."""

from typing import Any, NamedTuple

CONTENT, STOP, LINK, BREAK = range(4)


class Word(NamedTuple):
    form: str
    stem: str
    kind: int
    is_filler: bool = False


PUNCTUATION = Word(",", ",", BREAK)


class Line:
    """The words of a line, with the characters that each came from.

    The words of an expanded abbreviation share its characters. Lines are cached by their text, so a model
    may keep what it works out about one in `memo`, under a key of its own.
    """

    __slots__ = ("has_recurred", "memo", "offsets", "phrases", "stems", "text", "words")

    def __init__(self, text: str, words: list[Word], offsets: list[tuple[int, int]]) -> None:
        self.text = text
        self.words = words
        self.offsets = offsets
        self.memo: dict[object, Any] = {}
        self.has_recurred = False
        self.stems: list[str] = []  # of the content words
        # The first and last content word of each run between links and punctuation.
        self.phrases: list[tuple[int, int]] = []
        first = last = -1
        for index, (_, stem, kind, _) in enumerate(words):
            if kind == CONTENT:
                self.stems.append(stem)
                last = index
                if first < 0:
                    first = index
            elif kind != STOP and first >= 0:
                self.phrases.append((first, last))
                first = -1
        if first >= 0:
            self.phrases.append((first, last))

    def key(self, first: int = 0, last: int | None = None) -> str:
        """The stems of some words, as the dictionary spells a term."""
        words = self.words if last is None else self.words[first : last + 1]
        return " ".join([word.stem for word in words if word.kind != STOP])

    def trim(self, first: int, last: int) -> tuple[int, int] | None:
        """The same words without "history of", "probable" and their like at the ends. None if all go."""
        words = self.words
        while first <= last and (words[first].is_filler or words[first].kind != CONTENT):
            first += 1
        while first <= last and (words[last].is_filler or words[last].kind != CONTENT):
            last -= 1
        return (first, last) if first <= last else None
