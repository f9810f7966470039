"""A file or standard input, as bytes and as lines of text."""

import io
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from ..errors import InputError
from .table import FilePath, row_error

MAX_LINE = 64_000_000  # characters
_CHUNK = 16_384
# Exports pad a cell with NULs, but text has none within a word.
_BINARY = re.compile(r'\0[^\0\s,;|"]')


@dataclass
class Source:
    name: str
    file: BinaryIO
    given_encoding: str | None = None

    def start(self, size: int) -> bytes:
        self.file.seek(0)
        return self.file.read(size)

    @cached_property
    def encoding(self) -> str:
        if self.given_encoding:
            return self.given_encoding
        # Only bytes beyond ASCII tell these encodings apart, and the first may lie deep in the file.
        sample = self.start(_CHUNK)
        while sample.isascii() and (more := self.file.read(_CHUNK)):
            sample = more
        while not sample[-2:].isascii() and len(sample) < 4 * _CHUNK and (more := self.file.read(2)):
            sample += more
        matches = from_bytes(
            sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9, preemptive_behaviour=False
        )
        return min((match.encoding for match in matches), key="cp1252".__eq__, default="utf_8")

    def lines(self) -> Iterator[str]:
        """The lines from the start, with their ends. One pass at a time: they share a position."""
        encoding = self.encoding
        self.file.seek(0)
        try:
            text = io.TextIOWrapper(_Borrowed(self.file), encoding, newline="")
        except LookupError:
            raise InputError(f"Unknown encoding {encoding!r}.") from None
        number = 0
        try:
            while line := text.readline(MAX_LINE):
                number += 1
                if len(line) == MAX_LINE:
                    raise row_error(self.name, number, f"longer than {MAX_LINE:,} characters")
                if number == 1 and _BINARY.search(line):
                    raise UnicodeError
                yield line.lstrip("\ufeff")
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object.count(b"\n", 0, error.start) + 1
            known = self.given_encoding or "UTF-8, UTF-16 or cp1252"
            cause = f"not {known} text throughout. Name the file's encoding with --encoding"
            raise row_error(self.name, number or 1, cause) from None


class _Borrowed(io.BufferedIOBase):
    """Keeps a text wrapper from closing the file under it."""

    name = ""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        return self._file.read(size)


@contextmanager
def open_source(path: FilePath, encoding: str | None = None) -> Iterator[Source]:
    """Open a file, or standard input for "-"."""
    name = "standard input" if path == "-" or path == Path("-") else str(path)
    with ExitStack() as stack:
        try:
            file = (
                sys.stdin.buffer if name == "standard input" else stack.enter_context(Path(path).open("rb"))
            )
            if not file.seekable() or file.tell():
                # Readers look ahead, so a pipe is copied to a file that has no name and vanishes with us.
                copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(file, copy)
                file = copy
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}.") from None
        yield Source(name, file, encoding)
