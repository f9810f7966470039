"""Files as other programs write them give the clean file's certificates, or a message that says why not."""

import bz2
import gzip
import json
import lzma
import os
import sys
import zipfile

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
import xlwt

from spacy_icd10.errors import InputError
from spacy_icd10.formats import open_records, statistical
from spacy_icd10.formats.source import MAX_ROW

from .samples import records, saved, texts

FRAME = pd.DataFrame(
    {
        "id": ["a1", "a2", "a10"],
        "age": [85, 7, 101],
        "line_a": ["Septic shock", "Fall, at home", "Old age"],
        "line_b": ["Lung cancer", "", "Stroke"],
    }
)
EXPECTED = [
    ("a1", "Septic shock\nLung cancer\nAge: 85"),
    ("a2", "Fall, at home\nAge: 7"),
    ("a10", "Old age\nStroke\nAge: 101"),
]
CSV = FRAME.to_csv(index=False)
ROWS = [list(FRAME.columns), *FRAME.to_numpy().tolist()]


def as_r_writes(separator, names=True, quote='"'):
    def line(cells):
        return separator.join(
            f"{quote}{cell}{quote}" if isinstance(cell, str) else str(cell) for cell in cells
        )

    return "\n".join(line([str(i)] * bool(i and names) + row) for i, row in enumerate(ROWS)) + "\n"


LEFT_ALIGNED = ["".join(f"{cell!s:<{width}}" for cell, width in zip(row, (4, 5, 20, 20))) for row in ROWS]
TEXT_FILES = {
    "left.txt": "\n".join(LEFT_ALIGNED),
    "sql.rpt": "\n".join(
        [LEFT_ALIGNED[0], "--- ---- " + "-" * 19, *LEFT_ALIGNED[1:], "", "(3 rows affected)"]
    ),
    "right.txt": FRAME.to_string(index=False),
    "numbered.txt": FRAME.to_string(),
    "r.txt": as_r_writes(" "),
    "r_plain.txt": as_r_writes(" ", names=False),
    "r.csv": as_r_writes(","),
    "r.tsv": as_r_writes("\t", quote=""),
    "indexed.csv": FRAME.to_csv(),
    "tabs.xls": FRAME.to_csv(index=False, sep="\t"),
    "page.xls": "<html><body><table><tr><td>Deaths</table>" + FRAME.to_html() + "<p>Source: us</p>",
    "table.html": FRAME.to_html(index=False),
    "wrapped.json": json.dumps({"count": 3, "results": FRAME.to_dict("records")}),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    "by_id.json": FRAME.set_index("id").to_json(orient="index"),
    **{f"{way}.json": FRAME.to_json(orient=way) for way in ("columns", "index", "split", "table", "records")},
    "noted.csv": CSV + "\nSource: the registry, 2024, provisional, not final, at all\n* Ages are in years.\n",
}


@pytest.mark.parametrize("name", TEXT_FILES)
def test_tables_in_text(tmp_path, name):
    assert texts(saved(tmp_path, name, TEXT_FILES[name])) == EXPECTED


def test_r_escapes_its_quotation_marks(tmp_path):
    content = '"id" "cause"\n"1" 5 "A \\"bad\\" fall"\n"2" 6 NA\n'
    assert texts(saved(tmp_path, "r.txt", content)) == [("5", 'A "bad" fall'), ("6", "")]


def test_pandas_writes_dates_in_milliseconds(tmp_path):
    content = '{"cause":{"0":"Sepsis"},"dob":{"0":-315619200000},"dod":{"0":1583452800000}}'
    assert texts(saved(tmp_path, "deaths.json", content)) == [("1", "Sepsis\nAge: 60\nYear: 2020")]


def test_html_with_merged_cells_and_breaks(tmp_path):
    content = """<table><tr><th>id<th colspan=2>Part I<th>sex
    <tr><td>1<td>Sepsis<br>Crohn&#39;s
       disease<td>&nbsp;<td rowspan=2>F<tr><td>2<td>Stroke<td><b>Hypertension</b></table>"""
    expected = [("1", "Sepsis\nCrohn's disease\nSex: F"), ("2", "Stroke\nHypertension\nSex: F")]
    assert texts(saved(tmp_path, "deaths.xls", content)) == expected


def zipped(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def write_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Deaths")
    for i, row in enumerate(ROWS):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    book.save(path)


def zipped_workbook(path):
    FRAME.to_excel(path.with_suffix(".xlsx"), index=False)
    zipped(path, **{"deaths.xlsx": path.with_suffix(".xlsx").read_bytes()})


BINARY_FILES = {
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(CSV.encode("utf-16"))),
    "a.bz2": lambda path: path.write_bytes(bz2.compress(CSV.encode())),
    "a.xz": lambda path: path.write_bytes(lzma.compress(CSV.encode())),
    "a.zip": lambda path: zipped(path, **{"out/a.csv": CSV, "__MACOSX/._a.csv": "x", "README.txt": "x"}),
    "b.zip": zipped_workbook,
    "a.xls": write_xls,
    "a.ods": lambda path: FRAME.to_excel(path, index=False),
    "a.dta": lambda path: FRAME.to_stata(path, write_index=False),
    "b.dta": lambda path: FRAME.to_stata(path, version=118),
    "a.sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "a.xpt": lambda path: pyreadstat.write_xport(FRAME, path),
}


@pytest.mark.parametrize("name", BINARY_FILES)
def test_other_formats_whole_and_cut_short(tmp_path, name):
    BINARY_FILES[name](path := tmp_path / name)
    assert texts(path) == EXPECTED
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=name):
        records(path)


def test_a_long_statistical_file_gives_labels_for_its_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(statistical, "_MOST_BYTES", 1)
    frame = pd.DataFrame({"id": range(200), "cause": "Hanging", "manner": [3, None] * 100})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels={"manner": {3: "Suicide"}})
    assert texts(tmp_path / "a.sav") == [
        (str(i), "Hanging" + "\nManner: Suicide" * (1 - i % 2)) for i in range(200)
    ]


@pytest.mark.parametrize(("name", "library"), [("a.xls", "python_calamine"), ("a.sav", "pyreadstat")])
def test_a_missing_extra_is_named(tmp_path, monkeypatch, name, library):
    BINARY_FILES[name](tmp_path / name)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=r"en_icd10\[formats\]"):
        records(tmp_path / name)


def test_a_zip_of_several_tables_is_refused(tmp_path):
    zipped(tmp_path / "a.zip", **{"a.csv": CSV, "b.csv": CSV})
    with pytest.raises(InputError, match="holds 2 files"):
        records(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "0001 85 M Secret      Stroke\n0002 70 F Fall        Gout\n", "lined up"),
        ("a.txt", "000185MSECRET\n000270FFALL\n", "lined up"),
        ("a.txt", "id age cause\n1 85 Secret\n1000 7 Lung cancer\n", "separated with spaces"),
        ("a.xls", "<table><tr><td>cause<tr><td>Secret", "ends within a table"),
        ("a.xls", '<?xml version="1.0"?><Workbook><Table>Secret</Table></Workbook>', "is XML"),
        ("a.txt", '[["a1", "Secret"]]', "not a JSON object"),
        ("a.json", '{"id": 1, "cause": {"first": "Secret"}}', "cause holds an object"),
        ("a.csv", 'id,cause,age\n1,"Secret,80\n2,Fall,70\n3,Gout",60\n', "row 2: a quotation mark"),
        ("a.tsv", 'id\tcause\tage\n1\t"Secret\n2\tFall\n3\tGout"\n', "row 2: a quotation mark"),
    ],
)
def test_what_is_no_prose_and_no_clear_table_stops(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message) as error:
        records(saved(tmp_path, name, content))
    assert "secret" not in str(error.value).lower()


@pytest.mark.parametrize("header", ["id\tcause\tsex", "id\tsex\tcause"])
def test_stray_quotation_marks_in_a_tsv_are_text(tmp_path, header):
    causes = ['"Sepsis', "Stroke", 'Fall from 6"', '"Gout']
    rows = [{"id": str(i), "sex": "F", "cause": cause} for i, cause in enumerate(causes)]
    lines = ["\t".join(row[name] for name in header.split("\t")) for row in rows]
    found = records(saved(tmp_path, "deaths.tsv", "\n".join([header, *lines])))
    assert [record.certificate.part1[0] for record in found] == causes


def test_a_tsv_may_quote_a_cell_of_several_lines(tmp_path):
    content = 'id\tline_a\tpart2\n1\t"Sepsis\nStroke"\t"COPD\nGout"\n2\tFall\t"COPD\nGout"\n'
    assert [text for _, text in texts(saved(tmp_path, "deaths.tsv", content))] == [
        "Sepsis\nStroke\nPart II: COPD;Gout",
        "Fall\nPart II: COPD;Gout",
    ]


def test_a_row_is_a_note_only_at_the_end_and_outside_the_causes(tmp_path):
    assert len(records(saved(tmp_path, "a.csv", "id,cause\n1,Sepsis\nNote: see the file\n2,Stroke\n"))) == 3
    assert len(records(saved(tmp_path, "a.csv", "cause,age\nStroke,80\nSource of sepsis unknown,\n"))) == 2


def workbook(path, rows, hidden=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if hidden:
        sheet = book.create_sheet("Old", 0)
        sheet.append(hidden)
        sheet.sheet_state = "hidden"
    book.save(path)
    return path


def test_a_hidden_sheet_and_a_note_are_passed_over(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [*ROWS, [], ["Figures for 2024 are provisional."]], hidden=ROWS[0])
    assert texts(path) == EXPECTED
    assert texts(path, sheet="Old") == []


def test_a_formula_without_a_value_stops_if_it_is_needed(tmp_path):
    assert texts(workbook(tmp_path / "a.xlsx", [["cause", "size"], ["Sepsis", "=LEN(A2)"]])) == [
        ("1", "Sepsis")
    ]
    with pytest.raises(InputError, match="row 2: in line_b, a formula has no saved value"):
        records(workbook(tmp_path / "a.xlsx", [["line_a", "line_b"], ["Sepsis", '=UPPER("stroke")']]))


def test_a_formula_gives_its_saved_value_but_not_a_placeholder(tmp_path):
    def with_value(value):
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["line_a", "line_b"])
            sheet.write(1, 0, "Sepsis")
            sheet.write_formula(1, 1, "=Z9", None, value)
        return tmp_path / "a.xlsx"

    assert texts(with_value("Stroke")) == [("1", "Sepsis\nStroke")]
    with pytest.raises(InputError, match="no saved value"):
        records(with_value(0))


@pytest.mark.skipif(os.name != "posix", reason="elsewhere an open file has a name until its process ends")
def test_no_temporary_file_has_a_name_that_could_outlive_the_process(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.setenv("SQLITE_TMPDIR", str(scratch))
    frame = pd.DataFrame({"id": range(1000), "line": "a", "text": "Sepsis " * 1000})
    (tmp_path / "a.gz").write_bytes(gzip.compress(frame.to_parquet()))
    with open_records(tmp_path / "a.gz") as found:
        assert next(iter(found)).id == "0"
        assert not list(scratch.iterdir())


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_long_file_with_cells_of_several_lines(tmp_path, end):
    causes = ["Sepsis, stroke" if i % 997 else f"Sepsis{end}Stroke" for i in range(6000)]
    content = end.join(["id,cause", *(f'{i},"{cause}"' for i, cause in enumerate(causes))])
    found = records(saved(tmp_path, "deaths.csv", content))
    assert [(record.row, record.cells[1]) for record in found] == list(enumerate(causes, 2))


@pytest.mark.parametrize(
    ("name", "first", "row"),
    [
        ("a.csv", "id,cause", "1,%s"),
        ("a.jsonl", '{"cause": "Gout"}', '{"cause": "%s"}'),
        ("a.txt", "Gout", "%s"),
    ],
)
def test_an_enormous_row_is_refused(tmp_path, name, first, row):
    with pytest.raises(InputError, match="row 2: longer than 16,000,000 characters"):
        records(saved(tmp_path, name, f"{first}\n{row % ('a' * MAX_ROW)}\n"))


def test_a_bad_byte_is_found_by_its_row(tmp_path):
    content = ("id,cause\n" + "1,Sjögren\n" * 9000).encode() + b"2,Sj\xf6gren\n3,Gout\n"
    with pytest.raises(InputError, match="row 9002: not UTF-8"):
        records(saved(tmp_path, "deaths.csv", content))
