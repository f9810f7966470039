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

    __slots__ = ("_phrases", "memo", "offsets", "text", "words")

    def __init__(self, text: str, words: list[Word], offsets: list[tuple[int, int]]) -> None:
        self.text = text
        self.words = words
        self.offsets = offsets
        self.memo: dict[object, Any] = {}
        self._phrases: list[tuple[int, int]] | None = None

    @property
    def phrases(self) -> list[tuple[int, int]]:
        """The first and last content word of each run between links and punctuation."""
        if self._phrases is None:
            self._phrases = phrases = []
            first = last = -1
            for index, word in enumerate(self.words):
                if word.kind == CONTENT:
                    last = index
                    if first < 0:
                        first = index
                elif word.kind != STOP and first >= 0:
                    phrases.append((first, last))
                    first = -1
            if first >= 0:
                phrases.append((first, last))
        return self._phrases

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
