"""`spacy-icd10 explain`."""

import shutil
from typing import Annotated

from typer import Argument

from . import options


def explain(
    text: Annotated[
        str,
        Argument(
            metavar="TEXT",
            help=r"A phrase, or a certificate with \n between its lines: 'Sepsis\nPneumonia\nAge: 80'.",
        ),
    ],
    model: options.Model = "en_icd10",
    overrides: options.Overrides = None,
    agreement: options.Agreement = None,
) -> None:
    """Show what each component proposed, and why the result won."""
    from ..explain import explain as explained

    print(
        explained(
            text.replace("\\n", "\n"),
            model=model,
            overrides=overrides,
            agreement=agreement,
            width=shutil.get_terminal_size((100, 24)).columns,
        )
    )
