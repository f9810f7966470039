"""What the shipped pipeline makes of each kind of text. The cases are invented and model-labelled."""

import csv

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from spacy_icd10 import Certificate, Coder
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.formats import read_coded


def codes(nlp, text):
    return set(nlp(text).cats)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CAD/CVA", "I25.1 I64"),
        ("sepsis;UTI", "A41.9 N39.0"),
        ("C.O.P.D.", "J44.9"),
        ("myocardail infarction", "I21.9"),
        ("emphysemia", "J43.9"),
        ("hyperkalemia", "E87.5"),
        ("hypokalemia", "E87.6"),
        ("hepatitis A", "B15.9"),
        ("non-small cell lung cancer", "C34.9"),
        ("Oesophageal carcinoma", "C15.9"),
        ("Subarachnoid haemorrhage", "I60.9"),
        ("Parkinson’s   disease", "G20"),
        ("1a) sepsis 1b) pneumonia 2) diabetes", "A41.9 J18.9 E14.9"),
        ("pneumonia (3 days)", "J18.9"),
        ("diabetes 2 years", "E14.9"),
        ("chronic kidney disease - 3 months", "N18.9"),
        ("cardiac arrest due to myocardial infarction due to coronary artery disease", "I46.9 I21.9 I25.1"),
        ("ALL", "C91.0"),
        # Billing tags, pasted from a health record.
        ("Emphysema (HCC)", "J43.9"),
        ("Atrial fibrillation (CMS/HCC), epilepsy (H)", "I48 G40.9"),
        ("HCC", "C22.0"),
        ("pneumonia in all five lobes", "J18.9"),
        # Mortality codes, not ICD-10-CM's.
        ("stroke", "I64"),
        ("AIDS", "B24"),
        ("septic shock", "A41.9"),
        ("senility", "R54"),
        # Causes that no training certificate has.
        ("cholera", "A00.9"),
        ("rabies", "A82.9"),
        ("ectopic pregnancy", "O00.9"),
        # Merged across lines.
        ("Chronic kidney disease\nHypertension", "I12.0"),
        ("Cirrhosis\nAlcohol abuse", "K70.3"),
    ],
)
def test_causes(nlp, text, expected):
    assert codes(nlp, text) == set(expected.split())


@pytest.mark.parametrize(
    "text",
    [
        "suspected pneumonia",
        "possible pneumonia",
        "?pneumonia",
        "r/o pneumonia",
        "pneumonia cannot be excluded",
        "pneumonia not ruled out",
        "pneumonia, influenza negative",
        "pneumonia (negative for COVID-19)",
        "pneumonia, negative COVID test",
        "pneumonia; pulmonary embolism ruled out",
        "pneumonia, no signs of sepsis or stroke",
        "pneumonia without sepsis",
        "pneumonia, not COVID-19",
        "pneumonia not due to COVID-19",
        "pneumonia; family history of breast cancer",
        "pneumonia. FHx of colon cancer",
        "no history of diabetes, pneumonia",
        "COVID negative pneumonia",
        "pneumonia, non-smoker",
        "denies alcohol abuse; pneumonia",
    ],
)
def test_doubtful_causes_are_coded_and_excluded_ones_are_not(nlp, text):
    assert codes(nlp, text) == {"J18.9"}


@pytest.mark.parametrize(
    "text", ["green chair lamp", "see attached", "12345", "asdf qwer", "the", "n/a", "Little", "Kelly"]
)
def test_text_that_names_no_cause(nlp, text):
    doc = nlp(text)
    assert (doc.cats, doc._.icd10_underlying, doc._.icd10_review[0]) == ({}, None, "no cause found")


@pytest.mark.parametrize(
    ("text", "manner", "expected"),
    [
        ("Heroin overdose", None, "T40.1 X42"),
        ("Heroin overdose", "undetermined", "T40.1 Y12"),
        ("Tylenol overdose", "suicide", "T39.1 X60"),
        ("Xanax toxicity", "accident", "T42.4 X41"),
        ("Fentanyl and methamphetamine toxicity", "accident", "T40.4 T43.6 X44"),
        ("Oxycodone and methadone toxicity", "homicide", "T40.2 T40.3 X85"),
        ("Intentional overdose of amitriptyline", None, "T43.0 X61"),
        ("Lithium toxicity", "suicide", "T56.8 X69"),
        ("Ingestion of voltaren, prednisone", "suicide", "T39.3 T38.0 X64"),
        ("Carbon monoxide poisoning", "suicide", "T58 X67"),
    ],
)
def test_a_poisoning_follows_the_substances_and_the_manner(nlp, text, manner, expected):
    doc = nlp(Certificate([text], manner=manner).to_doc(nlp))
    assert set(doc.cats) - {"T50.9", "F19.9"} == set(expected.split())
    assert doc._.icd10_underlying == expected.split()[-1]


def test_the_injury_description_and_the_intervals_are_used(nlp):
    assert nlp("Hip fracture\nInjury: fell down stairs\nManner: accident")._.icd10_underlying == "W10"
    assert codes(nlp, "Stroke\nInterval a: 3 years") == {"I69.4"}
    assert codes(nlp, "Stroke\nInterval a: 3 days") == {"I64"}


def test_a_shared_head_word_names_each_cause(nlp):
    assert nlp("kidney and bladder cancer")._.icd10_line_codes == {"line_a": ["C64", "C67.9"]}
    assert nlp("cancer of the stomach and pancreas")._.icd10_line_codes == {"line_a": ["C16.9", "C25.9"]}


def test_only_codes_of_the_year_are_given(nlp):
    assert codes(nlp, "COVID-19\nYear: 2021") == {"U07.1"}
    assert "U07.1" not in codes(nlp, "COVID-19\nYear: 2015")


def test_the_end_of_a_long_line_is_read(nlp):
    assert "C61" in codes(nlp, "heart failure, dementia, pneumonia, anemia, " * 25 + "prostate cancer")


def test_evidence_is_the_whole_phrase(nlp):
    doc = nlp("History of congestive heart failure and chronic obstructive pulmonary disease")
    assert [(ent.text, ent.label_) for ent in doc.ents] == [
        ("congestive heart failure", "I50.0"),
        ("chronic obstructive pulmonary disease", "J44.9"),
    ]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Prostate cancer\nSex: F", "impossible for the sex: C61"),
        ("Alzheimer's disease\nAge: 4", "impossible for the age: G30.9"),
        ("Gunshot wound of head", "external cause without a manner"),
        ("Cardiac arrest\nManner: pending", "manner pending"),
        ("Lung cancer\nPart II: sepsis was looked for, all negative", "words left uncoded: negative"),
        ("Lung cancer\nPart II: zxqwv blorf", "words left uncoded: zxqwv blorf"),
        ("Lung cancer\nAge: elderly", "unreadable value: age"),
        ("x" * 20_001, "too long: over 20,000 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_reasons_for_review(nlp, text, reason):
    assert reason in nlp(text)._.icd10_review


def test_a_list_that_may_be_joined_lines_is_reviewed(nlp):
    joined, single = nlp("Cerebral infarction, atrial fibrillation"), nlp("Lung cancer")
    assert list(joined.cats) == ["I63.9", "I48"]
    assert joined._.icd10_review[0].startswith("low confidence")
    assert not single._.icd10_review


def test_a_stricter_agreement_accepts_fewer(nlp):
    certificates = [each.certificate for each in read_coded(ROOT / "corpus/en/dev.csv", get_code_set("us"))]
    loose, usual, strict = (
        sum(not coding.review for coding in Coder(nlp, agreement=agreement).code(certificates))
        for agreement in (90, None, 0.99)
    )
    assert loose > usual > strict


def test_an_empty_batch(coder):
    assert coder.code([]) == []


def test_letter_case_changes_nothing(coder):
    texts = [each.certificate.to_text() for each in read_coded(ROOT / "corpus/en/dev.csv", coder.code_set)]
    upper, lower = (coder.work(list(map(change, texts)))[0]["outcomes"] for change in (str.upper, str.lower))
    assert upper == lower


WORDS = st.sampled_from(
    ["sepsis", "fall", "no", "CHF", "İ", "cancer", "\n", ",", "😀", "Part II: ", "heroin"]
)


@given(st.lists(WORDS | st.text(max_size=6), max_size=12).map(" ".join))
def test_any_text_gets_valid_codes_with_evidence(nlp, text):
    doc, code_set = nlp(text), get_code_set("us")
    assert set(doc.cats) == {span.label_ for span in doc.spans["icd10"] if span.text.strip()}
    assert all(code_set.in_use(code, None) for code in doc.cats)
    assert doc._.icd10_underlying in (None, *filter(code_set.may_be_underlying, doc.cats))


def test_the_hard_cases(nlp, shared_data):
    with (shared_data / "hard_cases.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            given = codes(nlp, Certificate([row["line_a"]], manner=row["manner"]).to_text())
            barred = given if row["must_not_have"] == "*" else set(row["must_not_have"].split())
            assert given >= set(row["must_have"].split()) and not given & barred, row["id"]
