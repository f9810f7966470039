"""Rebuild the selection rules' derived tables: Table D, and the rows mined from coded certificates.

    python scripts/mine_rules.py ../shared/data

Train the pipelines again afterwards: the selector and the confidence were fitted to the rules' answers.
"""

import sys
from pathlib import Path

from spacy_icd10.bridge.parsing import Parser, Vocabulary
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.mortality.edits import apply_edits
from spacy_icd10.text.grammar import get_grammar
from spacy_icd10.training.coded_files import coded_files
from spacy_icd10.training.rule_tables import Example, write_mined_tables, write_table_d

FILES = {"us": ("us_2017_train", "us_infants_train"), "who": ("brazil_train",)}


def examples(folder: Path, name: str, convention: str) -> list[Example]:
    code_set = get_code_set(convention)
    parser = Parser(get_grammar("en"), code_set, Vocabulary({}))
    found = []
    for each in coded_files(str(folder), [(f"{name}.csv", convention)])(parser):
        if each.underlying:
            edited, _ = apply_edits(each.reading.mentions, each.reading.facts, code_set)
            found.append(Example(tuple(edited), each.reading.facts, each.underlying))
    return found


def main(data: Path) -> None:
    write_table_d(data / "nchs" / "tableD_2015.csv")
    write_mined_tables(
        {
            convention: {name: examples(data / "lines", name, convention) for name in names}
            for convention, names in FILES.items()
        }
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
