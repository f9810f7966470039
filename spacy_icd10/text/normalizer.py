"""From text to normalised words: case, accents, spelling, abbreviations and typing errors."""

import re
import unicodedata
from collections.abc import Mapping

from ..memo import Memo
from .grammar import Grammar
from .typos import Speller
from .words import PUNCTUATION

Offsets = list[tuple[int, int]]

_SHORTEST_GLUED = 6
_LETTER = r"[^\W\d_]"
_TOKEN = re.compile(
    rf"""[a-zA-Z]++(?=[ ,;]|$)                              # most words, found first for speed
    | (?:{_LETTER}\.){{2,}}(?:{_LETTER}\b)?                  # C.O.P.D.
    | (?:[shrwdcSHRWDC]/[potbPOTB]|2/2|[nN]/[aA])\b(?!/) | [wW]/ | [-+][vV][eE]\b    # s/p, w/, -ve
    | [^\W_]+(?:[\u0300-\u036f\u00ad\u200b-\u200d\ufeff]+[^\W_]*)*(?:['’`´ʼ][sS]\b)?
    | [,;:/\\|()\[\]&+•?!>] | (?<=\w\w\w)\.(?!\d) | (?:(?<=\s)[-–—] | [-–—](?=\s))(?!\ ?19\b)""",
    re.X,
)
_LIST_MARKER = re.compile(r"(?<!\S)(?:[1I]?[a-e]|\d)\)", re.I)  # 1a) and 2), but not R) for right
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o"})
_PIECE = re.compile(rf"{_LETTER}+|\d+")
_POSSESSIVE = re.compile(r"['’`´ʼ]s$")
# In a line's shape, H is a head and s a word that can share it: "s, s and s H", or "H of s, s and s".
_SHAPES = {",": ",", "and": "&", "et": "&"}
_SHARED_HEAD = re.compile(r"(?<![Hs])((?:s,){0,6}s,?&)sH|(?<!s)Hs((?:,s){0,6},?&s)(?![^,&])")


def fold(text: str) -> str:
    """Lower case, without accents, ligatures or invisible characters."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_LIGATURES)
    return "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))


class TextNormalizer:
    """Turns text into word forms, each with the characters that it came from.

    The words of an expanded abbreviation share its characters.
    """

    def __init__(
        self, grammar: Grammar, abbreviations: Mapping[str, str] = {}, speller: Speller | None = None
    ) -> None:
        self.grammar, self.abbreviations, self._speller = grammar, dict(abbreviations), speller
        self._needs_context = frozenset({"a", *grammar.final_acronyms})
        self._tokens: Memo[str, tuple[str, ...]] = Memo(self._expand)

    def __call__(self, text: str) -> tuple[list[str], Offsets]:
        forms: list[str] = []
        offsets: Offsets = []
        tokens, last = self._tokens, PUNCTUATION
        for match in _TOKEN.finditer(self._without_marks(text) if ")" in text else text):
            for form in tokens[match[0]]:
                if form != PUNCTUATION or last != PUNCTUATION:
                    forms.append(last := form)
                    offsets.append(match.span())
        if not self._needs_context.isdisjoint(forms):
            self._read_in_context(forms, offsets)
        if not self.grammar.shared_heads.isdisjoint(forms) and len(forms) > 3:
            self._repeat_shared_heads(forms, offsets)
        while forms and forms[-1] == PUNCTUATION:
            del forms[-1], offsets[-1]
        return forms, offsets

    def _without_marks(self, text: str) -> str:
        """List markers and record tags become punctuation of the same length."""
        marks = self.grammar.record_tags if "(" in text else _LIST_MARKER
        return marks.sub(lambda mark: ";".ljust(len(mark[0])), text)

    def _expand(self, token: str) -> tuple[str, ...]:
        plain = token.lower()
        if not (plain.isascii() and plain.isalpha()):
            plain = fold(_POSSESSIVE.sub("", plain))
        plain = self.grammar.shorthand.get(plain, plain).replace(".", "")
        pieces = (
            self._unglued(plain) if plain.isalpha() or plain in self.abbreviations else _PIECE.findall(plain)
        )
        forms = []
        for piece in pieces:
            expansion = self.abbreviations.get(piece)
            for form in [piece] if expansion is None else _PIECE.findall(fold(expansion)):
                if form == "a" or form not in self.grammar.silent:
                    forms.append(self._respelled(form))
        return tuple(forms) if pieces else (PUNCTUATION,)

    def _unglued(self, word: str) -> list[str]:
        known = self._speller.known if self._speller else ()
        for small in self.grammar.glued if word not in known else ():
            for rest in (word.removeprefix(small), word.removesuffix(small)):
                if len(rest) >= _SHORTEST_GLUED and rest in known:
                    return [small, rest] if word.startswith(small) else [rest, small]
        return [word]

    def _respelled(self, form: str) -> str:
        grammar = self.grammar
        if form in grammar.links or form in grammar.stop:
            return form
        for pattern, replacement in grammar.spellings:
            if pattern.search(form):
                form = pattern.sub(replacement, form)
        return self._speller.repair(form) if self._speller and form not in grammar.keywords else form

    def _read_in_context(self, forms: list[str], offsets: Offsets) -> None:
        """Keeps "a" where it is a letter, and expands acronyms such as ALL only at the end of a phrase."""
        grammar = self.grammar
        for index in reversed(range(len(forms))):
            form = forms[index]
            if form not in self._needs_context:
                continue
            before = forms[index - 1] if index else PUNCTUATION
            after = forms[index + 1] if index + 1 < len(forms) else PUNCTUATION
            ends_phrase = after in grammar.links or after in (PUNCTUATION, "status")
            if form == "a":
                if not (ends_phrase or before in grammar.letter_after or after in grammar.letter_before):
                    del forms[index], offsets[index]
            elif ends_phrase and (before not in grammar.stop or before == "for"):
                expansion = [self._respelled(part) for part in grammar.final_acronyms[form].split()]
                forms[index : index + 1] = expansion
                offsets[index : index + 1] = [offsets[index]] * len(expansion)

    def _repeat_shared_heads(self, forms: list[str], offsets: Offsets) -> None:
        heads, sharing = self.grammar.shared_heads, self.grammar.sharing_words
        shape = "".join(["H" if f in heads else "s" if f in sharing else _SHAPES.get(f, "x") for f in forms])
        added = []
        for match in _SHARED_HEAD.finditer(shape) if "&s" in shape else ():
            head = forms[shape.index("H", match.start())]
            is_head_last = match[1] is not None
            listed = [at for at in range(*match.span(1 if is_head_last else 2)) if shape[at] == "s"]
            added += [(at + is_head_last, head, offsets[at]) for at in listed]
        for at, head, offset in reversed(added):
            forms.insert(at, head)
            offsets.insert(at, offset)
