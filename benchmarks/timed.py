"""One measurement, in a process that has seen nothing else: timed.py INTERFACE MODEL FILE prints it."""

import sys
from pathlib import Path
from statistics import median
from time import perf_counter

import certificates
import spacy

from spacy_icd10 import code_frame


def peer(model: str, file: Path) -> float:
    import joblib

    code, rows = joblib.load(model), certificates.read(file)
    code([dict.fromkeys(rows[0], "sepsis")])
    start = perf_counter()
    code(rows)
    return len(rows) / (perf_counter() - start)


def _loaded(model: str) -> spacy.Language:
    nlp = spacy.load(model)
    nlp("sepsis")  # the rest of loading, which `start` times
    return nlp


def pipe(model: str, file: Path) -> float:
    nlp, texts = _loaded(model), list(map(certificates.text_of, certificates.read(file)))
    start = perf_counter()
    count = sum(1 for _ in nlp.pipe(texts))
    return count / (perf_counter() - start)


def frame(model: str, file: Path) -> float:
    import pandas as pd

    nlp, table = _loaded(model), pd.read_csv(file)
    start = perf_counter()
    return len(code_frame(table, model=nlp)) / (perf_counter() - start)


def single(model: str, file: Path) -> float:
    """The median milliseconds for one certificate."""
    nlp, times = _loaded(model), []
    for text in map(certificates.text_of, certificates.read(file)[:1000]):
        start = perf_counter()
        nlp(text)
        times.append(perf_counter() - start)
    return 1000 * median(times)


def fit_svm(config: str, file: Path) -> float:
    """Seconds from rows to a fitted icd10_svm, the tuning of its threshold included."""
    from spacy.training import Example

    rows = certificates.read(file)
    start = perf_counter()
    nlp = spacy.blank("en")
    nlp.add_pipe("icd10_normalizer")
    nlp.add_pipe("icd10_svm", config={"features": config})
    examples = []
    for row in rows:
        doc = nlp.make_doc(certificates.text_of(row))
        doc.cats = dict.fromkeys(row["gold_codes"].split(), 1.0)
        examples.append(Example(doc, doc))
    nlp.initialize(lambda: examples)
    return perf_counter() - start


if __name__ == "__main__":
    interfaces = {each.__name__: each for each in (peer, pipe, frame, single, fit_svm)}
    print(interfaces[sys.argv[1]](sys.argv[2], Path(sys.argv[3])))
