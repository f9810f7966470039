"""French text, and the French config on the invented sample and on a user's own code scheme."""

import csv
from pathlib import Path

import pytest
import spacy

from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.errors import InputError
from spacy_icd10.formats import read_coded
from spacy_icd10.text.grammar import get_grammar
from spacy_icd10.text.normalizer import TextNormalizer
from spacy_icd10.training import export, runs
from spacy_icd10.training.corpus import convert

ROOT = Path(__file__).parents[1]
CORPUS = ROOT / "corpus" / "fr"

FRENCH = TextNormalizer("fr", abbreviations=get_grammar("fr").abbreviations())


def forms(text, normalizer=FRENCH):
    return " ".join(word.form for word in normalizer(text).words)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("cancer de l'estomac", "CANCER ESTOMAC"),
        ("pneumopathie d’inhalation", "pneumopathie inhalation"),
        ("œdème du poumon", "OEDEME POUMON"),
        ("ARRÊT DU CŒUR", "arret coeur"),
        ("me\u0301tastases", "métastase"),
        ("insuffisance rénale aiguë", "insuffisance renale aigue"),
        ("AVC", "accident vasculaire cérébral"),
        ("diabète de type II", "diabete type 2"),
        ("fracture à la hanche", "fracture hanche"),
    ],
)
def test_two_spellings_are_one_term(one, other):
    assert FRENCH(one).key() == FRENCH(other).key()


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("lymphome non hodgkinien", "lymphome non hodgkinien"),
        ("diabète sans complication", "diabete sans complication"),
        ("hépatite A aiguë", "hepatite a aigue"),
        ("hépatite virale A", "hepatite virale a"),
        ("septicémie à streptocoque A invasive", "septicemie streptocoque a invasive"),
        ("hépatite C", "hepatite c"),
        ("pneumopathie à pneumocoque", "pneumopathie pneumocoque"),
        ("sepsis, pas de signe de cancer", "sepsis"),
    ],
)
def test_words_that_change_the_code_are_kept(text, wanted):
    assert forms(text) == wanted


def test_english_keeps_the_same_words_and_drops_the_possessive():
    english = TextNormalizer("en")
    assert forms("Non-Hodgkin’s lymphoma, hepatitis A", english) == "non hodgkin lymphoma , hepatitis a"


def test_an_elided_word_keeps_its_place_in_the_text():
    line = FRENCH("cancer de l'œsophage")
    assert [line.text[start:end] for start, end in line.offsets] == ["cancer", "œsophage"]


@pytest.mark.parametrize("name", ["train", "dev", "terms"])
def test_the_invented_files_hold_who_codes(name):
    assert all(record.codes for record in read_coded(CORPUS / f"{name}.csv", get_code_set("who")))


def train(file, folder, code_set, steps):
    corpus, config = folder / "train.spacy", ROOT / "configs" / "fr.cfg"
    convert(file, corpus, language="fr", code_set=code_set)
    terms = folder / "terms.csv"
    terms.write_text("line_a,gold_codes\ncholéra,A00.9\ntétanos,A35\n", "utf-8")
    overrides = runs.schedule(config, corpus, steps, 0, 0) | {
        "components.icd10_normalizer.code_set": code_set,
        "paths.terms": str(terms),
        "training.batcher.size": 24,
        "training.eval_frequency": 1000,
    }
    export.save(export.cleaned(runs.train(config, corpus, corpus, overrides)), folder / "model")
    return spacy.load(folder / "model")


def test_the_french_config_learns_the_sample_and_the_term_list(tmp_path):
    nlp = train(CORPUS / "train.csv", tmp_path, "who", 60)
    convert(CORPUS / "dev.csv", tmp_path / "dev.spacy", language="fr")
    assert runs.score(nlp, tmp_path / "dev.spacy")["f"] > 75
    doc = nlp("Arrêt cardiaque\nCholéra")
    assert [(ent.text, ent.label_) for ent in doc.ents] == [
        ("Arrêt cardiaque", "I46.9"),
        ("Choléra", "A00.9"),
    ]


def test_a_scheme_of_longer_codes_is_learned_as_written(tmp_path):
    causes = {"tétanos": "A35.000", "trismus": "A35.001", "phtisie": "A16.201", "vieillesse": "R54.000"}
    with (tmp_path / "own.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("line_a", "gold_codes"), *list(causes.items()) * 12])
    with pytest.raises(InputError, match=r"A35.000 is not in the 'who' code set"):
        convert(tmp_path / "own.csv", tmp_path / "own.spacy", language="fr")
    nlp = train(tmp_path / "own.csv", tmp_path, "custom", 40)
    assert {text: " ".join(nlp(text).cats) for text in causes} == causes
