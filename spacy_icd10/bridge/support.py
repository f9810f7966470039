"""Reducing an official code to what a certificate's words support."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from zlib import crc32

from ..codes import external
from ..codes.spelling import Ranges
from ..models.values import Term
from ..text.grammar import Grammar
from .parsing import Parser

_ONE_HELD_OUT_IN = 64
_MOST_HELD_OUT = 2500


@cache
def _supports(grammar: Grammar) -> list[tuple[Ranges, re.Pattern[str], str]]:
    rows = tomllib.loads(grammar.read("training.toml"))["supports"]
    return [(Ranges(codes), re.compile(words), coarser) for codes, words, coarser in rows]


@cache
def _row(grammar: Grammar, code: str) -> tuple[re.Pattern[str], str] | None:
    return next(((words, coarser) for codes, words, coarser in _supports(grammar) if code in codes), None)


def without_intent(code: str) -> str:
    """The accident's code for the same event, where the manner of death can restore the intent."""
    intent = external.intent_of(code)
    twin = external.with_intent(code, "accident")
    return twin if intent and external.with_intent(twin, intent) == code else code


def supported(code: str, words: str, grammar: Grammar) -> str:
    """The code itself, a coarser one of the same intent, or "" if the words say nothing of it."""
    plain = first = without_intent(code)
    while plain and (row := _row(grammar, plain)) and not row[0].search(words):
        plain = row[1]
    if plain == first:
        return code
    return plain and external.with_intent(plain, external.intent_of(code) or "accident")


def is_held_out(term: Term) -> bool:
    """A few of the lightest terms are not learned, so that a later component can see how new ones fare."""
    return term.weight < 1 and crc32(term.text.encode(errors="replace")) % _ONE_HELD_OUT_IN == 0


def held_out_terms(terms: Iterable[Term], parser: Parser) -> list[tuple[str, tuple[str, ...]]]:
    """The words and codes of the weightiest held-out terms, which are the likeliest to be written."""
    held_out = sorted(filter(is_held_out, terms), key=lambda term: -term.weight)[:_MOST_HELD_OUT]
    return [
        (words, term_codes(term, parser)) for term in held_out if (words := parser.splitter.whole(term.text))
    ]


def term_codes(term: Term, parser: Parser) -> tuple[str, ...]:
    """A term's codes as stage 1 should give them: without what a stated intent or a substance implies."""
    if parser.unit != "phrase" or max(term.codes) < "V":
        return term.codes
    codes = term.codes
    if parser.grammar.stated_intent(parser.splitter.whole(term.text)):
        codes = tuple(code for code in map(without_intent, codes) if code[:3] != "X59")
    if any(code in external.SUBSTANCES for code in codes):
        codes = tuple(code for code in codes if not "X40" <= code < "X50")
    return codes
