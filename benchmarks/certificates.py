"""The benchmarks' inputs: coded files in the usual layout, and larger ones made from them."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

from spacy_icd10 import Certificate

Row = dict[str, str]

DATA = Path(__file__).parents[2] / "shared" / "data"
MINNESOTA = DATA / "minnesota"
PART1 = ("line_a", "line_b", "line_c", "line_d")
LINES = (*PART1, "part2")
_NEW_LINES = 1 / 3


def read(path: Path) -> list[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: Iterable[Row]) -> Path:
    rows = iter(rows)
    first = next(rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(first))
        writer.writeheader()
        writer.writerow(first)
        writer.writerows(rows)
    return path


def text_of(row: Row) -> str:
    facts = {name: row.get(name, "") for name in ("part2", "age", "sex", "manner", "injury")}
    return Certificate([row.get(name, "") for name in PART1], **facts).to_text()


def recombined(rows: Sequence[Row], count: int, *, new_words: bool = False) -> Iterator[Row]:
    """Certificates whose lines come from different rows. A third of the lines are spliced, and so are new.

    With `new_words`, every certificate also has a word that no other has.
    """
    random = Random(0)
    written = {name: [row[name] for row in rows if row[name]] for name in LINES}
    vocabulary = sorted({word for lines in written.values() for line in lines for word in line.split()})
    for number in range(count):
        model = random.choice(rows)
        row = {"id": str(number), "age": model["age"], "manner": model["manner"]}
        for name in LINES:
            row[name] = random.choice(written[name]) if model[name] else ""
            if row[name] and random.random() < _NEW_LINES:
                words = row[name].split()
                words.insert(random.randint(0, len(words)), random.choice(vocabulary))
                row[name] = " ".join(words)
        if new_words:
            row["line_a"] += " " + "".join(random.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZ", k=9))
        yield row
