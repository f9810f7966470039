"""Writes formatN.zip for the current format: python tests/released/make.py"""

import csv
import json
import shutil
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import spacy
from spacy.training import Corpus
from thinc.api import Adam, fix_random_seed

from spacy_icd10 import about, adapt, convert, open_coded, set_overrides

HERE = Path(__file__).parent
CORPUS = HERE.parents[1] / "corpus/en"
SETTINGS = {
    "normalizer": {},
    "dictionary": {},
    "calibrator": {},
    "svm": {"features": "ubfst"},
    "encoder_decoder": {"model": {"buckets": 512, "embedding": 32, "hidden": 32}},
    "combiner": {},
    "underlying": {},
}


def trained(corpus):
    fix_random_seed(0)
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": "icd10.Tokenizer.v1"}}})
    for name, config in SETTINGS.items():
        nlp.add_pipe(f"icd10_{name}", config=config)
    examples, random, optimizer = list(Corpus(corpus)(nlp)), Random(0), Adam(0.005)
    nlp.initialize(lambda: examples)
    for _ in range(150):
        nlp.update(random.sample(examples, 64), sgd=optimizer)
    for name in ("icd10_combiner", "icd10_underlying"):
        nlp.get_pipe(name).refit()
    return nlp


def main(folder):
    convert(CORPUS / "train.csv", folder / "train.spacy")
    with (CORPUS / "train.csv").open(encoding="utf-8") as file:
        rows = [
            [*row[:-2], *(cell.replace("J18.9", "J18.99") for cell in row[-2:])] for row in csv.reader(file)
        ]
    with (folder / "office.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    saved = folder / "saved"
    nlp = adapt(folder / "office.csv", saved / "pipeline", model=trained(folder / "train.spacy"), epochs=1)
    set_overrides(nlp, {"black lung": ["J60"]})
    nlp.to_disk(saved / "pipeline")
    with open_coded(CORPUS / "dev.csv", model=saved / "pipeline") as coded:
        answers = [
            [certificate.to_text(), {each.code: each.probability for each in coding.codes}, coding.underlying]
            for _, certificate, coding in islice(coded, 40)
        ]
    (saved / "answers.json").write_text(json.dumps({"pipeline": answers}, indent=0), "utf-8")
    print(shutil.make_archive(str(HERE / f"format{about.FORMAT_VERSION}"), "zip", saved))


if __name__ == "__main__":
    with TemporaryDirectory() as draft:
        main(Path(draft))
