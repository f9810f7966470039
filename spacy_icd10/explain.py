"""What each component made of one certificate, in words: the call behind `spacy-icd10 explain`.

Every reason shown here was recorded when its decision was made.
"""

from collections.abc import Iterator, Sequence
from io import StringIO
from typing import Unpack

from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from .batch.coder import Coder
from .batch.loading import DEFAULT_MODEL, Model, Overrides, Settings, load_coder
from .bridge.parsing import WHOLE
from .bridge.reading import Evidence, place
from .bridge.results import Result
from .certificate import Certificate, slot_name
from .codes.titles import title
from .coding import written_line_codes
from .models.values import Decision
from .mortality.stage import source_of
from .mortality.verdict import Reading, trace
from .pipeline.proposer import DICTIONARY
from .pipeline.underlying import UnderlyingCause
from .pipeline.work import Work
from .text import assertions

Rows = Iterator[Sequence[str]]

_ASSERTIONS = {
    assertions.PRESENT: "",
    assertions.REMOTE: "(a year or more before death)",
    assertions.WRITTEN: "(a written code)",
    assertions.DENIED: "(denied: not coded)",
    assertions.FAMILY: "(in the family: not coded)",
    assertions.NAMED: "(only named: not coded)",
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
        "Codes left out": _left_out(result),
        "Underlying cause": _underlying(result),
        "Review": _review(result, coder),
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
        phrases = (f"{each.words} {_ASSERTIONS[each.assertion]}".strip() for each in line.phrases)
        yield _line_name(slot), text, "-> " + " | ".join(phrases)
    facts = result.parsed.facts
    for name, value in facts._asdict().items():
        if value is not None and name != "intervals":
            yield name.replace("_", " "), f"{value:.3g}" if isinstance(value, float) else str(value)
    for slot, years in sorted(facts.intervals):
        length = f"{years:.3g} years" if years >= 1 else f"{years * 365.25:.3g} days"
        yield slot_name(slot).replace("line_", "interval "), length


def _terms(work: Work, result: Result) -> Rows:
    dictionaries = [name for name, factory in work["sources"] if factory == DICTIONARY]
    for line in result.parsed.lines:
        for phrase in line[3].phrases:
            for each in work["proposals"][phrase.words] if phrase.words in line[3].coded else ():
                if each.source in dictionaries:
                    slot, *_, words = place((line, phrase, Decision(*each, "")), result.parsed)
                    yield _line_name(slot), words, each.code


def _proposals(work: Work) -> Rows:
    """A row for each code that a phrase was given or refused, with a column for each component."""
    sources = work["sources"]
    if any(any(outcome) for outcome in work["outcomes"].values()):
        yield "phrase", "code", *(name.removeprefix("icd10_") for name, _ in sources), "combined", "result"
    for words, (given, refused) in work["outcomes"].items():
        chances = {(each.code, each.source): each.probability for each in work["proposals"][words]}
        for number, decision in enumerate((*given, *refused)):
            cells = [
                "-"
                if (chance := chances.get((decision.code, name))) is None
                else "match"
                if factory == DICTIONARY
                else f"{chance:.1%}"
                for name, factory in sources
            ]
            result = "given" if number < len(given) else f"refused: {decision.reason}"
            yield "" if number else words, decision.code, *cells, f"{decision.probability:.1%}", result


def _given(result: Result) -> Rows:
    origins = result.verdict.origins
    for (code, _, _, evidence), (_, parts, merge) in zip(result.codes(), result.verdict.codes):
        yield code, title(code)
        for each in evidence:
            decision = each[2]
            yield "", f"{_quoted(each, result)} gives {decision.code}: {decision.reason}"
        edits = [origins[part].reason for part in (parts if merge else parts[:1])]
        yield from (("", reason) for reason in dict.fromkeys([*edits, merge]) if reason)


def _left_out(result: Result) -> Rows:
    verdict = result.verdict
    for dropped in verdict.dropped:
        evidence = result.evidence[dropped.index]
        yield evidence[2].code, f"{_quoted(evidence, result)}: {dropped.reason}"
    for index, reason in verdict.left_out:
        yield verdict.mentions[index].code, reason


def _underlying(result: Result) -> Rows:
    verdict = result.verdict
    if verdict.underlying:
        yield verdict.underlying, f"{verdict.confidence or 0:.1%}", title(verdict.underlying)
        yield from (("", "", step) for step in trace(verdict))
        yield from ((code, f"{share:.1%}", f"runner-up: {title(code)}") for code, share in verdict.runners_up)


def _review(result: Result, coder: Coder) -> Rows:
    verdict = result.verdict
    yield from ([reason] for reason in verdict.review or ["accepted: no reason for review"])
    for chooser in coder.components:
        if isinstance(chooser, UnderlyingCause) and verdict.confidence is not None:
            source = source_of(Reading(verdict.mentions, result.parsed.facts), coder.code_set)
            least = chooser.mortality.threshold(chooser.settings(coder.code_set), source)
            needed = "no confidence is high enough" if least > 1 else f"a confidence of {least:.1%} is needed"
            yield [f"({needed} to hold {chooser.agreement:.1%} agreement)"]
