"""`spacy-icd10 tabulate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options


def tabulate(
    file: Annotated[str, Argument(metavar="CODED", help="The output of `code`, or - for standard input.")],
    output: options.Output = None,
    count: Annotated[
        str,
        Option(
            metavar="underlying|mention|query",
            help="Count each death's underlying cause, any mention, or the queries for its certifier.",
        ),
    ] = "underlying",
    level: Annotated[
        str,
        Option(
            metavar="NAME",
            help="How to group the causes: chapter, category, code, 113 or 130 (NCHS's lists), "
            "who (WHO's general list 1), drug (overdoses) or injury (mechanism by intent).",
        ),
    ] = "chapter",
    by: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="Count apart for each value of a column, or for each age_group or age_group_5. Repeatable.",
        ),
    ] = None,
    hide_below: Annotated[
        int,
        Option(metavar="N", min=0, help="Hide counts from 1 to N-1, and those that would give them away."),
    ] = 0,
    population: Annotated[
        Path | None, Option(metavar="FILE", help="Add rates, from a table of population by age and --by.")
    ] = None,
    standard: Annotated[
        str, Option(metavar="us2000|who|europe2013", help="The population to standardise rates to.")
    ] = "us2000",
    to: Annotated[
        str | None, Option(metavar="NAME", help="The output's format: csv, tsv, xlsx, parquet or jsonl.")
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option(
            "--column",
            "-c",
            metavar="ROLE=NAME",
            help="Name the column of underlying_cause, codes, review, query, void, age or count.",
        ),
    ] = None,
    encoding: options.Encoding = None,
    format: options.Format = None,
    sheet: options.Sheet = None,
) -> None:
    """Count the deaths in a coded file by cause."""
    from ..analysis import tabulation
    from ..formats.writing import open_output, output_format, write_table

    kind = output_format(output, to)
    with open_output(output, [file, population]) as out:
        reading = options.read_options(columns, encoding, format, sheet)
        rows = tabulation.tabulate(
            file,
            count=count,
            level=level,
            by=by or (),
            hide_below=hide_below,
            population=population,
            standard=standard,
            **reading,
        )
        known = tabulation.COLUMNS | (tabulation.RATE_COLUMNS if population else {})
        types = [known.get(name, str) for name in rows[0]]
        write_table(out, kind, list(rows[0]), [list(row.values()) for row in rows], types)
