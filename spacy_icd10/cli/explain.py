"""`spacy-icd10 explain`."""

import shutil
from typing import Annotated, Any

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
    code_set: options.CodeSet = None,
    selector: options.Selector = None,
    accept_level: options.AcceptLevel = None,
) -> None:
    """Show what each component proposed, and why the result won."""
    from ..explain import explain as explained

    settings: dict[str, Any] = {
        "agreement": agreement,
        "code_set": code_set,
        "selector": selector,
        "accept_level": accept_level,
    }
    print(
        explained(
            text.replace("\\n", "\n"),
            model=model,
            overrides=overrides,
            **{name: value for name, value in settings.items() if value is not None},
            width=shutil.get_terminal_size((100, 24)).columns,
        )
    )
