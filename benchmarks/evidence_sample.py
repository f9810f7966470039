"""Prints 100 evidence spans from the dev file, each within its line, to be judged by eye.

python benchmarks/evidence_sample.py [MODEL]
"""

import sys
from random import Random

import certificates

from spacy_icd10 import Coder


def main(model: str = "en_icd10") -> None:
    rows = certificates.read(certificates.MINNESOTA / "dev.csv")
    cases = Coder(model).cases(list(map(certificates.text_of, rows)))
    given = [(case, *item) for case in cases for item in case.decisions.items()]
    for case, code, decision in Random(0).sample(given, 100):
        start, end, words = case.words(decision.line, decision.first, decision.last)
        line = case.read[decision.line].text
        print(f"{code:6} {line[:start][-40:].lower()}[{words}]{line[end:][:40].lower()}")


if __name__ == "__main__":
    main(*sys.argv[1:])
