"""`spacy-icd10 report`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from . import options


def report(
    file: options.File,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", readable=False, help="The page to write.")
    ] = Path("report.html"),
    limit: Annotated[
        int, Option(metavar="N", min=0, help="The most certificates to queue. The least sure are kept.")
    ] = 50_000,
    include_accepted: Annotated[
        bool, Option("--include-accepted", help="Queue the accepted certificates too, for an audit.")
    ] = False,
    model: options.Model = "en_icd10",
    overrides: options.Overrides = None,
    agreement: options.Agreement = None,
    code_set: options.CodeSet = None,
    selector: options.Selector = None,
    accept_level: options.AcceptLevel = None,
    jobs: options.Jobs = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    format: options.Format = None,
    sheet: options.Sheet = None,
    facts: options.Facts = None,
) -> None:
    """Write a page on which to review and correct the codes.

    It is one HTML file that needs no server or network. It holds the text of the certificates.
    """
    from ..report import write_report

    total, for_review = write_report(
        file,
        output,
        limit=limit,
        include_accepted=include_accepted,
        model=model,
        overrides=overrides,
        agreement=agreement,
        code_set=code_set,
        selector=selector,
        accept_level=accept_level,
        jobs=jobs,
        progress=True,
        **options.read_options(columns, encoding, format, sheet, facts),
    )
    print(f"Wrote {output}. Certificates: {total:,}. For review: {for_review:,}.", file=sys.stderr)
