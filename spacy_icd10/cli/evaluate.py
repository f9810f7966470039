"""`spacy-icd10 evaluate`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from . import options


def evaluate(
    file: options.File,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Also write the figures here, as JSON.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON, not tables.")] = False,
    disagreements: Annotated[
        Path | None,
        Option(
            metavar="FILE", readable=False, help="List the differing underlying causes here, surest first."
        ),
    ] = None,
    model: options.Model = "en_icd10",
    train: Annotated[
        Path | None, Option(metavar="FILE", help="The model's training file, to score unseen text apart.")
    ] = None,
    ignore: Annotated[str, Option(metavar="CODES", help="Codes to leave out of the scores.")] = "F17.9",
    default: options.Default = "",
    overrides: options.Overrides = None,
    agreement: options.Agreement = None,
    code_set: options.CodeSet = None,
    selector: options.Selector = None,
    accept_level: options.AcceptLevel = None,
    jobs: options.Jobs = None,
    facts: options.Facts = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    format: options.Format = None,
    sheet: options.Sheet = None,
) -> None:
    """Compare a pipeline's answers with a file's gold_underlying, gold_codes or both."""
    from ..analysis import evaluation
    from ..batch.workers import set_up_for_coding
    from ..codes.code_set import get_code_set
    from ..codes.spelling import split_codes
    from ..errors import InputError
    from ..formats.writing import open_output

    try:
        ignored = set(map(get_code_set("custom").read, split_codes(ignore)))
    except ValueError as error:
        raise InputError(f"--ignore: {error}.") from None
    with set_up_for_coding(model):
        report = evaluation.evaluate(
            file or default,
            model=model,
            train=train,
            overrides=overrides,
            agreement=agreement,
            code_set=code_set,
            selector=selector,
            accept_level=accept_level,
            ignore=ignored,
            disagreements=disagreements,
            jobs=jobs,
            progress=True,
            **options.read_options(columns, encoding, format, sheet, facts),
        )
    text = json.dumps(report, indent=2)
    if output:
        with open_output(output, [file or default, train, overrides, facts, disagreements]) as written:
            written.write(text.encode() + b"\n")
    print(text if as_json else "\n\n".join(_tables(report)))


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [header, *([f"{c:.2f}" if isinstance(c, float) else str(c) for c in row] for row in rows)]
    widths = [max(len(row[n]) for row in cells) for n in range(len(header))]
    aligned = ([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])] for row in cells)
    return "\n".join("  ".join(row).rstrip() for row in aligned)


def _range(interval: Sequence[float] | None) -> str:
    return "{:.1f}-{:.1f}".format(*interval) if interval else ""


def _tables(report: dict[str, Any]) -> Iterator[str]:
    yield f"{report['model']} on {report['certificates']:,} certificates, in percent"
    if "micro" in report:
        yield from _code_tables(report)
    if "underlying" in report:
        yield from _underlying_tables(report["underlying"])


def _code_tables(report: dict[str, Any]) -> Iterator[str]:
    rows = {"all codes": report["micro"], "macro": report["macro"], "external causes": report["external"]}
    rows |= report["by_depth"] | ({"unseen text": report["unseen"]} if "unseen" in report else {})
    yield _table(
        ["", "precision", "recall", "F", "95% interval"],
        (
            [name, s["precision"], s["recall"], s["f"], _range(s.get("f_interval"))]
            for name, s in rows.items()
        ),
    )
    yield (
        f"Exact sets: {report['exact']:.2f} ({_range(report['exact_interval'])}). "
        f"Calibration error, from 0 to 1: {report['calibration_error']:.4f}."
    )
    by_chapter = ([name, *scores.values()] for name, scores in report["by_chapter"].items())
    yield _table(["Chapter", "precision", "recall", "F", "codes"], by_chapter)
    confusions = ([cell or "-" for cell in row.values()] for row in report["confusions"])
    yield _table(["Gold", "given", "times"], confusions)


def _underlying_tables(underlying: dict[str, Any]) -> Iterator[str]:
    level = underlying["accept_level"]
    at_level = f", and {underlying['accepted_agreement_at_level']:.2f} at the level {level}"
    yield (
        f"Underlying cause: {underlying['agreement']:.2f} agree "
        f"({_range(underlying['agreement_interval'])}), {underlying['agreement_category']:.2f} by category, "
        f"{underlying['agreement_113_causes']:.2f} on the 113 causes.\n"
        f"Accepted: {underlying['accepted']:.2f}, with agreement {underlying['accepted_agreement']:.2f}"
        f"{'' if level == 'code' else at_level}."
    )
    yield _table(["Share accepted, surest first", "agreement"], underlying["agreement_by_share"].items())
    yield _table(["Reason for review", "certificates"], underlying["review_reasons"].items())
    yield _table(
        ["Leading cause", "gold", "given", "change", "in percent"],
        (
            [row["cause"], row["gold"], row["given"], f"{row['change']:+}", f"{row['error']:+.1f}"]
            for row in underlying["leading_causes"]
        ),
    )
