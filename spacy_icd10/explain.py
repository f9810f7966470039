"""What each component made of one certificate, in words: the call behind `spacy-icd10 explain`."""

from collections.abc import Iterable, Iterator, Sequence
from io import StringIO

from rich.console import Console
from rich.padding import Padding
from rich.table import Table

from .batch.coder import Coder
from .batch.loading import DEFAULT_MODEL, Model, Overrides, load_coder
from .certificate import PART2, Certificate, slot_name
from .codes.titles import title
from .models import rules
from .models.case import Case, Decision
from .models.logistic import sigmoid
from .pipeline.combiner import OVERRIDE, Combiner
from .pipeline.component import ComponentT, components
from .pipeline.dictionary import DictionaryMatcher
from .pipeline.underlying import UnderlyingCause

Rows = Iterator[Sequence[str]]

_MOST_REJECTED = 8


def explain(
    certificate: str | Certificate,
    *,
    model: Model = DEFAULT_MODEL,
    overrides: Overrides | None = None,
    agreement: float | None = None,
    width: int = 100,
) -> str:
    """How a certificate was read, what each component proposed and why the result won, as text to print."""
    coder = load_coder(model, overrides, agreement=agreement)
    (case,) = coder.cases([certificate if isinstance(certificate, str) else certificate.to_text()])
    combiner, chooser = _active(coder, Combiner), _active(coder, UnderlyingCause)
    sections = {
        "Read as": _reading(case),
        "Dictionary terms": _terms(case),
        "Proposals": _proposals(case, combiner, _active(coder, DictionaryMatcher)),
        "Codes given": _given(case, combiner),
        "Underlying cause": _underlying(case, chooser),
        "Review": _review(case, chooser),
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


def _active(coder: Coder, kind: type[ComponentT]) -> ComponentT | None:
    return next((component for component in components(coder.nlp) if isinstance(component, kind)), None)


def _grid(rows: Sequence[Sequence[str]]) -> Table:
    grid = Table.grid(padding=(0, 2))
    for _ in range(max(map(len, rows))):
        grid.add_column(overflow="fold")
    for row in rows:
        # A control character would act on the terminal.
        grid.add_row(*("".join(c if c.isprintable() else " " for c in cell) for cell in row))
    return grid


def _percent(probability: float) -> str:
    return f"{probability:.1%}"


def _place(case: Case, line: int) -> str:
    return slot_name(case.lines[line][0]).replace("line_", "line ").replace("part2", "Part II")


def _reading(case: Case) -> Rows:
    for index, line in enumerate(case.read):
        yield _place(case, index), line.text, "-> " + " ".join(word.form for word in line.words)
    for name in ("age", "sex", "manner", "year"):
        if (value := getattr(case, name)) is not None:
            yield name, f"{value:.3g}" if name == "age" else str(value)
    for slot, years in sorted(case.intervals.items()):
        length = f"{years:.3g} years" if years >= 1 else f"{years * 365.25:.3g} days"
        yield slot_name(slot).replace("line_", "interval "), length


def _terms(case: Case) -> Rows:
    for index, matches in enumerate(case.matches or ()):
        for match in matches:
            yield _place(case, index), case.words(index, match.first, match.last)[2], " ".join(match.codes)


def _proposals(case: Case, combiner: Combiner | None, dictionary: DictionaryMatcher | None) -> Rows:
    """A row for each code given and for the likeliest of the rest, with a column for each component."""
    given = case.decisions or {}
    strength = case.candidates or _best_scores(case)
    rejected = sorted(strength.keys() - given.keys(), key=lambda code: (-strength[code], code))
    if not given and not rejected:
        return
    combined = ["combined"] if case.candidates else []
    yield "code", *(_short(name) for name in case.proposals), *combined, "result"
    for code in [*given, *rejected[:_MOST_REJECTED]]:
        cells = [code]
        for name, proposals in case.proposals.items():
            if code not in proposals:
                cells.append("-")
            elif dictionary and name == dictionary.name:  # it has no scores of its own
                cells.append("match")
            else:
                cells.append(_percent(sigmoid(proposals[code][0])))
        if combined:
            cells.append(_percent(case.candidates[code]) if code in case.candidates else "-")
        yield *cells, "given" if code in given else _why_not(case, code, combiner)
    if len(rejected) > _MOST_REJECTED:
        yield "...", *[""] * (len(case.proposals) + len(combined)), f"{len(rejected) - _MOST_REJECTED} weaker"


def _short(name: str) -> str:
    return name.removeprefix("icd10_")


def _best_scores(case: Case) -> dict[str, float]:
    scores = sorted((p[0], code) for slot in case.proposals.values() for code, p in slot.items())
    return {code: score for score, code in scores}


def _is_derived(case: Case, decision: Decision, candidate: str) -> bool:
    """A rule's code keeps the probability of the one that it came from."""
    return decision.source == rules.SOURCE and decision.probability == case.candidates[candidate]


def _why_not(case: Case, code: str, combiner: Combiner | None) -> str:
    if combiner is None or code not in case.candidates:
        return "not given"
    given = (case.decisions or {}).values()
    if any(_is_derived(case, each, code) for each in given):
        return "replaced by a rule"
    if case.candidates[code] < combiner.threshold:
        return f"under {combiner.threshold:.0%}"
    lines = {proposals[code][1] for proposals in case.proposals.values() if code in proposals}
    if any(each.source == OVERRIDE and each.line in lines for each in given):
        return "replaced by an override"
    return "removed by a rule or override"


def _given(case: Case, combiner: Combiner | None) -> Rows:
    for code, decision in (case.decisions or {}).items():
        words = case.words(decision.line, decision.first, decision.last)[2]
        yield code, title(code)
        yield "", f'"{words}" ({_place(case, decision.line)}): {_why(case, decision, combiner)}'


def _why(case: Case, decision: Decision, combiner: Combiner | None) -> str:
    chance = _percent(decision.probability)
    if decision.source == OVERRIDE:
        return "an override gives this phrase this code"
    if decision.source == rules.SOURCE:
        origins = [code for code in case.candidates if _is_derived(case, decision, code)]
        origin = origins[0] if len(origins) == 1 else "another code"
        return f"a coding rule derived it from {origin} and the manner, substances, interval or year"
    if combiner is None:
        return f"{_short(decision.source)}, the last coder in the pipeline, gives it {chance}"
    if combiner.method != "learned":
        voters = "at least one source" if combiner.method == "union" else "every source"
        return f"{voters} gives it {combiner.threshold:.0%} or more ({combiner.method})"
    if decision.probability >= combiner.threshold:
        return f"{chance} reaches the threshold of {combiner.threshold:.0%}"
    return (
        f"{chance} is under {combiner.threshold:.0%}, but no surer code could be the underlying cause, "
        f"and then {combiner.fallback_threshold:.0%} is enough"
    )


def _underlying(case: Case, chooser: UnderlyingCause | None) -> Rows:
    if chooser is None or case.underlying is None:
        return
    yield case.underlying, _percent(case.confidence or 0), title(case.underlying)
    for ground in _grounds(case, case.underlying, chooser):
        yield "", "", f"- {ground}"
    for code, share in case.runners_up:
        yield code, _percent(share), f"runner-up: {title(code)}"


def _grounds(case: Case, code: str, chooser: UnderlyingCause) -> Iterable[str]:
    """The facts that the choice is scored on."""
    selector, given = chooser.selector, case.decisions or {}
    slots = {
        other: case.lines[decision.line][0]
        for other, decision in given.items()
        if selector.code_set.may_be_underlying(other)
    }
    if barred := [other for other in given if other not in slots]:
        yield f"{', '.join(barred)} may not be an underlying cause"
    if len(slots) == 1:
        yield "it is the only code given that may be one"
        return
    yield f"it scores highest of the {len(slots)} codes given that may be one"
    if slots[code] == max((slot for slot in slots.values() if slot < PART2), default=None):
        yield "it is on the lowest line of Part I that has such a code"
    if mentions := selector.mentions.get(code):
        chosen = selector.selections.get(code, 0)
        yield f"in training it was chosen {chosen:,} times, and mentioned on {mentions:,} certificates"
    if scores := case.underlying_scores:
        yield f"the network's own choice is {max(scores, key=scores.__getitem__)}"


def _review(case: Case, chooser: UnderlyingCause | None) -> Rows:
    for reason in case.review or ["accepted: no reason for review"]:
        yield [reason]
    if chooser is not None and case.confidence is not None:
        if chooser.threshold > 1:
            yield [f"(no confidence is high enough to hold {_percent(chooser.agreement)} agreement)"]
        else:
            least, agreement = _percent(chooser.threshold), _percent(chooser.agreement)
            yield [f"(a confidence of {least} is needed to hold {agreement} agreement)"]
