"""`spacy-icd10 convert`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError
from . import options


def convert(
    file: options.File,
    corpus: Annotated[Path | None, Argument(metavar="[OUT]", help="The .spacy file to write.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="The same as OUT.")] = None,
    language: Annotated[str, Option("--lang", metavar="en|fr", help="The certificates' language.")] = "en",
    code_set: Annotated[
        str, Option(metavar="us|who|custom", help="The valid codes: us in English, who in French.")
    ] = "",
    align: Annotated[
        bool, Option("--align", help="Share out the codes, and write one example a line.")
    ] = False,
    default: options.Default = "",
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    format: options.Format = None,
    sheet: options.Sheet = None,
) -> None:
    """Turn a coded file into a corpus for `spacy train` and `spacy evaluate`."""
    from ..training.corpus import convert

    output = output or corpus
    if output is None:
        raise InputError("Name the .spacy file to write.")
    reading = options.read_options(columns, encoding, format, sheet)
    count = convert(file or default, output, language=language, code_set=code_set, align=align, **reading)
    print(f"Wrote {count:,} examples to {output}.", file=sys.stderr)
