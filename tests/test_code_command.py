import csv
import io
import json
import os
import re
import subprocess
import sys

import pandas as pd
import pytest
from formats.samples import ALIGNED, FHIR, NAME, RAW, SSN, ije_record, saved
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_icd10 import Coder, code_file
from spacy_icd10.certificate import MAX_LENGTH
from spacy_icd10.cli import main
from spacy_icd10.cli.options import read_options

ADDED = ["codes", "underlying_cause", "underlying_title", "confidence", "review", "model"]
ADDED += ["line_codes", "rule", "query"]
DEATHS = """\
ID,Age,Cause A,Cause B,Part II,County
007,85,Pneumonia,Lung cancer,,Cook
007,70,,,,Lake
9,sixtyish,Acute myocardial infarction,,Hypertension,=1+1
"""


@pytest.fixture
def deaths(tmp_path):
    return saved(tmp_path, "deaths.csv", DEATHS)


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main(["code", *map(str, arguments)])
        captured = capsys.readouterr()
        assert stop.value.code == status, captured.err
        return captured

    return run


def table(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_every_row_and_column_is_kept(run, deaths, coder):
    out, err = run(deaths)
    first, second, third = table(out)
    assert list(first) == [*DEATHS.splitlines()[0].split(","), *ADDED]
    assert (first["ID"], first["codes"], first["underlying_cause"]) == ("007", "J18.9 C34.9", "C34.9")
    assert "lung" in first["underlying_title"] and first["model"] == coder.name
    assert re.fullmatch(r"[01]\.\d{4}", first["confidence"])
    assert (second["codes"], second["underlying_cause"]) == ("", "") and second["review"]
    assert "I21.9" in third["codes"] and "age" in third["review"] and third["County"] == "'=1+1"
    assert err.splitlines()[:2] == [
        "Columns used: ID (id), Age (age), Cause A (line_a), Cause B (line_b), Part II (part2).",
        "Columns not used for coding: County.",
    ]
    assert len(err.splitlines()) == 3 and "Certificates: 3." in err


@pytest.mark.parametrize("suffix", ["tsv", "xlsx", "parquet", "jsonl"])
def test_other_outputs_hold_the_same_and_can_be_coded_again(run, deaths, suffix):
    output = deaths.with_suffix(f".{suffix}")
    run(deaths, "-o", output)
    out, err = run(output)
    assert [row["ID"] for row in table(out)] == ["007", "007", "9"]
    assert all(row[name] == row[f"input_{name}"] for row in table(out) for name in ("codes", "review"))
    assert "column codes is kept as input_codes" in err


def test_parquet_keeps_its_types(tmp_path):
    frame = pd.DataFrame(
        {"id": [1, 2], "dod": pd.to_datetime(["2020-01-02", None]), "cause": ["Sepsis", None]}
    )
    frame.to_parquet(tmp_path / "in.parquet")
    assert code_file(tmp_path / "in.parquet", tmp_path / "out.parquet").certificates == 2
    coded = pd.read_parquet(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(coded.drop(columns=ADDED), frame)
    assert coded["confidence"].dtype == "float64"


def test_docbin(run, deaths, nlp, tmp_path):
    run(
        deaths,
        "-o",
        deaths.with_suffix(".spacy"),
        "--overrides",
        saved(tmp_path, "o.csv", "lung cancer,C341"),
    )
    docs = list(DocBin().from_disk(deaths.with_suffix(".spacy")).get_docs(nlp.vocab))
    assert [doc.user_data["id"] for doc in docs] == ["007", "007", "9"]
    assert (set(docs[0].cats), docs[0]._.icd10_underlying) == ({"J18.9", "C34.1"}, "C34.1")


def test_long(run, deaths):
    rows = table(run(deaths, "--long").out)
    names = ("record", "code", "line", "words", "start", "end", "is_underlying")
    assert [tuple(row[name] for name in names) for row in rows[:3]] == [
        ("1", "J18.9", "line_a", "Pneumonia", "0", "9", "False"),
        ("1", "C34.9", "line_b", "Lung cancer", "0", "11", "True"),
        ("2", "", "", "", "", "", ""),
    ]


def test_overrides_win_and_are_marked(run, deaths, tmp_path):
    first, _, third = table(run(deaths, "--overrides", saved(tmp_path, "o.csv", "lung cancer,C341\n")).out)
    assert (first["underlying_cause"], first["overridden"], third["overridden"]) == ("C34.1", "C34.1", "")
    wrong = saved(tmp_path, "o.csv", "phrase,codes\nlung cancer,C34.7\n")
    assert "o.csv, row 2: in codes, C34.7" in run(deaths, "--overrides", wrong, status=1).err


def test_clef_submissions(run, tmp_path):
    aligned = run(saved(tmp_path, "aligned.csv", ALIGNED), "--to", "clef").out.splitlines()
    assert aligned[0] == ALIGNED.splitlines()[0]
    assert [line.rsplit(";", 1)[1] for line in aligned if line.startswith("007")] == ["A419", "J189", "I10"]
    assert run(saved(tmp_path, "raw.csv", RAW), "--to", "clef").out.splitlines() == [
        "DocID;YearCoded;LineID;Rank;StandardText;ICD10",
        "1;2012;1;1;sepsis;A419",
        "1;2012;6;1;hypertension;I10",
        "1;2013;1;1;lung cancer;C349",
    ]


@pytest.mark.parametrize("content", [ije_record(), FHIR], ids=["ije", "fhir"])
def test_names_reach_no_output(run, monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    out, err = run("-")
    assert "J18.9" in table(out)[0]["codes"]
    assert NAME not in out + err and SSN not in out + err


@pytest.mark.parametrize(("content", "place"), [(ije_record(), 16), (FHIR, 17)], ids=["ije", "fhir"])
def test_a_registrys_results_keep_their_positions(run, tmp_path, content, place):
    header, row = csv.reader(run(saved(tmp_path, "deaths", content)).out.splitlines())
    assert header[place : place + len(ADDED)] == ADDED and header[-1] == "date_of_death"
    assert row[place].startswith("A41.9 J18.9")


def test_void_rows_are_kept_and_need_no_review(run, tmp_path):
    lines = [ije_record(1), ije_record(1, void="1", line_a="???"), ije_record(2, age="1300")]
    out, err = run(saved(tmp_path, "deaths.ije", "\n".join(lines)))
    assert [row["void_reason"] for row in table(out)] == ["voided", "void", ""]
    assert err.splitlines()[-1] == "Certificates: 3. Accepted: 0. For review: 1. Void: 2."


def test_an_over_long_certificate_keeps_its_row(run, tmp_path):
    path = saved(tmp_path, "deaths.txt", "sepsis " * MAX_LENGTH + "\nLung cancer\n")
    first, second = map(json.loads, run(path, "--to", "jsonl").out.splitlines())
    assert first["review"] and (first["codes"], second["codes"]) == ("", "C34.9")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.csv", "missing.csv: No such file"),
        ("deaths.csv -o ./deaths.csv", "would overwrite an input"),
        ("deaths.csv -o link.csv", "would overwrite an input"),
        ("deaths.csv -o nowhere/out.csv", "out.csv: cannot be written"),
        ("deaths.csv -o .", "cannot be written"),
        ("deaths.csv -o out.xls", "Cannot write 'xls'"),
        ("deaths.csv -o out.spacy --long", "for tables"),
        ("deaths.csv --column age", "ROLE=NAME"),
        ("deaths.csv -c age=Age -c age=ID", "two columns for age"),
        ("deaths.csv -c part2=County -c part2=", "leaves it without one"),
        ("deaths.csv --format dbf", "Unknown format"),
    ],
)
def test_user_errors_are_one_line(run, deaths, monkeypatch, arguments, message):
    monkeypatch.chdir(deaths.parent)
    os.link(deaths, "link.csv")
    out, err = run(*arguments.split(), status=1)
    assert not out and err.count("\n") == 1 and message in err
    assert deaths.read_text() == DEATHS and len(list(deaths.parent.iterdir())) == 2


def test_a_model_that_is_not_there(run, deaths):
    assert "no_such_model" in run(deaths, "--model", "no_such_model", status=1).err.splitlines()[-1]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(
    st.lists(st.tuples(st.text(), st.sampled_from(["", " Sepsis ", "\nlung cancer,"]), st.text()), min_size=1)
)
def test_any_text_keeps_its_row_and_has_true_offsets(tmp_path_factory, parts):
    folder = tmp_path_factory.getbasetemp()
    lines = [json.dumps({"line_a": "".join(each), "age": each[0]}) for each in parts]
    code_file(saved(folder, "any.jsonl", "\n".join(lines)), folder / "long.jsonl", long=True)
    rows = [json.loads(line) for line in (folder / "long.jsonl").read_bytes().splitlines()]
    assert {row["record"]: row["line_a"] for row in rows} == dict(enumerate(map("".join, parts), 1))
    for row in rows:
        if row["code"]:
            assert row["line_a"][row["start"] : row["end"]].split() == row["words"].split()


def test_a_repeated_column_option_keeps_every_name():
    named = read_options(["part2=X", "age=A", "PART2=Y", "part2=X", "age=A"], None, None, None)["columns"]
    assert named == {"part2": ["X", "Y"], "age": "A"}


def test_an_unexpected_fault_prints_no_row(run, deaths, monkeypatch):
    monkeypatch.setattr(Coder, "summarize", lambda self, texts: int(texts[0]))
    err = run(deaths, status=1).err
    assert "(ValueError)" in err and "streams.py" in err and "Pneumonia" not in err


def test_a_console_that_lacks_a_character(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    with pytest.raises(SystemExit) as stop:
        main(["explain", "Sepsis é ≥ ş"])
    console.seek(0)
    shown = console.read()
    assert stop.value.code == 0 and "Sepsis é >= ?" in shown and "A41.9" in shown


def test_help_imports_nothing_heavy():
    script = (
        "import sys, spacy_icd10.cli; print({'spacy', 'numpy', 'pyarrow', 'openpyxl'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
