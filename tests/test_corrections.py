"""Merging a coder's decisions, also after a spreadsheet has opened and saved them."""

import csv

import pytest
from formats.samples import saved

from spacy_icd10 import code_file
from spacy_icd10.errors import InputError
from spacy_icd10.formats.resaved import same_id, same_text

DEATHS = """\
ID,Age,Cause A,Cause B,Part II
007,85,Pneumonia,Lung cancer,
007,70,,,
9,sixtyish,Acute myocardial infarction,,Hypertension
"""
DECISIONS = "row,id,line_a,line_b,part2,gold_codes,gold_underlying,decision\n"


@pytest.fixture
def merged(tmp_path):
    def merged(decisions, deaths=DEATHS, encoding="utf-8", **options):
        corrections = saved(tmp_path, "corrections.csv", decisions, encoding)
        code_file(
            saved(tmp_path, "deaths.csv", deaths), tmp_path / "out.csv", corrections=corrections, **options
        )
        with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return merged


def test_decisions_are_merged(merged):
    decisions = (
        DECISIONS + "1,7,Pneumonia,Lung  cancer,,J18.9 C34.9,C34.9,accepted\n2,007,,,,R99,R99,corrected"
    )
    first, second, third = merged(decisions)
    assert list(first)[-5:] == ["model", "decision", "line_codes", "rule", "query"]
    assert (first["decision"], first["review"], third["decision"]) == ("accepted", "", "")
    assert first["confidence"] and first["rule"] != "coder" and third["review"]
    names = ("codes", "underlying_cause", "confidence", "review", "decision", "rule")
    assert [second[name] for name in names] == ["R99", "R99", "", "", "corrected", "coder"]
    assert "ill-defined" in second["underlying_title"]
    assert merged(decisions, long=True)[2]["source"] == "correction"


def test_a_code_that_the_coder_removed_leaves_the_line_codes(merged):
    first = merged(DECISIONS + "1,007,Pneumonia,Lung cancer,,J18.9,J18.9,corrected")[0]
    assert (first["codes"], first["rule"]) == ("J18.9", "coder") and "C34.9" not in first["line_codes"]


def test_a_download_that_excel_saved_in_another_locale(merged):
    deaths = "id,age,cause\n123456789012,5-9,- sepsis\n0042,85.5,Crohn’s disease ≥ 2 années\n"
    decisions = """\
row;id;age;sex;manner;year;line_a;line_b;part2;injury;gold_codes;gold_underlying;decision\r
2;42;85,5;;;;Crohn’s disease ? 2 années;;;;K50.0;K50.0;corrected\r
1;1,23457E+11;09. Mai;;;;'- sepsis;;;;A40.9;A40.9;corrected\r
;;;;;;;;;;;;\r
"""
    assert [row["codes"] for row in merged(decisions, deaths, "cp1252")] == ["A40.9", "K50.0"]


def test_a_decision_on_a_cell_with_several_lines(merged):
    deaths = 'id,cause\n1,"Sepsis\nPneumonia"\n2,"a) Sepsis\nb) Pneumonia"\n'
    decisions = "1,1,Sepsis Pneumonia,,,J15.9,J15.9,corrected\n2,2,a) Sepsis b) Pneumonia,,,J13,J13,corrected"
    rows = merged(DECISIONS + decisions, deaths)
    assert [(row["codes"], row["review"]) for row in rows] == [("J15.9", ""), ("J13", "")]


def test_a_decision_on_fewer_columns_than_are_read_stays_in_review(merged, caplog):
    first = merged(DECISIONS + "1,007,Pneumonia,,,J15.9,J15.9,corrected")[0]
    assert (first["codes"], first["review"]) == ("J15.9", "decided on part of the text")
    assert "Certificate 1 has more text than the coder saw" in caplog.text


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        ("2,8,,,,R99,R99,accepted", "certificate 2 has another id"),
        ("2,007,Stroke,,,R99,R99,accepted", "certificate 2 has another text"),
        ("1,007,,,,R99,R99,accepted", "certificate 1 has another text"),
        ("1,007,Lung cancer,Pneumonia,,R99,R99,accepted", "certificate 1 has another text"),
        ("1,007,Pneumonia,,Lung cancer,R99,R99,accepted", "certificate 1 has another text"),
        ("4,007,,,,R99,R99,accepted", "there is no certificate 4"),
        ("0,007,,,,R99,R99,accepted", "not a certificate's position"),
        ("2,007,,,,R99,R99,maybe", "neither accepted nor corrected"),
        ("2,007,,,,S72.0,S72.0,corrected", "S72.0 may not be an underlying cause"),
    ],
)
def test_wrong_decisions_are_refused(merged, tmp_path, decision, message):
    with pytest.raises(InputError, match=f"corrections.csv, row 2: .*{message}"):
        merged(DECISIONS + decision)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("after", "before", "same"),
    [
        ("7", "007", True),
        ("7", "7.0", True),
        ("1.2E+11", "123456789012", True),
        ("1,23457E+11", "123456789012", True),
        ("1.23457E+11", "123458789012", False),
        ("1234567890123450000", "1234567890123456789", True),
        ("123456789012345", "123456789012346", False),
        ("1.20E+04", "12E3", True),
        ("1E+999", "1", False),
        ("2024.1", "2024.10", True),
        ("Mar-24", "2024-03", True),
        ("2-Jan", "1-2", True),
        ("3/1/2024", "2024-03", True),
        ("05.01.2024", "2024-01-05", True),
        ("Apr-24", "2024-03", False),
        ("24-0013", "24-0012", False),
        ("2-1", "1-2", False),
        ("'-a1", "-a1", True),
        ("TRUE", "true", True),
        ("70", "7", False),
        ("", "7", False),
    ],
)
def test_ids_after_a_spreadsheet(after, before, same):
    assert same_id(after, before) is same


@pytest.mark.parametrize(
    ("after", "before", "same"),
    [
        ("'- sepsis", "- sepsis", True),
        ("Alzheimer's", "Alzheimer’s", True),
        ("Behcet", "Behçet", True),
        ("?-thalassemia", "β-thalassemia", True),
        ("α-thalassemia", "β-thalassemia", False),
        ("Hepatitis B", "Hepatitis C", False),
    ],
)
def test_text_after_a_spreadsheet(after, before, same):
    assert same_text(after, before) is same
