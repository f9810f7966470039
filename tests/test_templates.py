import csv
from random import Random

import pytest
from conftest import ROOT

from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.errors import InputError
from spacy_icd10.training.templates import Templates, template_terms

US = get_code_set("us")


def expand(tmp_path, text):
    path = tmp_path / "events.txt"
    path.write_text(text)
    return {term.text: term.codes for term in template_terms(str(path), count=100)(US)}


def test_alternatives_names_and_values(tmp_path):
    text = """# A comment
$role = driver:5 | passenger:6
$drug = heroin:T40.1 | xanax:T42.4
V47.$role: $role hit [a] tree
$drug poisoning: $drug (toxicity|overdose)
"""
    assert expand(tmp_path, text) == {
        "driver hit tree": ("V47.5",),
        "driver hit a tree": ("V47.5",),
        "passenger hit tree": ("V47.6",),
        "passenger hit a tree": ("V47.6",),
        "heroin toxicity": ("T40.1", "X42"),
        "heroin overdose": ("T40.1", "X42"),
        "xanax toxicity": ("T42.4", "X41"),
        "xanax overdose": ("T42.4", "X41"),
    }


@pytest.mark.parametrize(
    ("line", "message"),
    [("W19: (fell", r"\) is missing"), ("W19: $fell", "has not been named"), ("fell", "neither a name")],
)
def test_a_fault_is_given_with_its_line(tmp_path, line, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        expand(tmp_path, f"\n{line}")


def test_the_events_have_valid_codes_and_are_the_same_each_time():
    file, chance = Templates(path := ROOT / "corpus/en/events.txt"), Random(0)
    codes = {code for each in file.templates * 20 for code in file.example(each, chance)[1]}
    assert {code for code in codes if US.convert(code) != code} == set()
    read = template_terms(str(path), count=3000)
    assert len(terms := list(read(US))) > 2500
    assert terms == list(read(US))
    assert list(read(get_code_set("custom"))) == []


@pytest.mark.parametrize(("name", "code_set"), [("terms", "us"), ("drugs", "us"), ("who_terms", "who")])
def test_each_wording_stands_once_with_valid_codes(name, code_set):
    with (ROOT / f"corpus/en/{name}.csv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    assert len({text for text, _ in rows}) == len(rows)
    assert all(get_code_set(code_set).in_use(code, None) for _, codes in rows for code in codes.split())
