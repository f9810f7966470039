import csv
import errno
import stat
from pathlib import Path

import openpyxl
import pytest

from spacy_icd10.errors import InputError
from spacy_icd10.formats.writers import excel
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
        assert [(cell.value.rstrip(), cell.data_type, cell.hyperlink) for cell in row] == [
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
