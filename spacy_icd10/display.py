"""Colours by ICD-10 chapter, and displaCy options that use them."""

from collections.abc import Iterable
from typing import Any

from spacy.displacy import templates
from spacy.tokens import Doc

from .codes.groups import chapter
from .errors import InputError
from .pipeline.annotations import SPANS_KEY, given_codes

# Pale enough for black text. The chapters that most often share a certificate are furthest apart.
CHAPTER_COLORS = {
    "I": "#c5e58f",
    "II": "#d5b8f5",
    "III": "#e8b4c4",
    "IV": "#ffe27a",
    "V": "#f8bfe8",
    "VI": "#b4bffa",
    "VII": "#c3e4e8",
    "VIII": "#d9e3b8",
    "IX": "#ffb3ab",
    "X": "#a5d8fa",
    "XI": "#e3c79f",
    "XII": "#f5d9c8",
    "XIII": "#b9d3bd",
    "XIV": "#94e3d5",
    "XV": "#fcd5e0",
    "XVI": "#e6dcfa",
    "XVII": "#b3cde0",
    "XVIII": "#d5d8dc",
    "XIX": "#ffc888",
    "XX": "#9fe3a8",
    "XXI": "#e5e0cf",
    "XXII": "#eef08f",
}
_NO_CHAPTER = "#dddddd"

# displaCy's span style runs all lines together, and has no template for the element around them.
_KEEP_LINES = '<style>.spans:has(.icd10){{white-space:pre-line}}</style><span class="icd10"></span>'


def chapter_color(code: str) -> str:
    group = chapter(code)
    return CHAPTER_COLORS[group.key] if group else _NO_CHAPTER


def displacy_options(docs: Doc | Iterable[Doc], style: str = "ent") -> dict[str, Any]:
    """`options` for `displacy.render` in the same `style`: these Docs' codes, coloured by chapter."""
    codes = [code for doc in ([docs] if isinstance(docs, Doc) else docs) for code in given_codes(doc)]
    colors = {code: chapter_color(code) for code in codes}
    if style == "ent":
        # Without a doctype, a browser lets the marks of neighbouring lines overlap, unless they are blocks.
        mark = _plain(templates.TPL_ENT).replace('style="', 'style="display: inline-block; ', 1)
        return {"colors": colors, "template": mark}
    if style == "span":
        template = {
            "span": _plain(templates.TPL_SPAN),
            "slice": _plain(templates.TPL_SPAN_SLICE),
            "start": _KEEP_LINES + _plain(templates.TPL_SPAN_START),
        }
        return {"colors": colors, "template": template, "spans_key": SPANS_KEY}
    raise InputError(f"Unknown style {style!r}. Choose from: ent, span.")


def _plain(template: str) -> str:
    """On one line, and without the link that would repeat the code, which is both label and kb_id."""
    return " ".join(template.replace("{kb_link}", "").split()) + " "
