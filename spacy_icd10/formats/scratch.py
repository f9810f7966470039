"""Room on disk for rows that must be sorted or looked up, so that memory does not grow with a file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ..errors import InputError


@contextmanager
def scratch_database(file: str) -> Iterator[sqlite3.Connection]:
    """A database without a name: its file is gone when the process ends, however it ends."""
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        try:
            yield database
        except sqlite3.OperationalError as error:
            raise InputError(f"{file}: cannot keep its rows in the temporary folder: {error}.") from None
