"""Codes onto a Doc and off it again, leaving other components' categories and entities alone."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, SpanGroup
from spacy.training import Example

from ..codes.scoring import Tally, percent
from ..models.case import Case

SPANS_KEY = "icd10"
_DISPLACY_KEY = "sc"  # what its span style shows by default
ASSIGNS = ["doc.cats", "doc.ents", "doc.spans"]
SCORE_WEIGHTS: dict[str, float | None] = {
    "cats_score": 1.0,
    "cats_micro_p": 0.0,
    "cats_micro_r": 0.0,
    "cats_micro_f": None,
    "cats_macro_f": 0.0,
    "cats_f_per_type": None,
    "icd10_external_f": 0.0,
    "icd10_exact": None,
}

Doc.set_extension("icd10_underlying", default=None, force=True)
Doc.set_extension("icd10_confidence", default=None, force=True)
Doc.set_extension("icd10_review", default=[], force=True)


def write_codes(doc: Doc, case: Case) -> None:
    others = list(doc.ents) if doc.has_annotation("ENT_IOB") else []
    groups = doc.spans
    if SPANS_KEY in groups:  # an earlier coder's answer gives way
        earlier = set(given_codes(doc))
        others = [entity for entity in others if entity.label_ not in earlier]
        doc.cats = {label: score for label, score in doc.cats.items() if label not in earlier}
    cats = doc.cats
    spans = []
    for code, (probability, _, line, first, last) in (case.decisions or {}).items():
        cats[code] = probability
        offset, offsets = case.lines[line][1], case.read[line].offsets
        span = doc.char_span(
            offset + offsets[first][0], offset + offsets[last][1], code, code, None, "expand"
        )
        assert span is not None
        spans.append((-probability, span.start, span.end, code, span))
    groups[SPANS_KEY] = group = SpanGroup(doc, name=SPANS_KEY, spans=[entry[4] for entry in spans])
    if _DISPLACY_KEY not in groups or groups[_DISPLACY_KEY].name == SPANS_KEY:
        groups[_DISPLACY_KEY] = group
    taken = {index for entity in others for index in range(entity.start, entity.end)}
    for _, start, end, _, span in sorted(spans):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            others.append(span)
    doc.set_ents(others)


def write_underlying(doc: Doc, case: Case) -> None:
    # The keys that `doc._` uses. Going through it would cost more than choosing the cause.
    data: dict[Any, Any] = doc.user_data
    data["._.", "icd10_underlying", None, None] = case.underlying
    data["._.", "icd10_confidence", None, None] = case.confidence
    data["._.", "icd10_review", None, None] = case.review


def given_codes(doc: Doc) -> list[str]:
    return [span.label_ for span in doc.spans.get(SPANS_KEY, ())]


def gold_codes(doc: Doc) -> list[str]:
    return [code for code, score in doc.cats.items() if score >= 0.5]


def score_codes(examples: Iterable[Example]) -> dict[str, Any]:
    """spaCy's `cats_*` scores. Its own scorer skips labels that the gold lacks, and so misses false codes."""
    tally = Tally((gold_codes(example.reference), given_codes(example.predicted)) for example in examples)
    scores: dict[str, Any] = {
        "icd10_external_f": tally.external().f / 100,
        "icd10_exact": tally.exact() / 100,
    }
    for kind, figures in (("micro", tally.micro()), ("macro", tally.macro())):
        scores |= {f"cats_{kind}_{letter}": value / 100 for letter, value in zip("prf", figures)}
    by_code = {
        code: {k: v / 100 for k, v in zip("prf", figures)} for code, figures in tally.by_code().items()
    }
    return scores | {
        "cats_score": scores["cats_micro_f"],
        "cats_score_desc": "micro F",
        "cats_f_per_type": by_code,
    }


def score_underlying(examples: Iterable[Example]) -> dict[str, Any]:
    pairs = [(e.reference._.icd10_underlying, e.predicted._.icd10_underlying) for e in examples]
    agreed = [gold == given for gold, given in pairs if gold]
    return {"icd10_underlying_acc": percent(sum(agreed), len(agreed)) / 100 if agreed else None}
