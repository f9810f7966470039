"""What each component made of one certificate, in words: the call behind `spacy-icd10 explain`.

Every reason shown here was recorded when its decision was made.
"""

from collections.abc import Iterator, Sequence
from io import StringIO
from typing import Unpack

from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from .batch.loading import DEFAULT_MODEL, Model, Overrides, Settings, load_coder
from .bridge.parsing import WHOLE, PlacedLine
from .bridge.reading import Evidence, place
from .bridge.results import Result
from .certificate import Certificate, slot_name
from .codes.titles import title
from .coding import written_line_codes
from .mortality.verdict import LEARNED, Verdict, trace
from .pipeline.proposer import DICTIONARY
from .pipeline.work import Work
from .text import assertions
from .text.phrases import Phrase

Rows = Iterator[Sequence[str]]

_FAINTEST_SHOWN = 0.1  # of the proposals on which no decision was recorded
_ASSERTIONS = {
    assertions.PRESENT: "",
    assertions.REMOTE: "(a year or more before death)",
    assertions.WRITTEN: "(a written code)",
    assertions.DENIED: "(denied: not coded)",
    assertions.FAMILY: "(in the family: not coded)",
    assertions.NAMED: "(only named: not coded)",
    assertions.UNCLEAR: "(may deny a cause: left for review)",
    assertions.DURATION: "(a duration: not coded)",
}


def explain(
    certificate: str | Certificate,
    *,
    model: Model = DEFAULT_MODEL,
    overrides: Overrides | None = None,
    width: int = 100,
    **settings: Unpack[Settings],
) -> str:
    """How a certificate was read, what each component proposed and why the result won, as text to print."""
    coder = load_coder(model, overrides, **settings)
    work, (result,) = coder.work([certificate if isinstance(certificate, str) else certificate.to_text()])
    line_codes = written_line_codes(result.line_codes())
    sections = {
        "Read as": _reading(result),
        "Dictionary terms": _terms(work, result),
        "Proposals": _proposals(work),
        "Line codes": iter([[line_codes]] if line_codes else []),
        "Codes given": _given(result),
        "Codes left out": _left_out(work, result),
        "Underlying cause": _underlying(result.verdict),
        "Review": _review(result.verdict),
        "Queries": ([each.question] for each in result.verdict.queries),
        "Model": iter([[coder.name]]),
    }
    page = StringIO()
    console = Console(
        file=page, width=width, markup=False, emoji=False, color_system=None, force_jupyter=False
    )
    for heading, rows in sections.items():
        console.print(heading)
        console.print(Padding(_grid(list(rows) or [["none"]]), (0, 0, 1, 2)))
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines()).rstrip()


def _grid(rows: Sequence[Sequence[str]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    for _ in range(max(map(len, rows))):
        grid.add_column(overflow="fold")
    for row in rows:
        # A control character would act on the terminal.
        grid.add_row(*("".join(c if c.isprintable() else " " for c in cell) for cell in row))
    return grid


def _line_name(slot: int) -> str:
    return (
        "all lines"
        if slot == WHOLE
        else slot_name(slot).replace("line_", "line ").replace("part2", "Part II")
    )


def _quoted(evidence: Evidence, result: Result) -> str:
    slot, *_, words = place(evidence, result.parsed)
    return f'"{words}" ({_line_name(slot)})'


def _reading(result: Result) -> Rows:
    for slot, _, text, line in result.parsed.lines:
        for number, phrase in enumerate(line.phrases):
            read = f"-> {phrase.words} {_ASSERTIONS[phrase.assertion]}"
            yield ("", "", read) if number else (_line_name(slot), text, read)
        if not line.phrases:
            yield _line_name(slot), text
    facts = result.parsed.facts
    for name, value in facts._asdict().items():
        if value is not None and name != "intervals":
            yield name.replace("_", " "), _fact(value)
    for slot, years in sorted(facts.intervals):
        length = f"{years:.3g} years" if years >= 1 else f"{years * 365.25:.3g} days"
        yield f"interval {_line_name(slot).removeprefix('line ')}", length
    yield from ((name, "(unreadable: ignored)") for name in result.parsed.unreadable)


def _fact(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def _coded_phrases(result: Result) -> Iterator[tuple[PlacedLine, Phrase]]:
    for line in result.parsed.lines:
        own = line[3]
        yield from ((line, phrase) for phrase in own.phrases if phrase.words in own.coded)


def _terms(work: Work, result: Result) -> Rows:
    dictionaries = [name for name, factory in work["sources"] if factory == DICTIONARY]
    for line, phrase in _coded_phrases(result):
        for each in work["proposals"][phrase.words]:
            if each.source in dictionaries:
                slot, *_, words = place((line, phrase, each.decided("")), result.parsed)
                yield _line_name(slot), words, each.code


def _proposals(work: Work) -> Rows:
    """A row for each code that a phrase was proposed or given, with a column for each component."""
    sources = work["sources"]
    if work["outcomes"]:
        yield "phrase", "code", *(name.removeprefix("icd10_") for name, _ in sources), "combined", "result"
    for words, outcome in work["outcomes"].items():
        given, refused = outcome.given, outcome.refused
        proposals = work["proposals"][words]
        cells = {(each.code, each.source): f"{each.probability:.1%}" for each in proposals}
        cells |= {key: "match" for key in cells if (key[1], DICTIONARY) in sources}
        # An override leaves the code that it replaced with no probability.
        combined = {each.code: f"{each.probability:.1%}" for each in (*refused, *given) if each.probability}
        codes = [each.code for each in (*given, *refused)]
        codes += [each.code for each in proposals if each.probability >= _FAINTEST_SHOWN]
        for number, code in enumerate(dict.fromkeys(codes)):
            yield (
                "" if number else words,
                code,
                *(cells.get((code, name), "-") for name, _ in sources),
                combined.get(code, "-"),
                "given" if any(each.code == code for each in given) else "not given",
            )
        if not codes:
            yield words, "none"


def _given(result: Result) -> Rows:
    origins = result.verdict.origins
    for (code, _, _, evidence), own in zip(result.codes(), result.verdict.codes):
        parts, merge = own.mentions, own.reason
        yield code, title(code)
        for each in evidence:
            decision = each[2]
            yield "", f"{_quoted(each, result)} gives {decision.code}: {decision.reason}"
        edits = [origins[part].reason for part in (parts if merge else parts[:1])]
        yield from (("", reason) for reason in dict.fromkeys([*edits, merge]) if reason)


def _left_out(work: Work, result: Result) -> Rows:
    """What stage 1 refused, then what the edits took out, then what the record axis has no place for."""
    verdict = result.verdict
    for line, phrase in _coded_phrases(result):
        for each in work["outcomes"][phrase.words].refused:
            yield each.code, f"{_quoted((line, phrase, each), result)}: {each.reason}"
    for dropped in verdict.dropped:
        evidence = result.evidence[dropped.index]
        yield evidence[2].code, f"{_quoted(evidence, result)}: {dropped.reason}"
    yield from ((verdict.mentions[each.mention].code, each.reason) for each in verdict.left_out)


def _underlying(verdict: Verdict) -> Rows:
    if not verdict.underlying:
        return
    yield verdict.underlying, f"{verdict.confidence or 0:.1%}", title(verdict.underlying)
    shares = {code: f"{share:.1%}" for code, share in verdict.runners_up}
    if verdict.selection and verdict.rule == LEARNED:
        ruled = verdict.selection.code
        yield ruled, shares.pop(ruled, ""), f"by the rules, and overruled: {title(ruled)}"
    yield from ((code, share, f"runner-up: {title(code)}") for code, share in shares.items())
    yield "rule", "", verdict.rule
    yield from (("", "", step) for step in trace(verdict))


def _review(verdict: Verdict) -> Rows:
    yield from ([reason] for reason in verdict.review or ["accepted: no reason for review"])
    if verdict.confidence is not None and (least := verdict.threshold) is not None:
        needed = "no confidence is high enough" if least > 1 else f"a confidence of {least:.1%} is needed"
        yield [f"({needed} to hold the agreement)"]
