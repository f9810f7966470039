"""`spacy-icd10 tabulate`."""

from typing import Annotated

from typer import Argument, Option

from . import options


def tabulate(
    file: Annotated[str, Argument(metavar="CODED", help="The output of `code`, or - for standard input.")],
    output: options.Output = None,
    count: Annotated[
        str, Option(metavar="underlying|mention", help="Count each death's underlying cause, or any mention.")
    ] = "underlying",
    level: Annotated[
        str, Option(metavar="chapter|category|code|113", help="How to group the causes. 113 is NCHS's list.")
    ] = "chapter",
    by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Count apart for each value of a column. Repeatable.")
    ] = None,
    hide_below: Annotated[
        int,
        Option(metavar="N", min=0, help="Hide counts from 1 to N-1, and those that would give them away."),
    ] = 0,
    to: Annotated[
        str | None, Option(metavar="NAME", help="The output's format: csv, tsv, xlsx, parquet or jsonl.")
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option(
            "--column",
            "-c",
            metavar="ROLE=NAME",
            help="Name the column of underlying_cause, codes, review or void.",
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
    with open_output(output, [file]) as out:
        reading = options.read_options(columns, encoding, format, sheet)
        rows = tabulation.tabulate(
            file, count=count, level=level, by=by or (), hide_below=hide_below, **reading
        )
        types = [tabulation.COLUMNS.get(name, str) for name in rows[0]]
        write_table(out, kind, list(rows[0]), [list(row.values()) for row in rows], types)
