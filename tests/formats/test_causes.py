"""No cause is left unread, whether it stands in a column of its own or on a line within a cell."""

import logging

import pandas as pd
import polars as pl
import pytest

from spacy_icd10 import code_frame
from spacy_icd10.certificate import Form, slot_name
from spacy_icd10.coding import Passage
from spacy_icd10.errors import InputError
from spacy_icd10.formats import open_records

from .samples import NAME, records, saved, texts

ROW = "1,Sepsis,Pneumonia,Stroke,COPD,Diabetes"
CLEAN = "Sepsis\nPneumonia\nStroke\nPart II: COPD; Diabetes"


def read(tmp_path, content, **options):
    return [text for _, text in texts(saved(tmp_path, "deaths.csv", content), **options)]


@pytest.mark.parametrize(
    "header",
    [
        "id,Part I,,,Part II,",
        "id,Part I,Unnamed: 2,Unnamed: 3,Part II,Unnamed: 5",
        "id,Cause of death,,,Other significant conditions,",
        "id,Part I,,,Part II,\n,a,b,c,,",
        "id,Part I,,,Part II,\n,Line a,Line b,Line c,,",
        ",Part I,,,Part II,\nid,(a),(b),(c),1,2",
        "id,Cause of death,Consequence of 1,Consequence of 2,"
        "Other significant cause 1,Other significant cause 2",
        "id,Immediate cause,Consequence of 1,Consequence of 2,Part II a,Part II b",
        "id,Cause of Death,Due to 1,Due to 2,contributing_conditions,other_contributing_factors",
        "id,Primary Cause,Primary Cause Line A,Primary Cause Line B,Secondary Cause,Secondary Cause 2",
        "id,(a) Immediate cause,(b) Due to,(c) Underlying cause,II Other significant conditions,CauseOther",
        "id,Immediate cause,Antecedent cause 1,Antecedent cause 2,OtherSignifican,text_part2",
        "id,Immediate cause,Intermediate cause,Underlying cause,OSC,Contributing",
        "id,Immediate_Cause,Consequence_1,Consequence_2,Other_Sig_Cond,other_text",
        "id,I(a) Disease or condition directly leading to death,I(b) Other disease leading to I(a),"
        "I(c) Other disease leading to I(b),Part II,Part II 2",
        "N° de certificat,Cause immédiate,Due à,Cause initiale,Autres états morbides,Causes associées",
        "Identifiant,Partie I ligne a,Partie I ligne b,Partie I ligne c,Partie II,Partie II 2",
    ],
)
def test_every_column_of_causes_is_read(tmp_path, header):
    assert read(tmp_path, f"{header}\n{ROW}\n") == [CLEAN]


def test_numbered_columns_are_read_in_the_order_of_their_numbers(tmp_path):
    assert read(tmp_path, "Due to 2,Due to 1,Cause\nStroke,Pneumonia,Sepsis") == ["Sepsis\nPneumonia\nStroke"]


def test_a_primary_cause_that_repeats_its_lines_is_read_once(tmp_path):
    content = (
        "Primary Cause,Primary Cause Line A,Primary Cause Line B\nSEPSIS. STROKE,SEPSIS,STROKE\nCOPD,,\n"
    )
    content += "PNEUMONIA,VIRAL PNEUMONIA,\n"
    assert read(tmp_path, content) == ["SEPSIS\nSTROKE", "COPD", "PNEUMONIA\nVIRAL PNEUMONIA"]


@pytest.mark.parametrize("header", ["id,Part I,,,,Sex", "id,Cause,Interval,Due to,Interval,Sex"])
def test_intervals_between_the_lines(tmp_path, header):
    expected = "Sepsis\nStroke\nInterval a: 2 days\nInterval b: 3 years\nSex: F"
    assert read(tmp_path, f"{header}\n1,Sepsis,2 days,Stroke,3 years,F\n") == [expected]


def test_a_column_under_a_merged_heading_may_start_empty(tmp_path):
    assert (
        read(tmp_path, "id,Part I,,Age\n" + "1,Sepsis,,\n" * 600 + "2,Sepsis,Stroke,\n")[-1]
        == "Sepsis\nStroke"
    )


@pytest.mark.parametrize("empty_rows", [0, 1200])
@pytest.mark.parametrize(
    "name", ["Dx 2", "Underlying cause", "Cause of death", "ligne suivante", "Condition name"]
)
def test_an_unused_column_of_causes_stops_until_it_is_named_or_ignored(tmp_path, name, empty_rows):
    content = f"line_a,line_b,{name}\n" + "Sepsis,,\n" * empty_rows + "Sepsis,Pneumonia,Lung cancer\n"
    with pytest.raises(InputError, match=f"column {name} is not used.*--column line_c=") as error:
        read(tmp_path, content)
    assert "cancer" not in str(error.value)
    assert read(tmp_path, content, columns={"line_c": name})[-1] == "Sepsis\nPneumonia\nLung cancer"
    assert read(tmp_path, content, columns={"ignore": [name]})[-1] == "Sepsis\nPneumonia"


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("Notes", "Family was told"),
        ("Where", "Mercy Cancer Center"),
        ("City", "Sioux Fall"),
        ("All", "Sepsis due to stroke"),
        ("Cause category", "Cerebrovascular diseases"),
        ("underlying_title", "Cerebral infarction"),
        ("Official", "I64"),
    ],
)
def test_other_unused_columns_pass(tmp_path, name, cell):
    assert read(tmp_path, f"line_a,line_b,{name}\nSepsis,Stroke,{cell}\n") == ["Sepsis\nStroke"]


def test_part_two_may_be_named_in_several_columns(tmp_path):
    columns = {"line_a": "A", "part2": ["X", "Y"]}
    assert read(tmp_path, "A,X,Y\nSepsis,COPD,CHF\nFall,NA,CHF", columns=columns) == [
        "Sepsis\nPart II: COPD; CHF",
        "Fall\nPart II: CHF",
    ]
    with pytest.raises(InputError, match="Only one column can be line_a"):
        read(tmp_path, "A,X\nSepsis,COPD", columns={"line_a": ["A", "X"]})


@pytest.mark.parametrize(
    "cell",
    [
        "Sepsis\nPneumonia\nStroke\nPart II: COPD\nDiabetes",
        "Sepsis\r\n\r\nPneumonia\r\nStroke\r\nII. COPD\r\nDiabetes\r\n",
        "a) Sepsis\nb) Pneumonia\nc) Stroke\nPart II\nCOPD; Diabetes",
        "1a Sepsis\n1b Pneumonia\n1c Stroke\n2 COPD; Diabetes",
        "Part I: A. Sepsis\nB. Pneumonia\nC. Stroke\nOther significant conditions: COPD\nDiabetes",
    ],
)
def test_a_whole_certificate_in_one_cell(tmp_path, cell):
    assert read(tmp_path, f'id,cause\n1,"{cell}"\n') == [CLEAN]


def test_a_break_moves_later_lines_down_with_their_intervals(tmp_path):
    content = "line_a,interval_a,line_b,interval_b\n"
    content += '"Sepsis\nH. PYLORI ULCER","1 day\n1 month","Coronary artery\ndisease",years'
    (record,) = records(saved(tmp_path, "deaths.csv", content))
    assert record.certificate.part1 == ("Sepsis", "H. PYLORI ULCER", "Coronary artery disease")
    assert record.certificate.intervals == ("1 day", "1 month", "years")


def test_words_are_found_again_in_their_cells(tmp_path):
    cells = ["a) Sepsis\r\nb) Lung\ncancer", "Smoking", "No trauma\nCOPD", "Diabetes", "Fell\nat home"]
    content = "line_a,line_b,part2,Other conditions,injury\n" + ",".join(f'"{cell}"' for cell in cells)
    with open_records(saved(tmp_path, "deaths.csv", content)) as found:
        (record,) = found
        lines = Form(record.certificate.to_text()).lines

        def place(words):
            slot, line = next((slot, line) for slot, _, line in lines if words in line)
            start = line.index(words)
            return tuple(found.in_cell(record, Passage(slot_name(slot), start, start + len(words), words)))

        assert list(map(place, ["Sepsis", "Lung cancer", "Smoking", "COPD", "Diabetes", "at home"])) == [
            ("line_a", 3, 9, "Sepsis"),
            ("line_a", 14, 25, "Lung\ncancer"),
            ("line_b", 0, 7, "Smoking"),
            ("part2", 10, 14, "COPD"),
            ("part2", 0, 8, "Diabetes"),
            ("injury", 5, 12, "at home"),
        ]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_frames_are_read_as_files_are(nlp, make):
    def coded(**columns):
        frame = code_frame(make({name: [cell] for name, cell in columns.items()}), model=nlp)
        return frame["underlying_cause"][0]

    assert coded(line_a="Pneumonia", line_b="Lung cancer") == "C34.9"
    assert coded(cause="No evidence of trauma\nLung cancer") == "C34.9"
    assert coded(**{"Part I": "Pneumonia", "Unnamed: 1": "Lung cancer"}) == "C34.9"
    with pytest.raises(InputError, match="the column Dx2 is not used"):
        coded(line_a="Pneumonia", Dx2="Lung cancer")


@pytest.mark.parametrize(
    "first",
    [
        f"{NAME},Smith,Sepsis",
        f"{NAME},IA,Sepsis",
        f"{NAME},Cod,Sepsis",
        f"{NAME},ID,Old age",
        f"{NAME},1a,CVA",
    ],
)
@pytest.mark.parametrize("columns", [None, {"line_a": "Cause"}, {"line_a": "column 3"}])
def test_a_first_row_of_data_is_refused_and_never_quoted(tmp_path, caplog, first, columns):
    caplog.set_level(logging.INFO)
    path = saved(tmp_path, "deaths.csv", f"{first}\nAnn,Lee,Stroke\n")
    with pytest.raises(InputError) as error, open_records(path, columns=columns) as found:
        found.describe()
    assert NAME not in str(error.value) + caplog.text


def test_a_column_may_be_named_by_its_place(tmp_path):
    assert read(tmp_path, "Who,What\nAnn,Stroke\n", columns={"line_a": "column 2"}) == ["Stroke"]
