"""`spacy-icd10 code`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from . import options


def code(
    file: options.File,
    output: options.Output = None,
    to: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The output's format, if its extension does not say: "
            "csv, tsv, xlsx, parquet, jsonl, docbin, clef, or the coded records ije, trx and fhir.",
        ),
    ] = None,
    long: Annotated[bool, Option("--long", help="Write one row a code, with the words behind it.")] = False,
    model: options.Model = "en_icd10",
    overrides: options.Overrides = None,
    agreement: options.Agreement = None,
    code_set: options.CodeSet = None,
    selector: options.Selector = None,
    accept_level: options.AcceptLevel = None,
    corrections: Annotated[
        Path | None, Option(metavar="FILE", help="Merge the decisions downloaded from a report.")
    ] = None,
    jobs: options.Jobs = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    format: options.Format = None,
    sheet: options.Sheet = None,
    facts: options.Facts = None,
) -> None:
    """Code a file of certificates.

    Keeps every row and column, and adds codes, underlying_cause, underlying_title, confidence, review,
    model, line_codes, rule and query.
    """
    from ..batch.files import code_file
    from ..batch.workers import set_up_for_coding

    with set_up_for_coding(model):
        summary = code_file(
            file,
            output,
            to=to,
            model=model,
            long=long,
            overrides=overrides,
            agreement=agreement,
            code_set=code_set,
            selector=selector,
            accept_level=accept_level,
            corrections=corrections,
            jobs=jobs,
            progress=True,
            **options.read_options(columns, encoding, format, sheet, facts),
        )
    (total, for_review), void = summary, summary.void
    counts = f"Certificates: {total:,}. Accepted: {total - for_review - void:,}. For review: {for_review:,}."
    print(f"{counts} Void: {void:,}." if void else counts, file=sys.stderr)
