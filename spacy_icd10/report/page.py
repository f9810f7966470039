"""One HTML page from the template, the style sheet, the scripts and the data."""

import base64
import hashlib
import shlex
from importlib.resources import files
from pathlib import PurePath
from typing import TYPE_CHECKING

from jinja2 import Environment, StrictUndefined

from .contents import Contents
from .payload import payload
from .vocabulary import NO_VOCABULARY, vocabulary

if TYPE_CHECKING:
    from ..batch.coder import Coder

# Joined into one module, in this order. The last one starts the page.
_SCRIPTS = (
    *("common", "storage", "answers", "overrides", "download", "search", "intent", "find-codes"),
    *("lookup", "form", "certificate", "queue", "list", "decide", "earlier", "controls"),
)


def render(contents: Contents, coder: "Coder", source: str) -> str:
    style, script = _asset("page.css"), "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    download_name = f"{PurePath(source).stem}-decisions.csv"
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["number"] = "{:,}".format
    return environment.from_string(_asset("page.html")).render(
        policy=(
            f"default-src 'none'; script-src {_allowed(script)}; style-src {_allowed(style)}; "
            "base-uri 'none'; form-action 'none'"
        ),
        style=style,
        script=script,
        source=source,
        model=coder.name,
        overview=contents.overview,
        queued=sum(not entry.is_spare for entry in contents.queue),
        full_length=contents.full_length,
        data=payload(contents, coder.code_set) | {"source": source, "downloadName": download_name},
        vocabulary=vocabulary(coder) if contents.queue else NO_VOCABULARY,
        merge=shlex.join(["spacy-icd10", "code", source, "--corrections", download_name, "-o", "final.csv"]),
        download_name=shlex.quote(download_name),
    )


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _allowed(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
