import csv

import pytest
import spacy
from conftest import ROOT

from spacy_icd10 import adapt, evaluate
from spacy_icd10.errors import InputError

# One code of the set, and one of the office's own.
CONVENTION = {"J18.9": "J18.0", "I10": "I10.1"}


def recoded(name, folder):
    with (ROOT / "corpus/en" / name).open(encoding="utf-8") as file:
        rows = list(csv.reader(file))
    with (folder / name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [*row[:-2], *(" ".join(CONVENTION.get(code, code) for code in cell.split()) for cell in row[-2:])]
            for row in rows
        )
    return folder / name


def test_an_offices_convention_is_followed_and_the_rest_is_kept(tmp_path, nlp):
    adapt(recoded("train.csv", tmp_path), tmp_path / "office", model=nlp, epochs=3)
    office = spacy.load(tmp_path / "office")
    doc = office("Pneumonia\nPart II: hypertension")
    assert (set(doc.cats), doc._.icd10_underlying) == ({"J18.0", "I10.1"}, "J18.0")
    assert set(office("Cholera\nPart II: glioblastoma").cats) == {"A00.9", "C71.9"}
    assert evaluate(recoded("dev.csv", tmp_path), model=office)["micro"]["f"] > 95
    assert list(nlp("Pneumonia").cats) == ["J18.9"]


def test_a_handful_of_corrections_breaks_nothing(tmp_path, nlp):
    (tmp_path / "few.csv").write_text("line_a,gold_codes,gold_underlying\nThe grey wobbles,G25.9,G25.9\n")
    office, dev = adapt(tmp_path / "few.csv", tmp_path / "office", model=nlp), ROOT / "corpus/en/dev.csv"
    assert list(office("the grey wobbles").cats) == ["G25.9"]
    assert evaluate(dev, model=office)["micro"]["f"] > evaluate(dev, model=nlp)["micro"]["f"] - 1


def test_a_phrase_may_be_recoded_and_its_codes_other_phrases_stay(tmp_path, nlp):
    rows = "".join(f"{age},Cardiopulmonary arrest,R09.2\n" for age in range(70, 76))
    (tmp_path / "few.csv").write_text("age,line_a,gold_codes\n" + rows)
    office = adapt(tmp_path / "few.csv", tmp_path / "office", model=nlp)
    texts = ("Cardiopulmonary arrest", "Cardiac arrest", "Asystole")
    assert [list(nlp(text).cats) for text in texts] == [["I46.9"]] * 3
    assert [list(office(text).cats) for text in texts] == [["R09.2"], ["I46.9"], ["I46.9"]]


def test_repeated_rows_put_no_word_in_the_pipeline(tmp_path, nlp):
    rows = "".join(f"{n},Pneumonia at Quillfeather,J18.9\n" for n in range(5))
    rows += "".join(f"same,Sepsis at Thistlewick ward {n},A41.9\n" for n in range(5))
    (tmp_path / "few.csv").write_text("id,line_a,gold_codes\n" + rows)
    adapt(tmp_path / "few.csv", tmp_path / "office", model=nlp, epochs=1)
    content = b"".join(
        path.read_bytes() for path in (tmp_path / "office").rglob("*") if path.is_file()
    ).lower()
    assert b"quillfeath" not in content and b"thistlewick" not in content
    adapt(tmp_path / "few.csv", tmp_path / "office", model=nlp, epochs=1)  # its own output may be replaced


@pytest.mark.parametrize(("first", "second"), [("J18.9", "F03"), ("Pneumonia", "Dementia")])
def test_a_file_with_only_the_underlying_cause_teaches_the_selector(tmp_path, nlp, first, second):
    rows = "".join(f"{age},{first},{second},J18.9\n" for age in range(60, 100) for _ in range(3))
    (tmp_path / "office.csv").write_text("age,line_a,line_b,gold_underlying\n" + rows)
    office, text = (
        adapt(tmp_path / "office.csv", tmp_path / "office", model=nlp),
        f"{first}\n{second}\nAge: 80",
    )
    assert nlp(text)._.icd10_underlying == "F03"
    assert (office(text)._.icd10_underlying, office(text)._.icd10_rule) == ("J18.9", "learned")


@pytest.mark.parametrize("name", ["notes.txt", "config.cfg", "meta.json"])
def test_a_folder_of_other_files_is_not_written_over(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="is not a pipeline"):
        adapt(ROOT / "corpus/en/dev.csv", tmp_path)


def test_a_pipeline_that_adapt_did_not_make_is_not_written_over(tmp_path, nlp):
    nlp.to_disk(tmp_path)
    with pytest.raises(InputError, match="is not a pipeline that this command made"):
        adapt(ROOT / "corpus/en/dev.csv", tmp_path, model=tmp_path)
