"""A file or standard input, as bytes and as lines of text."""

import io
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes

from ..errors import InputError
from . import packed
from .table import FilePath, row_error

# In characters. A row passes through memory many times over, and a line may hold a whole table.
MAX_ROW, MAX_LINE = 16_000_000, 64_000_000
_CHUNK = 16_384
# Exports pad a cell with NULs, but text has none within a word.
_BINARY = re.compile(r'\0[^\0\s,;|"]')


@dataclass
class Source:
    name: str
    file: IO[bytes]
    given_encoding: str | None = None
    suffix: str = ""  # in lower case; for a compressed file, that of the file within
    is_packed: bool = False
    share_read: Callable[[], float] = float
    characters_read: int = 0
    cleanup: ExitStack = field(default_factory=ExitStack)

    def start(self, size: int) -> bytes:
        self.file.seek(0)
        return self.read(size)

    def read(self, size: int) -> bytes:
        try:
            return self.file.read(size)
        except packed.DAMAGE as error:
            damaged = "the compressed file is damaged or cut short"
            raise InputError(f"{self.name}: {damaged if self.is_packed else error}.") from None

    def whole(self) -> IO[bytes]:
        """The file from its start, for a reader that jumps about in it."""
        self.file.seek(0)
        if self.is_packed:
            copy = self.cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            while chunk := self.read(1 << 20):
                copy.write(chunk)
                if copy.tell() > packed.MAX_UNPACKED:
                    raise InputError(f"{self.name}: unpacks to more than {packed.MAX_UNPACKED:,} bytes.")
            copy.seek(0)
            self.file, self.is_packed = copy, False
        return self.file

    @cached_property
    def encoding(self) -> str:
        if self.given_encoding:
            return self.given_encoding
        # Only bytes beyond ASCII tell these encodings apart, and the first may lie deep in the file.
        sample = self.start(_CHUNK)
        while sample.isascii() and (more := self.read(_CHUNK)):
            sample = more
        while not sample[-2:].isascii() and len(sample) < 4 * _CHUNK and (more := self.read(2)):
            sample += more
        matches = from_bytes(
            sample, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9, preemptive_behaviour=False
        )
        return min((match.encoding for match in matches), key="cp1252".__eq__, default="utf_8")

    def lines(self, exactly_as: str | None = None, longest: int = MAX_LINE) -> Iterator[str]:
        """The lines from the start, with their ends. One pass at a time: they share a position.

        With `exactly_as`, they are decoded by that encoding and keep any byte order mark.
        """
        return chain.from_iterable(self.batches(exactly_as, longest))

    def batches(self, exactly_as: str | None = None, longest: int = MAX_LINE) -> Iterator[list[str]]:
        """The same lines, many at a time."""
        encoding = exactly_as or self.encoding
        self.file.seek(0)
        try:
            text = io.TextIOWrapper(_Borrowed(self), encoding, newline="")
        except LookupError:
            raise InputError(f"Unknown encoding {encoding!r}.") from None
        lines: list[str] = []
        number = size = 0
        try:
            for number, line in enumerate(iter(partial(text.readline, longest), ""), 1):
                size += len(line)
                if number == 1 and _BINARY.search(line):
                    number = 0
                    raise UnicodeError
                if line[0] != "\ufeff" or exactly_as or (line := line.lstrip("\ufeff")):
                    lines.append(line)
                if size >= _CHUNK:
                    if len(line) >= longest - 1:
                        raise row_error(self.name, number, f"longer than {longest:,} characters")
                    self.characters_read += size
                    yield lines
                    lines, size = [], 0
            if lines:
                yield lines
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                number += error.object.count(b"\n", 0, error.start)
            known = self.given_encoding or "UTF-8, UTF-16 or cp1252"
            cause = f"not {known} text throughout. Name the file's encoding with --encoding"
            raise row_error(self.name, number + 1, cause) from None


class _Borrowed(io.BufferedIOBase):
    """Keeps a text wrapper from closing the file under it."""

    name = ""

    def __init__(self, source: Source) -> None:
        self._source = source

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        return self._source.read(_CHUNK)


@contextmanager
def open_source(path: FilePath, encoding: str | None = None) -> Iterator[Source]:
    """Open a file, or standard input for "-". A compressed one is unpacked as it is read."""
    name = "standard input" if path == "-" or path == Path("-") else str(path)
    with ExitStack() as stack:
        try:
            file: IO[bytes] = (
                sys.stdin.buffer if name == "standard input" else stack.enter_context(Path(path).open("rb"))
            )
            if not file.seekable() or file.tell():
                # Readers look ahead, so a pipe is copied to a file that has no name and vanishes with us.
                copy = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(file, copy)
                file = copy
            size = file.seek(0, io.SEEK_END) or 1
            file.seek(0)
            inner = packed.unpacked(name, file)
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}.") from None
        content, suffix = (stack.enter_context(inner[0]), inner[1]) if inner else (file, Path(name).suffix)
        yield Source(
            name, content, encoding, suffix.lower(), bool(inner), lambda: file.tell() / size, cleanup=stack
        )
