"""The rules' tables, and how the derived ones are built."""

import random
import re

import pytest

from spacy_icd10.certificate import PART2, Facts
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.mortality.mentions import Mention
from spacy_icd10.mortality.rules.rulebook import Link, Sequence
from spacy_icd10.mortality.rules.tables import Codes, read_table
from spacy_icd10.training.rule_mining import Example, Miner
from spacy_icd10.training.rule_tables import TABLES, write_mined_tables, write_table_d

LINK_TABLES = ("links", "specificity", "obvious_causes", "mined_links")
ITEM = re.compile(r"!?(@[a-z_]+|[A-Z]\d\d(\.\d)?(-[A-Z]\d\d(\.\d)?)?(:\d+)?)")


@pytest.mark.parametrize(
    ("written", "inside", "outside"),
    [
        ("I21", "I21 I21.9 I21.901", "I20.9 I22"),
        ("I20-I25.1 A00", "A00.9 I20 I24.9 I25.1", "I25.2 A01"),
        ("E10-E14:29", "E10.2 E14.9", "E10.1 E14"),
        ("R00-R99 !R57.2 !R95", "R57.1 R57.8 R96", "R57.2 R95.9"),
        ("@hiv R75 !B24", "B20.0 R75", "B24"),
    ],
)
def test_sets_of_codes(written, inside, outside):
    assert all(code in Codes(written) for code in inside.split())
    assert not any(code in Codes(written) for code in outside.split())


def test_sets_of_codes_agree_with_plain_sets():
    rng = random.Random(0)
    for _ in range(300):
        items, expected = [], set()
        for _ in range(rng.randint(1, 6)):
            first, last = sorted(rng.choices(range(20), k=2))
            sign = rng.choice(["", "", "!"])
            items.append(f"{sign}A{first:02}-A{last:02}")
            (expected.difference_update if sign else expected.update)(range(first, last + 1))
        found = Codes(" ".join(items))
        assert {n for n in range(20) if f"A{n:02}.5" in found} == expected


def test_every_row_is_well_formed_and_names_its_source():
    links = [Link(*row) for name in LINK_TABLES for row in read_table(name)]
    sequences = [Sequence(*row) for name in ("sequences", "mined_sequences") for row in read_table(name)]
    cells = [cell for row in links for cell in (row.subject, row.others)]
    cells += [cell for row in sequences for cell in row[:2]] + [row[1] for row in read_table("lists")]
    assert [item for cell in cells for item in cell.split() if not ITEM.fullmatch(item)] == []
    assert all(Codes(cell).bounds for cell in cells)
    for row in links + sequences:
        assert row.convention in ("us", "who", "both")
        assert re.fullmatch(r"\d\.\d.*|volume 1|written|(mined|read) from( \w+_train)+", row.source)
    for row in links:
        assert row.step in ("SP6", "M1", "M2", "M4") and row.place in ("with", "after", "beneath", "causing")
        if re.fullmatch(r"\+?[A-Z].*", row.result):
            assert get_code_set("us" if row.convention == "us" else "who").convert(row.result.lstrip("+"))


def test_the_tables_are_small():
    assert sum(path.stat().st_size for path in TABLES.iterdir()) < 1e6


def test_table_d_is_written_as_ranges(tmp_path):
    source = tmp_path / "d.csv"
    source.write_text("A000,A000,A001,,0\nA001,A000,,,0\nA001,A001,,M,1\nB24,B24,,,0\nB2400,A000,,,0\n")
    write_table_d(source, tmp_path)
    assert (tmp_path / "table_d.tsv").read_text().splitlines()[2:] == ["A00.0 A00.1\tA00.0-A00.1", "B24\tB24"]


def test_the_shipped_table_d_is_nchss(shared_data, tmp_path):
    write_table_d(shared_data / "nchs/tableD_2015.csv", tmp_path)
    assert (tmp_path / "table_d.tsv").read_text() == (TABLES / "table_d.tsv").read_text()


def examples(part1, part2, official, count):
    mentions = (*(Mention(code, n, n) for n, code in enumerate(part1.split())), Mention(part2, PART2, PART2))
    return [Example(mentions, Facts(), official)] * count


def test_a_row_is_mined_from_three_certificates_and_not_from_two():
    assert Miner("us", {"office_train": examples("L40.9", "M45", "M45", 2)}).mine() == []
    assert Miner("us", {"office_train": examples("L40.9", "M45", "M45", 3)}).mine() == [
        Link("L40.9", "SP6", "after", "M45", "other", "us", "mined from office_train")
    ]


def test_a_row_that_spoils_too_many_is_not_mined():
    mixed = examples("L40.9", "M45", "M45", 5) + examples("L40.9", "M45", "L40.9", 3)
    assert Miner("us", {"office_train": mixed}).mine() == []


@pytest.mark.parametrize(
    "case", [("I21.9 E11.9", "R54", "E11.9"), ("I50.0", "I10", "I50.0"), ("C78.7", "R54", "C78.7")]
)
def test_no_row_is_mined_against_volume_2(case):
    assert Miner("who", {"office_train": examples(*case, 50)}).mine() == []


def test_the_mined_tables_are_written(tmp_path):
    write_mined_tables({"us": {"office_train": examples("L40.9", "M45", "M45", 12)}}, tmp_path)
    assert (
        "L40.9\tSP6\tafter\tM45\tother\tus\tmined from office_train"
        in (tmp_path / "mined_links.tsv").read_text()
    )
