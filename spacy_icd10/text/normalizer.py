"""Case, accents, spelling, abbreviations, stop words, stems and excluded causes."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

import Stemmer

from .grammar import get_grammar
from .line import BREAK, CONTENT, LINK, PUNCTUATION, STOP, Line, Word
from .typos import Speller

_LETTER = r"[^\W\d_]"
_TOKEN = re.compile(
    rf"""(?:{_LETTER}\.){{2,}}(?:{_LETTER}\b)?            # C.O.P.D.
    | (?:[shrwdcSHRWDC]/[potbPOTB]|2/2|[nN]/[aA])\b(?!/) | [wW]/    # s/p, w/
    | [^\W_]+(?:[\u0300-\u036f\u00ad\u200b-\u200d\ufeff]+[^\W_]*)*(?:['’`´ʼ][sS]\b)?
    | [,;:/\\|()\[\]&+•?!>] | (?<=\w\w\w)\.(?!\d) | (?<=\s)[-–—] | [-–—](?=\s)""",
    re.X,
)
_MARKER = re.compile(r"(?<!\S)(?:[1I]?[a-e]|\d)\)", re.I)  # 1a) and 2), but not R) for right
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o"})
_PIECE = re.compile(rf"{_LETTER}+|\d+")
_POSSESSIVE = re.compile(r"['’`´ʼ]s$")
_ARTICLE_OR_LETTER = Word("a", "a", CONTENT)
# In a line's shape, H is a head and s a word that can share it: "s, s and s H", or "H of s, s and s".
_SHAPES = {",": ",", "and": "&"}
_SHARED_HEAD = re.compile(r"(?<![Hs])((?:s,){0,6}s,?&)sH|(?<!s)Hs((?:,s){0,6},?&s)(?![^,&])")
# Both caches make room at this size, which bounds memory however many new words arrive.
_CACHE_SIZE = 20_000


def fold(text: str) -> str:
    """Lower case, without accents, ligatures or invisible characters."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_LIGATURES)
    return "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))


class TextNormalizer:
    """Turns text into a Line. A word in `known` is never taken for a typing error."""

    def __init__(
        self,
        language: str,
        *,
        abbreviations: Mapping[str, str] | None = None,
        known: Mapping[str, int] | None = None,
        exclusions: bool = True,
    ) -> None:
        self.language = language
        self.grammar = get_grammar(language)
        self.abbreviations = dict(abbreviations or {})
        self.known = dict(known or {})
        self.exclusions = exclusions
        self._speller = Speller(self.known and self.grammar.everyday | self.known)
        self._stemmer = Stemmer.Stemmer(self.grammar.stemmer, 0)
        self._needs_context = {"a", *self.grammar.final_acronyms}
        self._tokens: dict[str, tuple[Word, ...]] = {}
        self._lines: dict[str, Line] = {}

    def __getstate__(self) -> dict[str, Any]:
        # For worker processes: the stemmer cannot be pickled.
        return {name: getattr(self, name) for name in ("language", "abbreviations", "known", "exclusions")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        TextNormalizer.__init__(self, **state)

    def __call__(self, text: str) -> Line:
        line = self._lines.get(text)
        if line is None:
            if len(self._lines) >= _CACHE_SIZE:
                self._keep_recurring_lines()
            line = self._lines[text] = self.analyze(text)
        else:
            line.has_recurred = True
        return line

    def _keep_recurring_lines(self) -> None:
        kept = [line for line in self._lines.values() if line.has_recurred][: _CACHE_SIZE // 2]
        for line in kept:
            line.has_recurred = False
        self._lines = {line.text: line for line in kept}

    def analyze(self, text: str) -> Line:
        """As calling the normaliser, for text that will not come again."""
        words: list[Word] = []
        offsets: list[tuple[int, int]] = []
        tokens = self._tokens
        for match in _TOKEN.finditer(self._without_marks(text) if ")" in text else text):
            token = match[0]
            expansion = tokens.get(token)
            if expansion is None:
                if len(tokens) >= _CACHE_SIZE:
                    tokens.clear()
                expansion = tokens[token] = self._expand(token)
            for word in expansion:
                if word is not PUNCTUATION or (words and words[-1] is not PUNCTUATION):
                    words.append(word)
                    offsets.append(match.span())
        forms = {word.form for word in words}
        if not forms.isdisjoint(self._needs_context):
            self._read_in_context(words, offsets)
        if self.exclusions and not forms.isdisjoint(self.grammar.exclusion_cues):
            self._drop_excluded(words, offsets)
        if not forms.isdisjoint(self.grammar.shared_heads):
            self._repeat_shared_heads(words, offsets)
        while words and words[-1] is PUNCTUATION:
            del words[-1], offsets[-1]
        return Line(text, words, offsets)

    def _without_marks(self, text: str) -> str:
        """List markers and record tags become punctuation of the same length."""
        marks = self.grammar.record_tags if "(" in text else _MARKER
        return marks.sub(lambda mark: ";".ljust(len(mark[0])), text)

    def _expand(self, token: str) -> tuple[Word, ...]:
        plain = fold(_POSSESSIVE.sub("", token.lower()))
        plain = self.grammar.shorthand.get(plain, plain)
        if not _PIECE.search(plain):
            return (PUNCTUATION,)
        plain = plain.replace(".", "")
        words = []
        for piece in [plain] if plain in self.abbreviations else _PIECE.findall(plain):
            for form in _PIECE.findall(fold(self.abbreviations.get(piece, piece))):
                if form == "a":
                    words.append(_ARTICLE_OR_LETTER)
                elif form not in self.grammar.silent:
                    words.append(self._word(form))
        return tuple(words)

    def _word(self, form: str) -> Word:
        grammar = self.grammar
        if form in grammar.links:
            return Word(form, form, LINK)
        if form in grammar.stop:
            return Word(form, form, STOP)
        for pattern, replacement in grammar.spellings:
            form = pattern.sub(replacement, form)
        if form not in grammar.keywords:
            form = self._speller.repair(form)
        return Word(form, self._stemmer.stemWord(form), CONTENT, form in grammar.fillers)

    def _read_in_context(self, words: list[Word], offsets: list[tuple[int, int]]) -> None:
        grammar = self.grammar
        for index in reversed(range(len(words))):
            form = words[index].form
            if form not in self._needs_context:
                continue
            before = words[index - 1] if index else PUNCTUATION
            after = words[index + 1] if index + 1 < len(words) else PUNCTUATION
            ends_phrase = after.kind in (LINK, BREAK) or after.form == "status"
            if form == "a":
                if not (
                    ends_phrase or before.form in grammar.letter_after or after.form in grammar.letter_before
                ):
                    del words[index], offsets[index]
            elif ends_phrase and (before.kind != STOP or before.form == "for"):
                expansion = [self._word(part) for part in grammar.final_acronyms[form].split()]
                words[index : index + 1] = expansion
                offsets[index : index + 1] = [offsets[index]] * len(expansion)

    def _repeat_shared_heads(self, words: list[Word], offsets: list[tuple[int, int]]) -> None:
        heads, sharing = self.grammar.shared_heads, self.grammar.sharing_words
        shape = "".join(
            "H" if form in heads else "s" if form in sharing else _SHAPES.get(form, "x") for form, *_ in words
        )
        added = []
        for match in _SHARED_HEAD.finditer(shape):
            head = words[shape.index("H", match.start())]
            is_head_last = match[1] is not None
            listed = [at for at in range(*match.span(1 if is_head_last else 2)) if shape[at] == "s"]
            added += [(at + is_head_last, head, offsets[at]) for at in listed]
        for at, head, offset in reversed(added):
            words.insert(at, head)
            offsets.insert(at, offset)

    def _drop_excluded(self, words: list[Word], offsets: list[tuple[int, int]]) -> None:
        joined = "".join([word.form + " " for word in words])
        starts = [0, *accumulate(len(word.form) + 1 for word in words)]
        excluded = {
            index
            for pattern in self.grammar.exclusions
            for match in pattern.finditer(joined)
            for index in range(bisect_left(starts, match.start()), bisect_left(starts, match.end()))
        }
        for index in sorted(excluded, reverse=True):
            if index - 1 in excluded:
                del words[index], offsets[index]
            else:
                words[index] = PUNCTUATION
