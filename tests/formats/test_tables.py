import csv
import datetime
import io
import json
import re
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from spacy_icd10.errors import InputError
from spacy_icd10.formats import packed

from .samples import records, saved, texts

ROWS = [
    ["id", "age", "line_a", "line_b", "part2"],
    ["007", "85", "Ménière’s disease", "Fall, at home", ""],
    ["007", "", "", "", ""],
    ["9", "3 months", 'Sepsis; "late"', "", "NA"],
]
EXPECTED = [
    ("007", "Ménière’s disease\nFall, at home\nAge: 85"),
    ("007", ""),
    ("9", 'Sepsis; "late"\nAge: 3 months'),
]


def delimited(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("name", ["deaths.csv", "deaths.txt"])
def test_delimiters_and_encodings(tmp_path, name, delimiter, encoding):
    assert texts(saved(tmp_path, name, delimited(delimiter=delimiter), encoding)) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        delimited(lineterminator="\r"),
        delimited(quoting=csv.QUOTE_ALL),
        delimited([["Deaths, by cause"], ["Year", "2024"], [], *ROWS]),
        delimited([ROWS[0], [], ROWS[1], [""] * 5, ROWS[2], [" "], ROWS[3], []]),
        delimited([ROWS[0], ROWS[1], ROWS[0], ROWS[2], ROWS[3]]),
        delimited([ROWS[0], [*ROWS[1], ""], ["007"], ROWS[3]]),
        delimited().replace("Fall, at", "Fall,\nat"),
        "sep=;\r\n" + delimited(delimiter=";"),
        "\r\n".join("\t".join(row) for row in ROWS),
    ],
    ids=["cr", "quoted", "title", "blanks", "two headers", "ragged", "line break", "sep", "unquoted tsv"],
)
def test_untidy_files(tmp_path, content):
    assert texts(saved(tmp_path, "deaths.csv", content)) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    path = saved(tmp_path, "deaths.csv", "id,cause\n" + "1,sepsis\n" * 9000 + "2,Sjögren\n", encoding)
    assert texts(path)[-1] == ("2", "Sjögren")


def test_other_encodings_are_named(tmp_path):
    path = saved(tmp_path, "deaths.csv", "id,cause\n1,sepsis\n", "utf-16-le")
    with pytest.raises(InputError, match="--encoding"):
        records(path)
    assert texts(path, encoding="utf-16-le") == [("1", "sepsis")]
    with pytest.raises(InputError, match="Unknown encoding"):
        records(path, encoding="klingon")


def test_one_column_keeps_its_commas(tmp_path):
    path = saved(tmp_path, "deaths.csv", 'Cause of death\nSepsis, pneumonia\n"Fall, stairs"\n""\nCOPD; CHF\n')
    assert [text for _, text in texts(path)] == ["Sepsis, pneumonia", "Fall, stairs", "", "COPD; CHF"]


def test_plain_text_has_a_certificate_a_line(tmp_path):
    path = saved(tmp_path, "deaths.txt", 'Sepsis, pneumonia\n\n"Old" age, frailty\r\ncause\n')
    assert texts(path) == [("1", "Sepsis, pneumonia"), ("3", '"Old" age, frailty'), ("4", "cause")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('id,cause\n1,"secret\n2,stroke\n3,"fall"\n', "row 2: a quotation mark"),
        ('id,cause\n1,stroke\n2,"secret\n', "row 3: a quotation mark"),
        ("id,cause,age\n1,stroke,80\n2,secret,fall,80\n", "row 3: 4 cells under 3 headings"),
        ("001,85,secret\n002,70,stroke\n", "looks like data"),
        ("\n\n", "empty"),
        (b"\xd0\xcf\x11\xe0secret", "Save it as a plain .xlsx"),
        (b"PK\x03\x04secret", "not a readable .xlsx"),
        (b"PAR1secret", "not a readable Parquet"),
        ('{"cause": "stroke"}\n{"cause": secret}\n', "row 2: not valid JSON"),
        ('{"cause": ' + "[" * 200 + "]" * 200 + "}", "more than 100 deep"),
        ('{"cause": ' + "[" * 100_000, "more than 100 deep"),
    ],
    ids=range(11),
)
def test_refusals_name_the_cause_and_quote_nothing(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as error:
        records(saved(tmp_path, "deaths.csv", content))
    assert "deaths.csv" in str(error.value)
    assert "secret" not in str(error.value)


def test_workbook(tmp_path):
    path = workbook(tmp_path / "deaths.xlsx", Notes=[["Exported in May"]], Deaths=[["Deaths"], [], *ROWS])
    assert texts(path) == EXPECTED


def test_workbook_cells_are_read_as_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["ID", "Age", "Date of death", "Cause"])
    book.active.append([7, 85.0, datetime.datetime(2021, 3, 4), "Sepsis_x000D_\nshock", "a note"])
    book.active["A2"].number_format = "00000"
    book.save(tmp_path / "deaths.xlsx")
    assert texts(tmp_path / "deaths.xlsx") == [("00007", "Sepsis\nshock\nAge: 85\nYear: 2021")]


def test_two_sheets_of_certificates_need_a_choice(tmp_path):
    path = workbook(tmp_path / "deaths.xlsx", May=ROWS[:2], June=ROWS)
    with pytest.raises(InputError, match=r"May, June.*--sheet"):
        records(path)
    assert texts(path, sheet="june") == EXPECTED


def test_a_workbook_that_misstates_its_size_loses_no_row(tmp_path):
    with (
        zipfile.ZipFile(workbook(tmp_path / "a.xlsx", Deaths=ROWS)) as true,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as false,
    ):
        for name in true.namelist():
            false.writestr(name, re.sub(rb'dimension ref="[^"]*"', b'dimension ref="A1:C2"', true.read(name)))
    assert texts(tmp_path / "b.xlsx") == EXPECTED


def test_a_workbook_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(packed, "MAX_UNPACKED", 1000)
    with pytest.raises(InputError, match="unpacks to more than 1,000 bytes"):
        records(workbook(tmp_path / "deaths.xlsx", Deaths=ROWS))


def test_parquet_and_json(tmp_path):
    objects = [{key: cell for key, cell in zip(ROWS[0], row) if cell} for row in ROWS[1:]]
    pq.write_table(pa.table(list(zip(*ROWS[1:])), names=ROWS[0]), tmp_path / "deaths.parquet")
    assert texts(tmp_path / "deaths.parquet") == EXPECTED
    assert texts(saved(tmp_path, "a.jsonl", "\n".join(map(json.dumps, objects[::-1])))) == EXPECTED[::-1]
    assert texts(saved(tmp_path, "b.json", json.dumps(objects, indent=2))) == EXPECTED


def test_json_may_list_part_one(tmp_path):
    line = r'{"part1": ["Sepsis", null, "Fall \ud800"], "part2": ["COPD", "CHF"], "age": 85.0}'
    assert texts(saved(tmp_path, "a.jsonl", line)) == [("1", "Sepsis\n\nFall ?\nPart II: COPD; CHF\nAge: 85")]


def test_iris_lines_are_gathered_wherever_they_lie(tmp_path):
    content = "CERTIFICATEKEY,LineNb,TextLine\n02,0,Sepsis\n01,0,Stroke\n02,2,Fall\n02,5,COPD\n02,5,CHF\n"
    expected = [("02", "Sepsis\n\nFall\nPart II: COPD; CHF"), ("01", "Stroke")]
    assert texts(saved(tmp_path, "MedCod.csv", content)) == expected
    with pytest.raises(InputError, match="row 7: the line is not one of 0-4"):
        records(saved(tmp_path, "MedCod.csv", content + "01,9,Asthma\n"))


@pytest.mark.parametrize("labels", ["a b II", "1a 1b 2", "1 2 6", "Ia Ib Part2"])
def test_other_tables_of_lines(tmp_path, labels):
    rows = [["id", "line", "text"], *zip("111", labels.split(), ["Sepsis", "Fall", "COPD"])]
    assert texts(saved(tmp_path, "lines.csv", delimited(rows))) == [("1", "Sepsis\nFall\nPart II: COPD")]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.tuples(st.text(), st.text(',;\t"\r\n é')), max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_any_cells_are_read_back(tmp_path_factory, cells, delimiter, encoding):
    # With tabs as well as breaks, a quoted cell cannot be told from rows between stray quotation marks.
    assume(
        delimiter != "\t"
        or not any("\t" in "".join(pair) and re.search("[\r\n]", "".join(pair)) for pair in cells)
    )
    rows = [
        [str(number), *(cell.replace("\ufeff", "") for cell in pair)] for number, pair in enumerate(cells)
    ]
    content = delimited([["id", "line_a", "line_b"], *rows], delimiter=delimiter)
    path = saved(tmp_path_factory.getbasetemp(), "any.csv", content, encoding)
    assert [record.cells for record in records(path)] == rows
