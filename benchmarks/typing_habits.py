"""Scores the shipped pipeline on the dev file's natural deaths, typed in other ways.

python benchmarks/typing_habits.py [MODEL]
"""

import re
import sys
from collections.abc import Callable
from random import Random

import certificates
from certificates import LINES, PART1, Row

from spacy_icd10 import Coder
from spacy_icd10.codes.scoring import Tally
from spacy_icd10.coding import named
from spacy_icd10.values import read_manner

random = Random(0)


def on_lines(change: Callable[[str], str]) -> Callable[[Row], Row]:
    return lambda row: row | {name: change(row[name]) for name in LINES if row[name]}


def slip(word: re.Match) -> str:
    """Drops, doubles or swaps a letter in one word of five."""
    text, at = word[0], random.randrange(len(word[0]) - 1)
    one, other = text[at : at + 2]
    slips = (other, one + one + other, other + one)
    return text[:at] + random.choice(slips) + text[at + 2 :] if random.random() < 0.2 else text


def on_one_line(row: Row) -> Row:
    return row | dict.fromkeys(LINES, "") | {"line_a": ", ".join(filter(None, map(row.get, LINES)))}


HABITS = {
    "as recorded": dict,
    "lower case": on_lines(str.lower),
    "no age or manner": lambda row: row | {"age": "", "manner": ""},
    "a slip in one long word of five": on_lines(lambda line: re.sub(r"[A-Z]{6,}", slip, line)),
    "a duration after each line of Part I": lambda row: (
        row
        | {
            name: f"{row[name]} - {random.randint(2, 20)} {random.choice(('days', 'hrs'))}"
            for name in PART1
            if row[name]
        }
    ),
    "all on one line": on_one_line,
}


def main(model: str = "en_icd10") -> None:
    coder = Coder(model)
    rows = [
        row
        for row in certificates.read(certificates.MINNESOTA / "dev.csv")
        if read_manner(row["manner"]) == "natural"
    ]
    for name, habit in HABITS.items():
        cases = list(map(named, coder.code_texts([certificates.text_of(habit(row)) for row in rows])))
        given = ([each.code for each in case.codes] for case in cases)
        tally = Tally(zip((row["gold_codes"].split() for row in rows), given))
        right = [row["gold_underlying"] == case.underlying for row, case in zip(rows, cases)]
        accepted = [ok for ok, case in zip(right, cases) if not case.review]
        print(
            f"{name:40} F {tally.micro().f:.2f}, underlying {sum(right) / len(rows):.1%},",
            f"accepted {len(accepted) / len(rows):.1%} at {sum(accepted) / max(len(accepted), 1):.1%}",
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
