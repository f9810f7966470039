"""Opening a file of any format as a table."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Unpack

from ..errors import InputError
from .clef_rows import is_clef, read_clef_rows
from .columns import CAUSE_SCORE, header_score
from .delimited import find_layout, is_delimited, read_delimited, read_plain
from .excel import read_excel
from .fhir import is_fhir, read_fhir, read_fhir_folder
from .fixed_width import find_header, is_lined_up, read_fixed_width
from .header import TOP_ROWS, Scorer
from .html_tables import read_html
from .ije import is_ije, is_padded, read_ije
from .json_files import JSON_SUFFIXES, read_json
from .packed import workbook_format
from .parquet import read_parquet
from .sheets import read_other_workbook
from .source import Source, open_source
from .statistical import read_statistical
from .table import FilePath, ReadOptions, Table
from .trx import is_trx, read_trx

INPUT_FORMATS = (
    *("csv", "xlsx", "xls", "ods", "html", "fixed", "parquet", "jsonl", "stata", "spss", "sas"),
    *("text", "clef", "ije", "trx", "fhir"),
)

_SIGNATURES = {
    b"PAR1": "parquet",
    b"\xd0\xcf\x11\xe0": "xls",
    b"<stata_dta>": "stata",
    b"$FL2": "spss",
    b"$FL3": "spss",
    b"HEADER RECORD*******LIB": "sas",
    bytes(12) + b"\xc2\xea\x81\x60": "sas",
}
# The formats whose older versions have no signature, and those whose readers best say what is wrong.
_SUFFIXES = {".dta": "stata", ".por": "spss", ".sas7bdat": "sas", ".parquet": "parquet"}
_UNREAD = {
    b"%PDF": "a PDF. Export the certificates as a table",
    b"{\\rtf": "a word processor's. Export the certificates as a table",
    b"MIME-Version": "a web archive. Save it as .xlsx or CSV",
    b"\x1f\x8b": "compressed twice. Unpack it",
    b"7z\xbc\xaf": "a 7z archive. Unpack it",
    b"Rar!\x1a": "a RAR archive. Unpack it",
    b"\x28\xb5\x2f\xfd": "compressed with zstd. Unpack it",
    b"X\n\0\0": "R's own. Write the certificates with write.csv",
    b"RDX": "R's own. Write the certificates with write.csv",
}
_MARKUP = re.compile(r"<(?:[?!]|[a-z][\w:]*(?:/?>|\s+[\w:-]+\s*=))", re.I)
_TABLE_SUFFIXES = (".csv", ".tsv", ".xls", ".xlsx")


@contextmanager
def open_table(
    path: FilePath, score: Scorer | None = None, default: Sequence[str] = (), **options: Unpack[ReadOptions]
) -> Iterator[Table]:
    """The rows of a file as it has them. `score` and `default` find or supply an unusual header."""
    score = score or partial(header_score, named=options.get("columns"))
    if Path(path).is_dir():
        with ExitStack() as cleanup:
            yield read_fhir_folder(Path(path), options.get("encoding"), cleanup)
        return
    with open_source(path, options.get("encoding")) as source:
        kind = options.get("format") or _binary_format(source) or _text_format(source, score, bool(default))
        table = _read(source, kind, score, default, options.get("sheet"))
        table.format, table.share_read = kind, source.share_read
        if table.characters_read is int:
            table.characters_read = lambda: source.characters_read
        yield table


def _read(source: Source, kind: str, score: Scorer, default: Sequence[str], sheet: str | None) -> Table:
    match kind:
        case "csv" | "tsv":
            return read_delimited(source, score, default)
        case "xlsx":
            return read_excel(source, score, sheet, default)
        case "xls" | "ods":
            return read_other_workbook(source, kind, score, sheet, default)
        case "html":
            return read_html(source, score, sheet, default)
        case "fixed":
            return read_fixed_width(source, score)
        case "parquet":
            return read_parquet(source)
        case "jsonl" | "json":
            return read_json(source)
        case "stata" | "spss" | "sas":
            return read_statistical(source, kind)
        case "text":
            return read_plain(source)
        case "clef":
            return read_clef_rows(source)
        case "ije":
            return read_ije(source)
        case "trx":
            return read_trx(source)
        case "fhir":
            return read_fhir(source)
        case _:
            raise InputError(f"Unknown format {kind!r}. Choose from: {', '.join(INPUT_FORMATS)}.")


def _binary_format(source: Source) -> str | None:
    start = source.start(32)
    if start.startswith(b"PK\x03\x04"):
        if kind := workbook_format(source.whole()):
            return kind
        raise InputError(f"{source.name}: the file is compressed twice. Unpack it.")
    for signature, fault in _UNREAD.items():
        if start.startswith(signature):
            raise InputError(f"{source.name}: the file is {fault}.")
    kinds = (kind for signature, kind in _SIGNATURES.items() if start.startswith(signature))
    return next(kinds, _SUFFIXES.get(source.suffix))


def _text_format(source: Source, score: Scorer, always_table: bool) -> str:
    """Contents count before the name: an IJE file read as plain text would give its names away."""
    top = list(islice((line[:10_000] for line in source.lines() if line.strip()), TOP_ROWS))
    if not top:
        raise InputError(f"{source.name}: the file is empty.")
    if source.suffix == ".trx" or (source.suffix not in (".ije", ".mor") and all(map(is_trx, top))):
        return "trx"
    if source.suffix in (".ije", ".mor") or any(map(is_ije, top)):
        return "ije"
    opening = "".join(top)[:20_000].lstrip()
    if _MARKUP.match(opening):
        if re.search(r"<(?:html|table|meta|style)\b", opening, re.I) and not re.search(
            "<(?:ss:)?Workbook|<Bundle", opening
        ):
            return "html"
        raise InputError(
            f"{source.name}: the file is XML. Export the certificates as a table, or as FHIR JSON."
        )
    if source.suffix in JSON_SUFFIXES or "".join(opening[:1000].split()).startswith(
        ('{"', '[{"', "[[", '["')
    ):
        return "fhir" if is_fhir(source) else "jsonl"
    if any(map(is_clef, top)):
        return "clef"
    layout = find_layout(source, score)
    if layout.rating < CAUSE_SCORE and find_header(top, score):
        return "fixed"
    if always_table or source.suffix in _TABLE_SUFFIXES or is_delimited(layout):
        return "csv"
    return "ije" if any(map(is_padded, top)) else "fixed" if is_lined_up(top) else "text"
