import csv
import random

import pytest

from spacy_icd10 import tabulate
from spacy_icd10.cli import main
from spacy_icd10.errors import InputError

CODED = """\
id,age,codes,underlying_cause,review
1,10-14,I21.9 I25.1 I10,I25.1,
2,10-14,I219,I219,low confidence
3,5-9,C34.9 J18.9,C34.9,
4,5-9,R99,R99,
5,5-9,,,no cause found
6,5-9,S72.0 W19,W19,
"""


@pytest.fixture
def coded(tmp_path):
    (tmp_path / "coded.csv").write_text(CODED)
    return tmp_path / "coded.csv"


def counts(rows):
    return [(row["group"], row["deaths"], row["accepted"], row["unreviewed"]) for row in rows]


def deaths(tmp_path, causes):
    lines = [f"{i},{code},{review}" for i, (code, review) in enumerate(causes)]
    (tmp_path / "deaths.csv").write_text("\n".join(["id,underlying_cause,review", *lines]))
    return tmp_path / "deaths.csv"


def test_underlying_causes_add_up_to_the_rows_read(coded):
    rows = tabulate(coded)
    assert counts(rows) == [
        ("II", 1, 1, 0),
        ("IX", 2, 1, 1),
        ("XVIII", 1, 1, 0),
        ("XX", 1, 1, 0),
        ("none", 1, 0, 1),
        ("total", 6, 4, 2),
    ]
    assert (rows[1]["percent"], rows[-1]["ill_defined_percent"]) == (33.3, 16.7)


def test_void_records_are_not_deaths(tmp_path, caplog):
    (tmp_path / "ije.csv").write_text("id,void,underlying_cause,review\n1,,I21.9,\n2,1,I21.9,\n3,0,I64,\n")
    assert counts(tabulate(tmp_path / "ije.csv")) == [("IX", 2, 2, 0), ("total", 2, 2, 0)]
    assert "are not counted: 1." in caplog.text
    assert tabulate(tmp_path / "ije.csv", columns={"void": ""})[-1]["deaths"] == 3


def test_a_death_is_mentioned_once_a_group(coded):
    assert {("IX", 2, 1, 1), ("X", 1, 1, 0), ("total", 6, 4, 2)} <= set(
        counts(tabulate(coded, count="mention"))
    )
    assert ("I21", 2, 1, 1) in counts(tabulate(coded, count="mention", level="category"))


def test_the_113_causes(coded):
    names = [row["name"] for row in tabulate(coded, level="113")]
    assert {"Acute myocardial infarction", "Falls"} <= set(names)
    assert ("other", 1, 1, 0) in counts(tabulate(coded, level="113", count="mention"))


def test_by_a_column(coded):
    totals = [(row["age"], row["deaths"]) for row in tabulate(coded, by="Age") if row["group"] == "total"]
    assert totals == [("5-9", 4), ("10-14", 2)]


def test_a_lone_small_count_hides_another(tmp_path):
    path = deaths(tmp_path, [("I10", "")] * 20 + [("C34.9", "")] * 7 + [("R99", "")] * 2)
    rows = tabulate(path, hide_below=5)
    assert [row["deaths"] for row in rows] == [None, 20, None, 29]
    assert [row["percent"] for row in rows] == [None, 69.0, None, 100.0]
    assert rows[-1]["ill_defined_percent"] is None


@pytest.mark.parametrize("seed", range(40))
def test_no_small_count_is_shown_or_left_as_a_difference(tmp_path, seed):
    choice = random.Random(seed)
    codes = choice.choices(["I10", "C34.9", "J18.9", "R99", ""], [9, 5, 2, 1, 1], k=choice.randint(1, 90))
    *rows, total = tabulate(
        deaths(tmp_path, [(code, choice.choice(["", "", "x"])) for code in codes]), hide_below=5
    )
    assert total["deaths"] == (len(codes) if len(codes) >= 5 else None)
    for column in ("deaths", "accepted", "unreviewed"):
        shown = [row[column] for row in rows if row[column] is not None]
        if total[column] is not None:
            shown += [total[column], total[column] - sum(shown)]
        assert not set(shown) & {1, 2, 3, 4}
    assert all((row["accepted"] is None) == (row["unreviewed"] is None) for row in rows)


def test_faults(tmp_path, coded):
    with pytest.raises(InputError, match="row 3: in underlying_cause, a value is not shaped"):
        tabulate(deaths(tmp_path, [("I10", ""), ("stroke", "")]))
    with pytest.raises(InputError, match="no column codes"):
        tabulate(deaths(tmp_path, []), count="mention")
    with pytest.raises(InputError, match="no column named 'county'"):
        tabulate(coded, by=["county"])
    with pytest.raises(InputError, match="Unknown level 'block'"):
        tabulate(coded, level="block")


def test_a_file_without_rows(tmp_path):
    assert counts(tabulate(deaths(tmp_path, []), by="id")) == [("total", 0, 0, 0)]


def test_command(coded, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["tabulate", str(coded), "--level", "category", "--by", "age"])
    first = next(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [first[name] for name in ("age", "group", "deaths", "percent")] == ["5-9", "C34", "1", "25"]
