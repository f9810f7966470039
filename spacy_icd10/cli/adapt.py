"""`spacy-icd10 adapt`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from . import options


def adapt(
    file: options.File,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The new pipeline's folder.")],
    model: options.Model = "en_icd10",
    name: Annotated[str, Option(help="Names the result, as in en_icd10_NAME.")] = "adapted",
    epochs: Annotated[
        int | None, Option(min=1, help="Passes over the file. By default, suits its size.")
    ] = None,
    code_set: options.CodeSet = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    format: options.Format = None,
    sheet: options.Sheet = None,
) -> None:
    """Continue training a pipeline on your own coded file. Needs the `train` extra."""
    from ..training.adaptation import adapt

    reading = options.read_options(columns, encoding, format, sheet)
    adapt(file, output, model=model, name=name, epochs=epochs, code_set=code_set, **reading)
    print(f"Saved. Code with it: spacy-icd10 code FILE --model {output}", file=sys.stderr)
