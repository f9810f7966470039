"""Opening a file of any format as a table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from os import SEEK_END
from pathlib import Path
from typing import Unpack

from ..errors import InputError
from .clef_rows import is_clef, read_clef_rows
from .columns import header_score
from .delimited import is_delimited, read_delimited, read_plain
from .excel import read_excel
from .fhir import is_fhir, read_fhir, read_fhir_folder
from .header import TOP_ROWS, Scorer
from .ije import is_ije, is_padded, read_ije
from .json_files import JSON_SUFFIXES, read_json
from .parquet import read_parquet
from .source import Source, open_source
from .table import FilePath, ReadOptions, Table

INPUT_FORMATS = ("csv", "xlsx", "parquet", "jsonl", "text", "clef", "ije", "fhir")

_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as a plain .xlsx or CSV",
    b"\x1f\x8b": "compressed. Unpack it, or pipe it in through zcat",
    b"%PDF": "a PDF. Export the certificates as a table",
    b"<?xml": "XML. Export the certificates as a table, or as FHIR JSON",
    b"<Bundle": "XML. Export the certificates as FHIR JSON",
}


@contextmanager
def open_table(
    path: FilePath, score: Scorer | None = None, default: Sequence[str] = (), **options: Unpack[ReadOptions]
) -> Iterator[Table]:
    """The rows of a file as it has them. `score` and `default` find or supply an unusual header."""
    score = score or partial(header_score, named=options.get("columns"))
    if Path(path).is_dir():
        yield read_fhir_folder(Path(path), options.get("encoding"))
        return
    with open_source(path, options.get("encoding")) as source:
        kind = options.get("format") or _format(source, Path(path).suffix.lower(), score, bool(default))
        size = source.file.seek(0, SEEK_END)
        table = _read(source, kind, score, default, options.get("sheet"))
        table.share_read = lambda: source.file.tell() / size
        yield table


def _read(source: Source, kind: str, score: Scorer, default: Sequence[str], sheet: str | None) -> Table:
    match kind:
        case "csv" | "tsv":
            return read_delimited(source, score, default)
        case "xlsx":
            return read_excel(source, score, sheet, default)
        case "parquet":
            return read_parquet(source)
        case "jsonl" | "json":
            return read_json(source)
        case "text":
            return read_plain(source)
        case "clef":
            return read_clef_rows(source)
        case "ije":
            return read_ije(source)
        case "fhir":
            return read_fhir(source)
        case _:
            raise InputError(f"Unknown format {kind!r}. Choose from: {', '.join(INPUT_FORMATS)}.")


def _format(source: Source, suffix: str, score: Scorer, always_table: bool) -> str:
    """Contents count before the name: an IJE file read as plain text would give its names away."""
    start = source.start(8)
    if start.startswith((b"PK\x03\x04", b"PAR1")):
        return "xlsx" if start.startswith(b"PK") else "parquet"
    for signature, fault in _UNREAD.items():
        if start.startswith(signature):
            raise InputError(f"{source.name}: the file is {fault}.")
    if suffix in (".xlsx", ".parquet"):
        return suffix[1:]
    top = list(islice((line[:10_000] for line in source.lines() if line.strip()), TOP_ROWS))
    if not top:
        raise InputError(f"{source.name}: the file is empty.")
    if suffix in (".ije", ".mor") or any(map(is_ije, top)):
        return "ije"
    opening = "".join("".join(top)[:1000].split())
    if suffix in JSON_SUFFIXES or opening.startswith(('{"', '[{"')):
        return "fhir" if is_fhir(source) else "jsonl"
    if any(map(is_clef, top)):
        return "clef"
    if always_table or suffix in (".csv", ".tsv") or is_delimited(source, score):
        return "csv"
    return "ije" if any(map(is_padded, top)) else "text"
