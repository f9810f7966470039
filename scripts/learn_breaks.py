"""Fit the weights that tell a new line of the form from a wrapped phrase.

    python scripts/learn_breaks.py TRAIN.csv DEV.csv

A new line is the place between two lines or phrases of a certificate, or between two of the project's terms.
A wrap is any space within a phrase. Only words found in three certificates or terms get a weight.
"""

import csv
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from spacy_icd10.values import breaks

ROOT = Path(__file__).parent.parent
PART1 = ("line_a", "line_b", "line_c", "line_d")
# A new line that is missed costs more than a wrap that is, and is the commoner in real cells.
NEW_LINE_WEIGHT = 4


def certificates(path: Path | str) -> list[list[str]]:
    """The different certificates of a file, each as its lines with Part II last."""
    with Path(path).open(encoding="utf-8") as file:
        rows = [tuple(row.get(name) or "" for name in (*PART1, "part2")) for row in csv.DictReader(file)]
    return [[line.strip() for line in row if line.strip()] for row in dict.fromkeys(rows)]


def wraps(line: str) -> Iterator[tuple[str, str]]:
    return ((line[: space.start()], line[space.end() :]) for space in re.finditer(" +", line))


def examples(lines: list[str]) -> Iterator[tuple[tuple[str, ...], bool]]:
    phrases = [phrase.strip() for line in lines for phrase in re.split(r"[,;]", line) if phrase.strip()]
    for before, after in pairwise(phrases):
        if not re.match(r"(and|with|or|due|et|avec)\b", after, re.I):
            yield tuple(breaks.features(before, after)), True
    for phrase in phrases:
        for before, after in wraps(phrase):
            yield tuple(breaks.features(before, after)), False


def learn(train: str) -> dict[str, float]:
    texts = certificates(train)
    for language in ("en", "fr"):
        terms = [line for lines in certificates(ROOT / "corpus" / language / "terms.csv") for line in lines]
        random.Random(0).shuffle(terms)
        texts += [terms[start : start + 4] for start in range(0, len(terms), 4)]
        texts += certificates(ROOT / "corpus" / language / "train.csv")
    counts: Counter[tuple[tuple[str, ...], bool]] = Counter()
    found_in: Counter[str] = Counter()
    for lines in texts:
        counts.update(seen := set(examples(lines)))
        found_in.update({name for names, _ in seen for name in names})
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {name: 1 for name in names if found_in[name] >= 3} for names, _ in counts
    )
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    model = LogisticRegression(
        l1_ratio=1, C=0.7, solver="liblinear", fit_intercept=False, tol=1e-3, random_state=0
    )
    weights = [count**0.7 * (NEW_LINE_WEIGHT if is_new else 1) for (_, is_new), count in counts.items()]
    model.fit(matrix, [is_new for _, is_new in counts], weights)
    named = zip(vectorizer.feature_names_, model.coef_[0])
    return {name: round(weight, 1) for name, weight in named if abs(weight) >= 0.25}


def measure(dev: str) -> None:
    texts = certificates(dev)
    new_lines = [pair for lines in texts for pair in pairwise(lines)]
    wrapped = [pair for lines in texts for line in lines for pair in wraps(line)]
    for name, pairs, expected in (("new lines", new_lines, 2), ("wraps", wrapped, 1)):
        right = sum(len(list(breaks.form_lines("\n".join(pair)))) == expected for pair in pairs)
        print(f"{name}: {right / len(pairs):.1%} of {len(pairs):,} are read as such")


if __name__ == "__main__":
    rows = [f"{name}\t{weight}\n" for name, weight in sorted(learn(sys.argv[1]).items())]
    heading = "# The log odds of a new line at |, from scripts/learn_breaks.py. -ing is a word's ending.\n"
    Path(breaks.__file__).with_suffix(".tsv").write_text(heading + "".join(rows), "utf-8")
    measure(sys.argv[2])
