"""Results onto a Doc and off it again, leaving other components' categories and entities alone."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example

from ..bridge.parsing import Parsed
from ..bridge.reading import extent
from ..bridge.results import Result
from ..codes.scoring import Tally, percent
from ..models.values import Proposal
from .work import KEY, restore

SPANS_KEY = "icd10"
_DISPLACY_KEY = "sc"  # what its span style shows by default
ASSIGNS = ["doc.cats", "doc.ents", "doc.spans", "doc._.icd10_line_codes"]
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


def _register(name: str, default: Any) -> None:
    """An extension that reads and writes the Doc's work, where one write sets several results."""

    def get(doc: Doc) -> Any:
        return doc.user_data.get(KEY, {}).get(name, default())

    def put(doc: Doc, value: Any) -> None:
        doc.user_data.setdefault(KEY, {})[name] = value

    Doc.set_extension(f"icd10_{name}", getter=get, setter=put, force=True)


def _proposals(doc: Doc) -> dict[str, tuple[Proposal, ...]]:
    """The work's own dictionary, so that a component can change it in place."""
    work = doc.user_data.get(KEY, {})
    if "certificates" in work and type(work["certificates"][0]) is not Parsed:
        restore(work)
    return work.get("proposals", {})  # type: ignore[no-any-return]


Doc.set_extension("icd10_proposals", getter=_proposals, force=True)
_register("line_codes", dict)
_register("rule", str)
_register("review_keys", list)
_register("query", list)
# Corpora and saved Docs hold these as spaCy's own stored extensions.
Doc.set_extension("icd10_underlying", default=None, force=True)
Doc.set_extension("icd10_confidence", default=None, force=True)
Doc.set_extension("icd10_review", default=[], force=True)


def write_codes(doc: Doc, result: Result) -> None:
    entities = list(doc.ents) if doc.has_annotation("ENT_IOB") else []
    groups = doc.spans
    if SPANS_KEY in groups:  # an earlier coder's answer gives way
        earlier = set(given_codes(doc))
        entities = [entity for entity in entities if entity.label_ not in earlier]
        doc.cats = {label: score for label, score in doc.cats.items() if label not in earlier}
    cats = doc.cats
    ranked: list[tuple[float, int, int, str, int, Span]] = []
    for code, probability, _, evidence in result.codes():
        cats[code] = probability
        for each in evidence:
            start, end = extent(each)
            span = doc.char_span(start, end, code, code, None, "expand")
            assert span is not None
            ranked.append((-probability, span.start, span.end, code, len(ranked), span))
    groups[SPANS_KEY] = group = SpanGroup(doc, name=SPANS_KEY, spans=[entry[5] for entry in ranked])
    if _DISPLACY_KEY not in groups or groups[_DISPLACY_KEY].name == SPANS_KEY:
        groups[_DISPLACY_KEY] = group
    taken = sum((1 << entity.end) - (1 << entity.start) for entity in entities) if entities else 0
    for _, start, end, _, _, span in sorted(ranked):
        if not taken & (tokens := (1 << end) - (1 << start)):
            taken |= tokens
            entities.append(span)
    doc.set_ents(entities)
    doc.user_data[KEY]["line_codes"] = result.line_codes()


def write_underlying(doc: Doc, result: Result) -> None:
    verdict, extensions = result.verdict, doc._
    extensions.icd10_underlying = verdict.underlying
    extensions.icd10_confidence = verdict.confidence
    extensions.icd10_review = list(verdict.review)
    doc.user_data[KEY].update(
        rule=verdict.rule, review_keys=list(verdict.review_keys), query=list(verdict.queries)
    )


def given_codes(doc: Doc) -> list[str]:
    return list(dict.fromkeys(span.label_ for span in doc.spans.get(SPANS_KEY, ())))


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
