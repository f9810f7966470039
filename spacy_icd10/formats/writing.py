"""Output that appears whole or not at all."""

import os
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, cast

from ..errors import InputError
from .json_files import JSON_SUFFIXES
from .table import FilePath
from .writers.blocks import Block, in_blocks
from .writers.delimited import write_delimited_blocks
from .writers.excel import write_excel
from .writers.json_lines import write_json_lines
from .writers.parquet import write_parquet

TABLE_FORMATS = ("csv", "tsv", "xlsx", "parquet", "jsonl")

_BY_SUFFIX = {"": "csv", "txt": "csv", "ndjson": "jsonl", "pq": "parquet", "spacy": "docbin", "mor": "ije"}
_BUFFER = 1 << 18  # bytes, or a coded record of some kilobytes would be a system call
_OPEN_FILES = Path("/proc/self/fd")


def _is_standard_output(path: FilePath | None) -> bool:
    return path is None or str(path) in ("-", "/dev/stdout")


def output_format(path: FilePath | None, to: str | None, choices: Sequence[str] = TABLE_FORMATS) -> str:
    """The format asked for, or else the one that the file's extension stands for."""
    suffix = Path(path or "").suffix.lower().lstrip(".")
    chosen = to.lower() if to else _BY_SUFFIX.get(suffix, suffix)
    if chosen not in choices:
        raise InputError(f"Cannot write {chosen!r}. Choose with the extension or --to: {', '.join(choices)}.")
    if chosen in ("xlsx", "parquet", "docbin") and _is_standard_output(path) and sys.stdout.isatty():
        raise InputError(f"A terminal cannot show {chosen}. Name a file with -o.")
    return chosen


def _overwrites(output: FilePath | None, source: FilePath) -> bool:
    if Path(source).is_dir():
        target = Path(output or "-")
        return target.suffix.lower() in JSON_SUFFIXES and Path(source).resolve() in target.resolve().parents
    with suppress(OSError, ValueError):  # one of the two is not a file yet
        written = os.fstat(sys.stdout.fileno()) if _is_standard_output(output) else Path(output or "").stat()
        read = os.fstat(sys.stdin.fileno()) if str(source) == "-" else Path(source).stat()
        return stat.S_ISREG(written.st_mode) and os.path.samestat(written, read)
    return False


@contextmanager
def open_output(path: FilePath | None, inputs: Iterable[FilePath | None] = ()) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block succeeds. None or "-" is standard output."""
    name = "standard output" if _is_standard_output(path) else str(path)
    if any(source is not None and _overwrites(path, source) for source in inputs):
        raise InputError(f"{name}: the output would overwrite an input. Choose another name.")
    try:
        if path is None or _is_standard_output(path):
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif Path(path).exists() and not Path(path).is_file():  # a device or pipe cannot be replaced
            with Path(path).open("wb") as file:
                yield file
        else:
            with _replacing(Path(path).resolve()) as file:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{name}: cannot be written: {error.strerror or error}.") from None


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    """The draft gets a name only when it is whole, so that a process which is killed leaves none behind."""
    if target.exists():
        target.open("ab").close()  # fails now if the file is read-only, or open in Excel
    draft = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.part")
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o666
    try:
        with _named_at_the_end(draft, mode) as file:
            yield file
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _named_at_the_end(path: Path, mode: int) -> Iterator[BinaryIO]:
    """Linux can give a name to an open file. Elsewhere, the file is copied to one."""
    with _nameless(path.parent, mode) as file:
        yield file
        _save(file)
        with suppress(OSError, NotImplementedError):
            # Python follows the link in /proc only if it is given a folder, which an absolute path ignores.
            os.link(_OPEN_FILES / str(file.fileno()), path, src_dir_fd=file.fileno())
            return
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as copy:
            file.seek(0)
            shutil.copyfileobj(file, copy)
            _save(copy)


def _nameless(folder: Path, mode: int) -> BinaryIO:
    with suppress(AttributeError, OSError):
        return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, mode), "w+b", _BUFFER)
    return cast(BinaryIO, tempfile.TemporaryFile(buffering=_BUFFER, dir=folder))


def _save(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())


def write_table(
    file: BinaryIO, kind: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], types: Sequence[Any]
) -> None:
    """Write rows in one of TABLE_FORMATS. Only Parquet needs `types`."""
    write_blocks(file, kind, columns, in_blocks(rows), types)


def write_blocks(
    file: BinaryIO, kind: str, columns: Sequence[str], blocks: Iterable[Block], types: Sequence[Any]
) -> None:
    if kind == "xlsx":
        write_excel(file, columns, blocks)
    elif kind == "parquet":
        write_parquet(file, columns, blocks, types)
    elif kind == "jsonl":
        write_json_lines(file, columns, blocks)
    else:
        header = [[name] for name in columns]
        write_delimited_blocks(file, chain([header], blocks), "\t" if kind == "tsv" else ",")
