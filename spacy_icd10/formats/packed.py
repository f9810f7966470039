"""Compressed files: gzip, bzip2, xz, and a zip of one table."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import IO, Any

from ..errors import InputError

# What unpacking a damaged file can raise.
DAMAGE = (EOFError, OSError, lzma.LZMAError, zipfile.BadZipFile, zlib.error)
MAX_UNPACKED = 1_000_000_000  # bytes, for the formats that cannot be streamed

_STREAMS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.|read_?me|licen[cs]e|thumbs\.db)|/$", re.I)
_WORKBOOKS = {"xl/workbook.xml": "xlsx", "xl/workbook.bin": "xls", "content.xml": "ods"}


def workbook_format(file: IO[bytes]) -> str | None:
    """Workbooks are zip files too. One that is damaged counts as xlsx, whose reader says so."""
    try:
        names = zipfile.ZipFile(file).namelist()
    except (*DAMAGE, NotImplementedError, ValueError):
        return "xlsx"
    kinds = (kind for part, kind in _WORKBOOKS.items() if part in names)
    return next(kinds, "xlsx" if "[Content_Types].xml" in names else None)


def refuse_large_workbook(name: str, file: IO[bytes]) -> None:
    if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED:
        raise InputError(f"{name}: unpacks to more than {MAX_UNPACKED:,} bytes. Save it as CSV.")


def unpacked(name: str, file: IO[bytes]) -> tuple[IO[bytes], str] | None:
    """The file within a compressed one, and its extension. None if the file is not compressed."""
    start = file.read(8)
    file.seek(0)
    for signature, opener in _STREAMS.items():
        if start.startswith(signature) and (signature != b"BZh" or start[4:8] == b"1AY&"):
            return opener(file), PurePosixPath(PurePosixPath(name).stem).suffix
    if not start.startswith(b"PK\x03\x04"):
        return None
    if workbook_format(file):
        if name.lower().endswith(".zip") and not zipfile.is_zipfile(file):
            raise InputError(f"{name}: the compressed file is damaged or cut short.")
        return None
    archive = zipfile.ZipFile(file)
    members = [member for member in archive.namelist() if not _CLUTTER.search(member)]
    if len(members) != 1:
        raise InputError(
            f"{name}: holds {len(members)} files, and only a zip of one table is read. Unpack it."
        )
    try:
        return archive.open(members[0]), PurePosixPath(members[0]).suffix
    except (*DAMAGE, RuntimeError):
        raise InputError(
            f"{name}: the zip has a password, an unusual compression or damage. Unpack it."
        ) from None
