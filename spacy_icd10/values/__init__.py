"""What a certificate says beside its causes, as people and registries write it.

Each reader gives None for a value that is missing or unknown, and raises ValueError for one it cannot read.
"""

from .choices import (
    ALL_MANNERS,
    MANNERS,
    read_manner,
    read_pregnancy,
    read_sex,
    read_tobacco,
    read_transport_role,
)
from .dates import read_date, read_year, years_between
from .durations import read_age, read_interval
from .words import is_missing

__all__ = [
    "ALL_MANNERS",
    "MANNERS",
    "is_missing",
    "read_age",
    "read_date",
    "read_interval",
    "read_manner",
    "read_pregnancy",
    "read_sex",
    "read_tobacco",
    "read_transport_role",
    "read_year",
    "years_between",
]
