"""French text, the shipped French pipeline, and the French config on a user's own code scheme."""

import csv
from pathlib import Path

import pytest
import spacy
import srsly

from spacy_icd10 import Certificate, Coder, __version__, code_file
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.errors import InputError
from spacy_icd10.formats import read_coded
from spacy_icd10.text.grammar import get_grammar
from spacy_icd10.text.normalizer import TextNormalizer
from spacy_icd10.text.words import term_key
from spacy_icd10.training import export, runs
from spacy_icd10.training.corpus import convert

ROOT = Path(__file__).parents[1]
CORPUS = ROOT / "corpus" / "fr"

GRAMMAR = get_grammar("fr")
NORMALIZER = TextNormalizer(GRAMMAR, GRAMMAR.abbreviations())


@pytest.fixture(scope="module")
def french():
    return spacy.load("fr_icd10")


def key(text):
    return term_key(GRAMMAR.words(" ".join(NORMALIZER(text)[0])))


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
    assert key(one) == key(other)


def test_an_elided_word_keeps_its_place_in_the_text():
    text = "cancer de l'œsophage"
    assert [text[start:end] for start, end in NORMALIZER(text)[1]] == ["cancer", "œsophage"]


@pytest.mark.parametrize("name", ["train", "dev", "terms"])
def test_the_invented_files_hold_who_codes(name):
    assert all(record.codes for record in read_coded(CORPUS / f"{name}.csv", get_code_set("who")))


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("ACR", "R09.2"),
        ("IDM", "I21.9"),
        ("AVC", "I64"),
        ("OAP", "I50.1"),
        ("AEG", "R53"),
        ("néo du sein", "C50.9"),
        ("pneumopathie d'inhalation", "J69.0"),
        ("PNEUMOPATHIE D INHALATION", "J69.0"),
        ("lymphome non hodgkinien", "C85.9"),
        ("hépatite A aiguë", "B15.9"),
        ("choc septique", "R57.2 A41.9"),
        ("septicémie, pas de signe de cancer", "A41.9"),
        ("embolie pulmonaire, antécédents familiaux de diabète", "I26.9"),
    ],
)
def test_causes_as_they_are_written(french, text, codes):
    assert " ".join(french(text).cats) == codes


@pytest.mark.parametrize("connector", ["suite à un", "dans un contexte de", "secondaire à un", "sur"])
def test_a_connector_leads_to_the_underlying_cause(french, connector):
    assert french(f"Embolie pulmonaire {connector} cancer du pancréas")._.icd10_underlying == "C25.9"


def test_a_plain_certificate_is_accepted_with_its_rule(french):
    (coding,) = Coder(french).code([Certificate(["Détresse respiratoire", "Cancer du poumon"], age=70)])
    assert (coding.underlying, coding.rule, coding.review) == ("C34.9", "SP3", [])
    assert coding.trace[0].startswith("SP3")


def test_a_file_with_french_columns_manners_and_intervals(tmp_path):
    (tmp_path / "deces.csv").write_text(
        "Cause immédiate;Due à;Circonstances apparentes du décès;Âge;Sexe\n"
        "Asphyxie;Pendaison;Suicide;45;H\n"
        "Pneumopathie;AVC il y a 4 ans;Mort naturelle;88;F\n",
        "cp1252",
    )
    code_file(tmp_path / "deces.csv", tmp_path / "codes.jsonl", model="fr_icd10")
    rows = list(srsly.read_jsonl(tmp_path / "codes.jsonl"))
    assert [row["underlying_cause"] for row in rows] == ["X70", "I69.4"]
    assert {row["model"] for row in rows} == {f"fr_icd10 {__version__}"}


def test_the_pipeline_is_small_enough():
    files = (ROOT / "fr_icd10" / "pipeline").rglob("*")
    assert sum(file.stat().st_size for file in files) <= 20_000_000


def test_a_scheme_of_longer_codes_is_learned_as_written(tmp_path):
    causes = {"tétanos": "A35.000", "trismus": "A35.001", "phtisie": "A16.201", "vieillesse": "R54.000"}
    rows = [(text, code, 30 + n) for n in range(12) for text, code in causes.items()]
    with (tmp_path / "own.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("line_a", "gold_codes", "age"), *rows])
    corpus, config = tmp_path / "own.spacy", ROOT / "configs" / "fr.cfg"
    with pytest.raises(InputError, match=r"A35.000 is not in the 'who' code set"):
        convert(tmp_path / "own.csv", corpus, language="fr")
    convert(tmp_path / "own.csv", corpus, language="fr", code_set="custom")
    overrides = runs.schedule(config, corpus, 40, 0, 0) | {
        "components.icd10_normalizer.code_set": "custom",
        "components.icd10_encoder_decoder.model.buckets": 1024,
        "initialize.components.icd10_normalizer.lexicon": None,
    }
    export.save(export.cleaned(runs.train(config, corpus, corpus, overrides)), tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    assert {text: " ".join(nlp(text).cats) for text in causes} == causes
    assert set(nlp.get_pipe("icd10_encoder_decoder").labels) == set(causes.values())
