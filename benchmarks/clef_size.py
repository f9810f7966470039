"""Time and memory on generated files of the size of the French CLEF eHealth corpus.

    python benchmarks/clef_size.py [--scale 0.1]

Fits LIMSI's runs 3 and 4, the largest, as the `clef` workflow does. The words are random letters, so the
scores say only that something was learned.
"""

import argparse
import json
import resource
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import spacy

sys.path.append(str(Path(__file__).parents[1]))  # experiments/ is not installed

from experiments.clef_folder import find_datasets
from experiments.clef_runs import limsi_settings
from experiments.systems import CONFIGS
from spacy_icd10.training import runs
from spacy_icd10.training.corpus import write_corpus

TERMS, CERTIFICATES, CODES, WORDS = 170_000, 90_000, 3_200, 20_000


def zipf(count: int) -> list[float]:
    return list(accumulate(1 / rank for rank in range(1, count + 1)))


def write(path: Path, header: str, rows: Iterable[Iterable[object]]) -> None:
    path.write_text("\n".join([header, *(";".join(map(str, row)) for row in rows)]) + "\n", "utf-8")


def generate(folder: Path, scale: float) -> None:
    """Codes, terms and words follow Zipf's law. A certificate has about three lines and four codes."""
    random = Random(0)
    words = ["".join(random.choices("abcdefghilmnoprstuvé", k=random.randint(4, 11))) for _ in range(WORDS)]
    word_weights = zipf(WORDS)
    every_code = [f"{letter}{number:03}" for letter in "ACDEFGIJKMNRSTWX" for number in range(1000)]
    codes = random.sample(every_code, round(CODES * scale))
    heads = {code: random.sample(words[500:], 3) for code in codes}
    terms: dict[str, list[str]] = {code: [] for code in codes}
    for code in codes + random.choices(codes, k=round(TERMS * scale) - len(codes)):
        others = random.choices(words, cum_weights=word_weights, k=random.randint(1, 3))
        terms[code].append(" ".join([random.choice(heads[code]), *others]))
    entries = ((term, code) for code in codes for term in terms[code])
    write(folder / "Dictionnaire2015.csv", "DiagnosisText;Icd1", entries)

    code_weights, term_weights = zipf(len(codes)), {code: zipf(len(terms[code])) for code in codes}
    lines, gold, people = [], [], []
    for number in range(round(CERTIFICATES * scale)):
        year = 2006 + number % 8
        people.append((number, year, 1 + number % 2, "NULL", 5 * random.randint(8, 19), 1))
        for line in (1, 2, 3, 5)[: random.randint(2, 4)]:
            own = random.choices(codes, cum_weights=code_weights, k=random.choice((1, 1, 2)))
            phrases = [random.choices(terms[code], cum_weights=term_weights[code])[0] for code in own]
            noise = random.choices(words, cum_weights=word_weights, k=random.choice((0, 0, 1, 2)))
            lines.append((number, year, line, " ".join([", ".join(phrases), *noise]), "NULL", "NULL"))
            gold += [(number, year, line, 1, "NULL", code) for code in own]
    write(folder / "CausesBrutes_FR_train.csv", "DocID;YearCoded;LineID;RawText;IntType;IntValue", lines)
    write(folder / "CausesCalculees_FR_train.csv", "DocID;YearCoded;LineID;Rank;StandardText;ICD10", gold)
    write(folder / "Ident_FR_train.csv", "DocID;YearCoded;Gender;PrimCauseCode;Age;LocationOfDeath", people)


def measure(folder: Path) -> dict[str, float]:
    figures: dict[str, float] = {}

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        figures[f"{name}_seconds"] = round(time.perf_counter() - start, 2)

    train, dev = folder / "train.spacy", folder / "dev.spacy"
    with timed("read_and_convert"):
        (dataset,) = find_datasets(str(folder))
        write_corpus(dataset.splits["train"], train, "fr")
        write_corpus(dataset.splits["dev"], dev, "fr")
    with timed("fit"):
        nlp = runs.train(CONFIGS / "limsi.cfg", train, dev, limsi_settings(dataset, "ubyafst"))
    figures["f"] = runs.score(nlp, dev)["f"]
    nlp.to_disk(folder / "model")
    dictionary = spacy.blank("fr").add_pipe("icd10_dictionary")
    with timed("load_dictionary"):
        dictionary.from_disk(folder / "model" / "icd10_dictionary")
    figures["dictionary_entries"] = len(dictionary.dictionary.entries)
    figures["codes"] = len(nlp.get_pipe("icd10_svm").labels)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return figures | {"peak_gigabytes": round(peak / 1e9, 2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=float, default=1.0, help="a share of the real size")
    scale = parser.parse_args().scale
    with TemporaryDirectory() as folder:
        generate(Path(folder), scale)
        print(json.dumps(measure(Path(folder)), indent=2))


if __name__ == "__main__":
    main()
