import csv
import errno
import io
import json
import os
import stat
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_icd10.coding import written_line_codes
from spacy_icd10.errors import InputError
from spacy_icd10.formats.results import Layout, Result
from spacy_icd10.formats.writers import blocks, excel
from spacy_icd10.formats.writers.delimited import guarded
from spacy_icd10.formats.writing import TABLE_FORMATS, open_output, write_table

from .samples import records

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@A1", " =1", "\t=1", "{=1}", "http://example.org", "<r>x</r>"]


def write(path, rows, columns=("id", "text")):
    with open_output(path) as file:
        write_table(file, path.suffix[1:], columns, rows, [str] * len(columns))
    return path


@pytest.mark.parametrize("kind", TABLE_FORMATS)
def test_what_is_written_reads_back(tmp_path, kind):
    rows = [["007", 'a,"b"\rc\nd\x0b\té'], ["-5", "-"], ["1234567890123456789", "😀"]]
    assert [list(each.cells) for each in records(write(tmp_path / f"out.{kind}", rows))] == rows


def test_formulas_stay_text_in_csv(tmp_path):
    with write(tmp_path / "out.csv", [FORMULAS[:6]], ["=name"] * 6).open(newline="") as file:
        assert list(csv.reader(file)) == [["'=name"] * 6, ["'" + cell for cell in FORMULAS[:6]]]


def test_formulas_stay_text_in_a_workbook(tmp_path):
    sheet = openpyxl.load_workbook(write(tmp_path / "out.xlsx", [FORMULAS], FORMULAS)).active
    for row in sheet.iter_rows():
        assert [(cell.value, cell.data_type, cell.hyperlink) for cell in row] == [
            (text, "s", None) for text in FORMULAS
        ]


def test_a_full_sheet_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MAX_ROWS", 3)
    with pytest.raises(InputError, match="A sheet holds 3 rows"):
        write(tmp_path / "out.xlsx", [["1", "a"]] * 3)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", TABLE_FORMATS)
@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), InputError)],
)
def test_a_failure_leaves_the_earlier_file(tmp_path, kind, fault, raised):
    def rows():
        yield ["1", "a"]
        raise fault

    path = tmp_path / f"out.{kind}"
    path.write_text("earlier")
    with pytest.raises(raised):
        write(path, rows())
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("kind", TABLE_FORMATS)
def test_a_full_disk_is_named(kind):
    with pytest.raises(InputError, match="No space left"), open_output("/dev/full") as file:
        write_table(file, kind, ["text"], [[str(i**9)] for i in range(2000)], [str])


def test_a_replaced_file_keeps_its_permissions_and_links(tmp_path):
    path, link = tmp_path / "out.csv", tmp_path / "link.csv"
    path.touch(0o600)
    link.symlink_to(path)
    write(link, [])
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode), link.is_symlink()) == (
        "id,text\n",
        0o600,
        True,
    )


def test_a_system_without_nameless_files(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "O_TMPFILE", 0, raising=False)
    with open_output(tmp_path / "out.csv") as file:
        file.write(b"whole")
        assert not list(tmp_path.glob("*out.csv*"))
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "whole")]


def written(kind, columns, rows):
    write_table(file := io.BytesIO(), kind, columns, rows, [str] * len(columns))
    return file.getvalue()


AWKWARD = st.text(st.sampled_from("a1 ,;\"'\t\r\n=-+@%\\é\0"), max_size=6)


@given(st.integers(1, 3).flatmap(lambda n: st.lists(st.tuples(*[AWKWARD] * n), min_size=1, max_size=5)))
def test_delimited_text_is_what_the_csv_module_reads(rows):
    for kind, delimiter in (("csv", ","), ("tsv", "\t")):
        text = io.StringIO(written(kind, rows[0], rows[1:]).decode(), newline="")
        assert list(csv.reader(text, delimiter=delimiter)) == [list(map(guarded, row)) for row in rows]


@given(
    AWKWARD,
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(-1e30, 1e30)
    | AWKWARD
    | st.lists(AWKWARD | st.none()),
)
def test_json_lines_are_what_the_json_module_writes(name, value):
    expected = json.dumps({f"a{name}": value, "b": None}, ensure_ascii=False) + "\n"
    assert written("jsonl", [f"a{name}", "b"], [[value, float("nan")]]).decode() == expected


def test_a_workbook_keeps_its_types_across_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "MOST_ROWS", 2)
    cases = [
        (7, 7),
        (0.9312, 0.9312),
        (True, True),
        (None, None),
        (10**16, "10000000000000000"),
        (date(2024, 3, 1), datetime(2024, 3, 1)),
        (date(1899, 3, 1), "1899-03-01"),
        (" a & <b> ", " a & <b> "),
    ]
    content = written("xlsx", ["value", *"x" * 30], [[value, *[""] * 29, "end"] for value, _ in cases])
    sheet = openpyxl.load_workbook(io.BytesIO(content)).active
    assert [cell.value for cell in sheet["A"]] == ["value", *(shown for _, shown in cases)]
    assert (sheet["AE9"].value, sheet["A1"].font.b, sheet.freeze_panes) == ("end", True, "A2")


@pytest.mark.parametrize(
    ("line_codes", "text"),
    [
        ({"line_a": ["N18.9"], "line_b": ["I10", "E14.9"], "part2": ["J45.9"]}, "N18.9/I10 E14.9*J45.9"),
        ({"line_c": ["I10"], "line_a": ["N18.9"], "line_d": []}, "N18.9//I10"),
        ({"line_b": ["I10"]}, "/I10"),
        ({"part2": ["J45.9"]}, "*J45.9"),
        ({}, ""),
    ],
)
def test_line_codes_as_coders_write_them(line_codes, text):
    assert written_line_codes(line_codes) == text


def test_json_lines_have_keys_beside_the_text():
    queries = (("mode_of_dying", "What led to it?"), ("no_site", "Where?"))
    result = Result("I46.9", "I46.9", 0.51234, ("low confidence",), ("unsure",), "I46.9", "SP1", queries, "")
    layout = Layout("en 1", "jsonl", long=False, overrides=False)
    assert [(name, cell) for name, (cell,) in zip(layout.types, layout.columns([result]), strict=True)][
        3:
    ] == [
        ("confidence", 0.5123),
        ("review", "low confidence"),
        ("model", "en 1"),
        ("line_codes", "I46.9"),
        ("rule", "SP1"),
        ("query", "mode_of_dying: What led to it?; no_site: Where?"),
        ("review_keys", ["unsure"]),
        ("query_keys", ["mode_of_dying", "no_site"]),
    ]
