"""Prints 100 evidence spans from the dev file, each within its line, to be judged by eye.

python benchmarks/evidence_sample.py [MODEL]
"""

import sys
from random import Random

import certificates

from spacy_icd10 import Coder
from spacy_icd10.coding import named


def main(model: str = "en_icd10") -> None:
    rows = certificates.read(certificates.MINNESOTA / "dev.csv")
    codings = map(named, Coder(model).code_texts(list(map(certificates.text_of, rows))))
    given = [(row, each) for row, coding in zip(rows, codings) for each in coding.codes]
    for row, assigned in Random(0).sample(given, 100):
        field, start, end, words = assigned.evidence
        line = row[field]
        print(f"{assigned.code:6} {line[:start][-40:].lower()}[{words}]{line[end:][:40].lower()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
