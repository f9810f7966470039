"""The review report: the call behind `spacy-icd10 report`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from ..batch.files import Summary, open_coded
from ..batch.loading import DEFAULT_MODEL, Model, Overrides
from ..errors import InputError
from ..formats import FilePath, ReadOptions
from ..formats.writing import open_output
from .contents import QUEUE_LIMIT, gather
from .earlier import read_earlier_page
from .page import render

__all__ = ["write_report"]


def write_report(
    path: FilePath,
    output: FilePath,
    *,
    limit: int = QUEUE_LIMIT,
    include_accepted: bool = False,
    model: Model = DEFAULT_MODEL,
    overrides: Overrides | None = None,
    agreement: float | None = None,
    code_set: str | None = None,
    selector: str | None = None,
    accept_level: str | None = None,
    jobs: int | None = None,
    progress: bool = False,
    **options: Unpack[ReadOptions],
) -> Summary:
    """Code a file, and write one offline page with an overview and the `limit` least sure certificates."""
    if limit < 0:
        raise InputError("The limit must be 0 or more.")
    inputs = [path, options.get("facts"), None if isinstance(overrides, Mapping) else overrides]
    with (
        open_output(output, inputs) as file,
        open_coded(
            path,
            model=model,
            overrides=overrides,
            agreement=agreement,
            code_set=code_set,
            selector=selector,
            accept_level=accept_level,
            jobs=jobs,
            progress=progress,
            **options,
        ) as coded,
    ):
        deaths = (
            None if coded.records.void_reason(record) else (record.id, record.certificate, coding)
            for record, coding in coded.pairs
        )
        contents = gather(deaths, limit, include_accepted, read_earlier_page(output))
        source = "standard input" if str(path) == "-" else Path(path).absolute().name
        file.write(render(contents, coded.coder, source).encode("utf-8", "replace"))
    return Summary(contents.overview.certificates, contents.overview.for_review)
