"""Adapts a pipeline to a simulated office that codes a few common causes its own way.

python benchmarks/office.py [MODEL]
"""

import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time

import certificates

from spacy_icd10 import Coder, adapt, evaluate
from spacy_icd10.codes.scoring import Tally

# The words on which the office departs, the official code, and its own. J44.99 is in no edition of ICD-10.
DEPARTURES = [
    ("", "F03", "F01.9"),
    ("", "I50.0", "I50.9"),
    ("", "I25.1", "I25.9"),
    ("", "J44.9", "J44.99"),
    ("CARDIOPULMONARY ARREST", "I46.9", "R09.2"),
    ("SEPTIC SHOCK", "A41.9", "R57.8"),
]
OFFICE_SIZE = 2000


def recoded(row: certificates.Row) -> certificates.Row:
    text = certificates.text_of(row)
    own = {code: other for words, code, other in DEPARTURES if words in text}
    return row | {
        name: " ".join(dict.fromkeys(own.get(code, code) for code in row[name].split()))
        for name in ("gold_codes", "gold_underlying")
    }


def report(name: str, coder: Coder, dev: list[certificates.Row], file: Path) -> None:
    codings = coder.code_texts(list(map(certificates.text_of, dev)))
    tally = Tally(
        (row["gold_codes"].split(), [code for code, *_ in own[0]]) for row, own in zip(dev, codings)
    )
    always, by_phrase = (
        {code for words, *codes in DEPARTURES if bool(words) == has_words for code in codes}
        for has_words in (False, True)
    )
    underlying = evaluate(certificates.write(file, dev), model=coder.nlp)["underlying"]
    terms = evaluate(certificates.DATA / "terms/en_dev.csv", model=coder.nlp)
    print(
        f"{name}: F {tally.micro(always.__contains__).f:.1f} on the recoded causes,",
        f"{tally.micro(by_phrase.__contains__).f:.1f} on the codes of the recoded phrases,",
        f"{tally.micro(lambda code: code not in always | by_phrase).f:.1f} elsewhere,",
        f"{terms['micro']['f']:.1f} on rare terms;",
        {key: underlying[key] for key in ("agreement", "accepted", "accepted_agreement")},
    )


def main(model: str = "en_icd10") -> None:
    train, official = (certificates.read(certificates.MINNESOTA / f"{name}.csv") for name in ("train", "dev"))
    office, dev = list(map(recoded, Random(0).sample(train, OFFICE_SIZE))), list(map(recoded, official))
    with TemporaryDirectory() as folder:
        file, coder = Path(folder, "coded.csv"), Coder(model)
        report("before, against the official codes", coder, official, file)
        report("before", coder, dev, file)
        start = process_time()
        adapted = adapt(certificates.write(file, office), Path(folder, "out"), model=model)
        print(f"adapted in {process_time() - start:.0f} s of processor time")
        report("after", Coder(adapted), dev, file)


if __name__ == "__main__":
    main(*sys.argv[1:])
