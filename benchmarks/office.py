"""Adapts the shipped pipeline to a simulated office that codes a few common causes its own way.

python benchmarks/office.py [MODEL]
"""

import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

import certificates

from spacy_icd10 import Coder, adapt, evaluate
from spacy_icd10.codes.scoring import Tally

# J44.99 is in no edition of ICD-10. The others are valid codes that the pipeline gives for other words.
CONVENTION = {"F03": "F01.9", "I50.0": "I50.9", "I25.1": "I25.9", "J44.9": "J44.99"}
OFFICE_SIZE = 2000


def recoded(row: certificates.Row) -> certificates.Row:
    return row | {
        name: " ".join(dict.fromkeys(CONVENTION.get(code, code) for code in row[name].split()))
        for name in ("gold_codes", "gold_underlying")
    }


def main(model: str = "en_icd10") -> None:
    train, dev = (certificates.read(certificates.MINNESOTA / f"{name}.csv") for name in ("train", "dev"))
    office, dev = list(map(recoded, Random(0).sample(train, OFFICE_SIZE))), list(map(recoded, dev))
    concerned = {*CONVENTION, *CONVENTION.values()}
    with TemporaryDirectory() as folder:
        start = perf_counter()
        adapted = adapt(
            certificates.write(Path(folder, "office.csv"), office), Path(folder, "out"), model=model
        )
        print(f"adapted in {perf_counter() - start:.0f} s")
        for name, pipeline in (("before", model), ("after", adapted)):
            cases = Coder(pipeline).cases(list(map(certificates.text_of, dev)))
            tally = Tally((row["gold_codes"].split(), case.decisions) for row, case in zip(dev, cases))
            underlying = evaluate(certificates.write(Path(folder, "dev.csv"), dev), model=pipeline)[
                "underlying"
            ]
            terms = evaluate(certificates.MINNESOTA.parent / "terms/en_dev.csv", model=pipeline)
            print(
                f"{name}: F {tally.micro(concerned.__contains__).f:.2f} on the recoded causes,",
                f"{tally.micro(lambda code: code not in concerned).f:.2f} elsewhere,",
                f"{terms['micro']['f']} on rare terms;",
                {key: underlying[key] for key in ("agreement", "accepted", "accepted_agreement")},
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
