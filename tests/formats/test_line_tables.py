"""Tables with one row a line."""

import pytest

from spacy_icd10.errors import InputError
from spacy_icd10.formats import line_tables

from .samples import records, saved, texts

TWO = [("1", "Sepsis\nFall\nPart II: COPD; CHF"), ("2", "Stroke")]


def read(tmp_path, content):
    return texts(saved(tmp_path, "lines.csv", content.replace("|", "\n")))


@pytest.mark.parametrize(
    "content",
    [
        "id,part,line,text|1,I,1,Sepsis|1,I,2,Fall|1,II,1,COPD|1,II,2,CHF|2,I,1,Stroke",
        "id,Part,line,text|1,Part 1,a,Sepsis|1,Part 1,b,Fall|1,Part 2,,COPD|1,Part 2,,CHF|2,Part 1,a,Stroke",
        "id,part,text|1,1,Sepsis|1,1,Fall|1,2,COPD|1,2,CHF|2,1,Stroke",
        "id,part,text|1,1a,Sepsis|1,1b,Fall|1,2,COPD|1,2,CHF|2,1a,Stroke",
        "id,line,text|1,a,Sepsis|,b,Fall|,II,COPD|,II,CHF|2,a,Stroke|Source: the registry",
        "id,part,line,text|1,I,a,Sepsis|,,b,Fall|,II,a,COPD|,,b,CHF|2,I,a,Stroke",
        "id,Line type,cause|1,A,Sepsis|1,B,Fall|1,Other,COPD|1,Other,CHF|2,A,Stroke",
        "Numéro,Partie,Ligne,Texte|1,1,a,Sepsis|1,1,b,Fall|1,2,a,COPD|1,2,b,CHF|2,1,a,Stroke",
    ],
)
def test_parts_and_merged_ids(tmp_path, content):
    assert read(tmp_path, content) == TWO


@pytest.mark.parametrize(("column", "first", "second"), [("state", "MN", "WI"), ("county", "Cook", "Lake")])
def test_a_number_comes_again_in_another_place(tmp_path, column, first, second):
    content = f"id,{column},line,text|1,{first},a,Sepsis|1,{second},a,Stroke|1,{first},b,Fall|1,,II,COPD"
    assert read(tmp_path, content) == [("1", "Sepsis\nFall\nPart II: COPD"), ("1", "Stroke")]


def test_a_row_with_more_known_names_than_the_header_is_a_row(tmp_path):
    content = "id,state,part,text|1,IA,I,Sepsis|1,IA,II,COPD|2,IA,I,Stroke"
    assert read(tmp_path, content) == [("1", "Sepsis\nPart II: COPD"), ("2", "Stroke")]


def test_a_number_comes_again_in_another_year(tmp_path):
    content = "id,year,line,text|1,2020,a,Sepsis|2,2020,a,Gout|1,2021,a,Stroke|2,,b,Obesity"
    assert [text for _, text in read(tmp_path, content)] == [
        "Sepsis\nYear: 2020",
        "Gout\nObesity\nYear: 2020",
        "Stroke\nYear: 2021",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,line,text|1,a,Sepsis|1,b,Fall|1,a,Stroke", "row 4: two certificates seem to share an id"),
        ("id,sex,line,text|1,F,a,Sepsis|1,M,b,Fall", "its rows differ in sex"),
        ("id,line,text|1,a,Sepsis|,a,Stroke", "row 3: no id"),
        ("id,step,cause|1,1,Sepsis|1,2,Fall|2,1,Stroke", "step seems to number the lines"),
        ("id,age,cause|1,80,Sepsis|,,Fall|2,70,Stroke", "a cause and no id"),
        ("id,part,line,text|1,III,a,Sepsis", "neither I nor II"),
    ],
)
def test_lines_that_belong_to_no_one_certificate_stop(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_the_user_says_whether_a_column_numbers_the_lines(tmp_path):
    path = saved(tmp_path, "a.csv", "id,step,cause\n1,1,Sepsis\n1,2,Fall\n")
    assert texts(path, columns={"line": "step"}) == [("1", "Sepsis\nFall")]
    assert texts(path, columns={"line": ""}) == [("1", "Sepsis"), ("1", "Fall")]


def test_the_rows_of_one_id_are_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(line_tables, "_LARGEST", 1000)
    with pytest.raises(InputError, match="more rows share this id"):
        read(tmp_path, "id,line,text" + "|1,II,Gout" * 10)


def test_iris_codes_stand_for_their_line(tmp_path):
    content = "CertificateKey,LineNb,TextLine,CodeLine|1,0,Neumonía,J189|1,1,,G122(2Y) I10|1,5,Gout,"
    assert read(tmp_path, content) == [("1", "J189\nG122 I10\nPart II: Gout")]
    (record,) = records(tmp_path / "lines.csv", columns={"code_line": ""})
    assert record.certificate.part1[0] == "Neumonía"
    assert read(tmp_path, "CertificateKey,LineNb,CodeLine|1,0,J189") == [("1", "J189")]
