"""Reading certificates from the files that offices have, and writing results."""

from . import clef
from .labelled import Coded, read_coded
from .records import Record, Records, open_records
from .table import FilePath, ReadOptions
from .terms import read_terms

__all__ = [
    "Coded",
    "FilePath",
    "ReadOptions",
    "Record",
    "Records",
    "clef",
    "open_records",
    "read_coded",
    "read_terms",
]
