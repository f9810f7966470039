"""English terms rendered as French, and the French lists that the project writes."""

import csv
from pathlib import Path
from random import Random

import pytest

from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.errors import InputError
from spacy_icd10.training.french_terms import Translator, in_french, read_glossary, respelled
from spacy_icd10.training.term_sources import Term

CORPUS = Path(__file__).parents[1] / "corpus" / "fr"
GLOSSARY = CORPUS / "glossary.tsv"
WHO = get_code_set("who")


def translated(texts):
    terms = [Term(text, ("R99",)) for text in texts]
    return [term.text for term in in_french(lambda _: iter(terms), str(GLOSSARY))(WHO)]


@pytest.mark.parametrize(
    ("english", "french"),
    [
        ("pancreatitis", "pancreatite"),
        ("leukaemia", "leucemie"),
        ("hemorrhagic", "hemorragique"),
        ("esophagitis", "oesophagite"),
        ("oesophagitis", "oesophagite"),
        ("ventricular", "ventriculaire"),
        ("intracranial", "intracranien"),
        ("hodgkin", "hodgkin"),
    ],
)
def test_regular_changes_of_spelling(english, french):
    assert respelled(english) == french


@pytest.mark.parametrize(
    ("english", "french"),
    [
        ("Chronic renal failure", "insuffisance renale chronique"),
        ("Failure renal chronic", "insuffisance renale chronique"),
        ("Crohn's disease of small bowel with abscesses", "maladie crohn de grele avec abces"),
        ("Guillain-Barré syndrome", "syndrome guillain barre"),
        ("chronic hepatitis B", "hepatite b chronique"),
        ("type 2 diabetes", "diabete type 2"),
        ("non Hodgkin lymphoma", "lymphome non hodgkin"),
        ("unspecified burns, unspecified", "brulure"),
    ],
)
def test_the_noun_comes_first_within_each_part(english, french):
    rows = "failure=insuffisance,disease=maladie,of=de,with=avec,small=petit,small bowel=grele,"
    rows += "abscesses=abces,diabetes=diabete,burn=brulure,unspecified="
    glossary = {row.split("=")[0]: [row.split("=")[1]] for row in rows.split(",")}
    assert Translator(glossary)(english) == french


def test_codes_are_kept_and_weights_scaled():
    terms = [Term("snake bite", ("T63.0", "X20"), 0.5), Term("unspecified", ("R99",))]
    (term,) = in_french(lambda _: iter(terms), str(GLOSSARY), 0.5)(WHO)
    assert term.text in ("morsure serpent", "piqure serpent")
    assert (term.codes, term.weight) == (("T63.0", "X20"), 0.25)


def test_every_choice_is_used_and_each_run_is_the_same():
    texts = ["kidney abscess"] * 30
    assert set(translated(texts)) == {"abces rein", "abces renale"}
    assert translated(texts) == translated(texts)


def test_a_word_that_the_glossary_lacks_is_never_lost():
    random, english = Random(0), list(read_glossary(GLOSSARY))
    texts = [" ".join(random.sample([*random.sample(english, 5), "whipple"], 6)) for _ in range(300)]
    assert [text.count("whipple") for text in translated(texts)] == [1] * 300


@pytest.mark.parametrize("row", ["kidney rein", "kidney\t", "kidney\trein |", "\trein"])
def test_a_broken_glossary_row_is_named(tmp_path, row):
    (tmp_path / "glossary.tsv").write_text(f"lung\tpoumon\n{row}\n", "utf-8")
    with pytest.raises(InputError, match="line 2: expected English, a tab and French"):
        read_glossary(tmp_path / "glossary.tsv")


def test_dev_shares_no_certificate_with_train():
    def texts(name):
        with (CORPUS / name).open(encoding="utf-8", newline="") as file:
            return {tuple(row[4:9]) for row in list(csv.reader(file))[1:]}

    assert not texts("train.csv") & texts("dev.csv")


def test_no_term_is_listed_twice_and_each_poisoning_has_its_external_cause():
    with (CORPUS / "terms.csv").open(encoding="utf-8", newline="") as file:
        rows = [(text, codes.split()) for text, codes in list(csv.reader(file))[1:]]
    assert len({text.lower() for text, _ in rows}) == len(rows)
    assert [text for text, codes in rows if "T36" <= codes[-1] < "T66"] == []
