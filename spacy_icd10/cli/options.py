"""Arguments and options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..errors import InputError

if TYPE_CHECKING:
    from ..formats import ReadOptions

File = Annotated[
    str,
    Argument(
        metavar="FILE", help="A file of certificates, a folder of FHIR bundles, or - for standard input."
    ),
]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", readable=False, help="Write here, not to standard output."),
]
Default = Annotated[
    str, Option(metavar="FILE", hidden=True, help="Read this if FILE is empty: for workflows.")
]

Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        "-c",
        metavar="ROLE=NAME",
        help="Say what a column holds, as in line_a='Cause 1'. Roles: id, age, sex, manner, year, "
        "pregnancy, line_a ... line_h, part2, text, injury, interval_a ... interval_h. ROLE= reads none. "
        "Repeat it for other roles, or for several columns of part2, codes or ignore.",
    ),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The input's encoding, if not UTF-8, UTF-16 or cp1252.")
]
Format = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="The input's format: csv, xlsx, xls, ods, html, fixed, parquet, stata, spss, sas, jsonl, text, "
        "clef, ije, trx or fhir.",
    ),
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet to read in a workbook.")]
Facts = Annotated[
    Path | None,
    Option(
        metavar="FILE", help="A second table with each certificate's age, sex and manner, joined on the id."
    ),
]

Model = Annotated[str, Option("--model", "-m", metavar="NAME_OR_PATH", help="The pipeline to code with.")]
Overrides = Annotated[
    Path | None,
    Option(metavar="FILE", help="Phrases with the codes they must get, or an Iris dictionary export."),
]
Agreement = Annotated[
    float | None,
    Option(metavar="SHARE", help="The agreement to hold among accepted certificates, such as 0.99."),
]
CodeSet = Annotated[
    str | None, Option(metavar="us|who", help="Whose codes and conventions to follow. In English, us.")
]
Selector = Annotated[
    str | None, Option(metavar="blend|rules", help="With rules, the written rules and tables alone select.")
]
AcceptLevel = Annotated[
    str | None, Option(metavar="code|category|113", help="The level at which the agreement is held.")
]
Jobs = Annotated[
    int | None,
    Option(
        "--jobs", "-j", metavar="N", min=1, help="Processes to use. By default, large files use all cores."
    ),
]


# The roles that may be spread over several columns.
_REPEATABLE = ("part2", "codes", "gold_codes", "ignore")


def read_options(
    columns: list[str] | None,
    encoding: str | None,
    format: str | None,
    sheet: str | None,
    facts: Path | None = None,
) -> "ReadOptions":
    """The reading options of a command, as the keywords of the Python calls."""
    return {
        "columns": _named_columns(columns or []),
        "encoding": encoding,
        "format": format and format.lower(),
        "sheet": sheet,
        "facts": facts,
    }


def _named_columns(pairs: list[str]) -> dict[str, str | list[str]]:
    named: dict[str, list[str]] = {}
    for pair in pairs:
        role, equals, name = pair.partition("=")
        if not equals:
            raise InputError(f"--column takes ROLE=NAME, such as line_a={pair!r}.")
        role = role.strip().lower()
        names = named.setdefault(role, [])
        if name not in names:
            names.append(name)
        if len(names) > 1 and role not in _REPEATABLE:
            raise InputError(
                f"--column names two columns for {role}. Only part2, codes and ignore take several."
            )
        if len(names) > 1 and "" in names:
            raise InputError(f"--column both names a column for {role} and leaves it without one.")
    return {role: names if len(names) > 1 else names[0] for role, names in named.items()}
