"""One measurement in a fresh process: `timed.py INTERFACE MODEL FILE WARM_UP` prints it.

Each interface first codes the certificates of WARM_UP, and is then timed on those of FILE.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import certificates
import spacy

from spacy_icd10 import code_frame


def _rate(read: Callable, code: Callable, file: Path, warm_up: Path) -> float:
    code(read(warm_up))
    given = read(file)
    start = perf_counter()
    code(given)
    return len(given) / (perf_counter() - start)


def _texts(file: Path) -> list[str]:
    return list(map(certificates.text_of, certificates.read(file)))


def peer(model: str, *files: Path) -> float:
    import joblib

    return _rate(certificates.read, joblib.load(model), *files)


def pipe(model: str, *files: Path) -> float:
    nlp = spacy.load(model)
    return _rate(_texts, lambda texts: sum(1 for _ in nlp.pipe(texts)), *files)


def frame(model: str, *files: Path, **options: str) -> float:
    import pandas as pd

    return _rate(pd.read_csv, partial(code_frame, model=spacy.load(model), **options), *files)


def rules(model: str, *files: Path) -> float:
    return frame(model, *files, selector="rules")


def single(model: str, file: Path, warm_up: Path) -> float:
    """The median milliseconds for one certificate."""
    nlp, times = spacy.load(model), []
    list(map(nlp, _texts(warm_up)))
    for text in _texts(file)[:1000]:
        start = perf_counter()
        nlp(text)
        times.append(perf_counter() - start)
    return 1000 * median(times)


def new_phrases(model: str, file: Path, warm_up: Path) -> float:
    """The percentage of a file's phrases that the models have to read: each new one, the first time."""
    normalizer = spacy.load(model).get_pipe("icd10_normalizer")
    before, timed = (
        [w for each in normalizer.predict(_texts(f)) for w in each.coded()] for f in (warm_up, file)
    )
    return 100 * len(set(timed).difference(before)) / len(timed)


if __name__ == "__main__":
    interfaces = {each.__name__: each for each in (peer, pipe, frame, rules, single, new_phrases)}
    print(interfaces[sys.argv[1]](sys.argv[2], *map(Path, sys.argv[3:])))
