"""The underlying cause that the shipped pipeline gives whole certificates. The cases are model-labelled.

A certificate is written with / between lines, * before Part II and ^ before the injury description.
"""

import csv

import pytest

from spacy_icd10 import Coder, code_file

MOTHER = {"age": 29, "sex": "F", "pregnancy": "within 42 days"}
PREGNANT = MOTHER | {"pregnancy": "pregnant"}


@pytest.fixture(scope="module")
def who(nlp):
    return Coder(nlp, code_set="who").nlp


def certificate(text, manner="natural", **facts):
    text = text.replace(" / ", "\n").replace(" * ", "\nPart II: ").replace(" ^ ", "\nInjury: ")
    return text + "".join(f"\n{name}: {value}" for name, value in {"manner": manner, **facts}.items())


def test_each_line_keeps_its_own_codes_beside_the_merged_ones(nlp):
    doc = nlp(certificate("Chronic kidney disease / Hypertension * asthma"))
    assert doc._.icd10_line_codes == {"line_a": ["N18.9"], "line_b": ["I10"], "part2": ["J45.9"]}
    assert set(doc.cats) == {"I12.0", "J45.9"}


@pytest.mark.parametrize(
    ("text", "facts", "cause"),
    [
        ("Sepsis / Pneumonia / Lung cancer", {}, "C34.9"),
        ("Myocardial infarction * prostate cancer", {}, "I21.9"),
        ("Prostate cancer * myocardial infarction", {}, "C61"),
        ("Cardiac arrest * Alzheimer's disease", {}, "G30.9"),
        ("J18.9 / G12.2", {}, "G12.2"),
        ("Pneumonia / COVID-19", {}, "U07.1"),
        # Causes that few training certificates have
        ("Heart failure / Chagas disease", {}, "B57.2"),
        ("Pneumonia / Chickenpox", {}, "B01.2"),
        ("Renal failure / Leptospirosis", {}, "A27.9"),
        ("Septic shock / Typhoid perforation", {}, "A01.0"),
        ("Pulmonary tuberculosis / HIV", {}, "B20.0"),
        ("Cryptococcal meningitis / RVD", {}, "B20.5"),
        ("Variceal bleed / ALD", {"age": 57}, "K70.9"),
        ("Ruptured appendicitis with peritonitis", {}, "K35.2"),
        ("Hypertension, pulmonary", {}, "I27.2"),
        # Mothers and infants
        ("Pulmonary embolism", MOTHER, "O88.2"),
        ("Hypovolaemic shock / Post-partum haemorrhage", MOTHER, "O72.1"),
        ("PPH", MOTHER, "O72.1"),
        ("Falciparum malaria", PREGNANT, "O98.6"),
        ("Sepsis", {"age": "5 days"}, "P36.9"),
        ("Respiratory distress syndrome / Prematurity", {"age": "2 days"}, "P22.0"),
        ("Fresh stillbirth", {"age": "0 days"}, "P95"),
        # Late effects
        ("Aspiration pneumonia / Stroke 10 years ago", {}, "I69.4"),
        ("Pneumonia (3 days) / Stroke (4 years)", {}, "I69.4"),
        ("Pneumonia / Old stroke", {}, "I69.4"),
    ],
)
def test_natural_deaths_in_either_code_set(nlp, who, text, facts, cause):
    assert [each(certificate(text, **facts))._.icd10_underlying for each in (nlp, who)] == [cause, cause]


@pytest.mark.parametrize(
    ("text", "us_code", "who_code"),
    [
        ("Atrial fibrillation", "I48", "I48.9"),
        ("Cancer", "C80", "C80.9"),
        ("Sudden infant death syndrome", "R95", "R95.9"),
        ("Septic shock", "A41.9", "R57.2"),
        ("Suspected COVID-19", "U07.1", "U07.2"),
        ("Dengue", "A90", "A97.9"),
        ("AKI", "N28.8", "N17.9"),
        ("Pulmonary tuberculosis, sputum smear positive", "A16.2", "A15.0"),
    ],
)
def test_each_code_set_has_its_own_codes(nlp, who, text, us_code, who_code):
    assert [each(text)._.icd10_line_codes["line_a"] for each in (nlp, who)] == [[us_code], [who_code]]


@pytest.mark.parametrize(
    ("text", "manner", "cause"),
    [
        ("Rib fractures", "homicide", "Y09"),
        ("Rib fractures", "suicide", "X84"),
        ("Rib fractures", "undetermined", "Y34"),
        ("Drowned", "accident", "W74"),
        ("Found hanging", "suicide", "X70"),
        ("Frostbite", "accident", "X31"),
        # Stated detail
        ("Gunshot wound of head ^ Self-inflicted, 9 mm pistol", "suicide", "X72"),
        ("Shotgun wound of chest", "suicide", "X73"),
        ("Multiple gunshot wounds ^ Shot by police", "homicide", "Y35.0"),
        ("Stabbed by another person", "homicide", "X99"),
        ("Hip fracture ^ Fell from a ladder", "accident", "W11"),
        ("Head injury ^ Driver of a car that hit a tree", "accident", "V47.5"),
        ("Head injury ^ Pedestrian struck by a bus", "accident", "V04.1"),
        ("Smoke inhalation / House fire", "accident", "X00"),
        ("Carbon monoxide poisoning / House fire", "accident", "X00"),
        ("Haemorrhage / Warfarin overdose", "accident", "X44"),
        ("Head injury / RTA", "accident", "V89.2"),
        ("Snake bite", "accident", "X20"),
        ("Organophosphate poisoning", "suicide", "X68"),
        ("Pneumonia / Quadriplegia / Remote gunshot wound of neck", "homicide", "Y87.1"),
        # An intoxication in Part II only contributed.
        ("Blunt head trauma / Fall down stairs * Alcohol intoxication", "accident", "W10"),
        ("Drowning * Cocaine intoxication", "accident", "W74"),
        ("Smoke inhalation * Fentanyl intoxication", "accident", "X09"),
    ],
)
def test_external_causes_in_either_code_set(nlp, who, text, manner, cause):
    assert [each(certificate(text, manner))._.icd10_underlying for each in (nlp, who)] == [cause, cause]


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Complications of hip fracture", "S72.0 X59.0"),
        ("Multiple blunt force injuries", "T07 X59.9"),
        ("Hip fracture / Fall", "S72.0 W19"),
        ("Acute fentanyl toxicity", "T40.4 X42"),
    ],
)
def test_nothing_is_invented(nlp, text, codes):
    assert set(nlp(certificate(text, "accident")).cats) == set(codes.split())


@pytest.mark.parametrize(
    ("text", "manner", "codes"),
    [
        ("Hanging * Depression during COVID lockdown", "suicide", "T71 X70 F32.9"),
        ("Heart failure unrelated to COVID-19", "natural", "I50.9"),
        ("Lung cancer * pneumonia: none", "natural", "C34.9"),
        ("Lung cancer * family history of diabetes, stroke and asthma", "natural", "C34.9"),
    ],
)
def test_what_was_not_suffered_is_not_coded(nlp, text, manner, codes):
    assert set(nlp(certificate(text, manner)).cats) == set(codes.split())


def test_a_vaccine_is_not_its_disease(nlp):
    assert nlp("Myocarditis following COVID-19 vaccination")._.icd10_line_codes == {
        "line_a": ["I51.4", "Y59.0"]
    }


@pytest.mark.parametrize(
    ("text", "manner", "code"),
    [
        ("Coronary artery disease", "suicide", "I25.1"),
        ("Heroin overdose", "natural", "X42"),
        ("Myocardial infarction * Hip fracture", "accident", "I21.9"),
        ("Suicide", "accident", "X84"),
        ("Accidental drowning", "suicide", "X59.9"),
    ],
)
def test_a_cause_against_the_manner_goes_to_review(nlp, text, manner, code):
    reasons = nlp(certificate(text, manner))._.icd10_review
    assert f"cause contradicts the manner: {code}, {manner}" in reasons


def test_the_hard_certificates(nlp, shared_data, tmp_path):
    code_file(
        shared_data / "hard_certificates.csv", tmp_path / "coded.csv", model=nlp, code_set="who", jobs=1
    )
    with (tmp_path / "coded.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))

    def holds(row):
        if row["must_be"] == "review":
            return row["review"] != ""
        is_barred = any(code.startswith(tuple(row["must_not_have"].split())) for code in row["codes"].split())
        return row["underlying_cause"].startswith(row["must_be"]) and not is_barred

    assert rows
    assert [row["id"] for row in rows if not holds(row)] == []
