"""ACME's Table D: which cause can be due to which."""

import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..codes.spelling import undotted
from .term_sources import find_file

# The table is older than these codes, and their categories too.
_STAND_INS = {"U071": "B342", "U099": "B948", "U049": "B342"}


def table_d(folder: str | None) -> Callable[[Sequence[str]], NDArray[np.bool_]] | None:
    """Reads the table in a folder of NCHS's files. Gives, for some codes, a matrix of [effect, cause]."""
    if not folder:
        return None

    def read(labels: Sequence[str]) -> NDArray[np.bool_]:
        with zipfile.ZipFile(find_file(Path(folder), "tableD*.zip")) as files:
            rows = [line[10:].split() for line in files.read(files.namelist()[0]).decode().splitlines()]
        rows = [[cell for cell in row if cell != "M"] for row in rows if len(row) > 1]
        known = sorted({row[0] for row in rows})
        place = {code: index for index, code in enumerate(known)}
        due_to = np.zeros((len(known), len(known)), bool)
        for row in rows:
            due_to[place[row[0]], bisect_left(known, row[1]) : bisect_right(known, row[-1])] = True
        # A newer code takes the place of the last one of its category, usually "unspecified".
        spelled = [_STAND_INS.get(code, code) for code in map(undotted, labels)]
        nearest = [place.get(code, max(bisect_right(known, code[:3] + "~") - 1, 0)) for code in spelled]
        return due_to[np.ix_(nearest, nearest)]

    return read
