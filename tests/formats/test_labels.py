"""Labelled files and lists of terms."""

import pytest

from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.codes.spelling import looks_like_icd9, undotted
from spacy_icd10.errors import InputError
from spacy_icd10.formats import read_coded, read_terms

from .samples import ALIGNED, saved

US = get_code_set("us")


@pytest.mark.parametrize(
    "content",
    [
        "line_a,gold_codes,gold_underlying\nSepsis,A41.9 I10,A41.9\n",
        'Cause,Codes,Underlying cause\nSepsis,"a419, I10, I10",A419\n',
        "line_a,gold_codes,gold_underlying,codes,underlying_cause\nSepsis,A41.9;I10,A41.9,R99,R99\n",
        '{"text": "Sepsis", "codes": ["A419", "I10"], "underlying_cause": "A419"}',
    ],
)
def test_labels(tmp_path, content):
    (coded,) = read_coded(saved(tmp_path, "train.csv", content), US)
    assert (coded.id, coded.certificate.part1, *coded[2:]) == ("1", ("Sepsis",), ("A41.9", "I10"), "A41.9")


@pytest.mark.parametrize(
    "content",
    [
        "line_a,gold_underlying\nHypertension,I10\n",
        "line_a,gold_codes,gold_underlying\nHypertension,,I10X\n",
        "line_a,ucod\nHypertension,I10-\n",
        "line_a,gold_underlying,codes,underlying_cause\nHypertension,I10,R99,R99\n",
    ],
)
def test_a_file_may_have_only_the_underlying_cause(tmp_path, content):
    (coded,) = read_coded(saved(tmp_path, "train.csv", content), US)
    assert (coded.codes, coded.underlying) == ((), "I10")


@pytest.mark.parametrize("code", ["E8859", "E885.9", "E8889", "E885", "E950", "e9550", "E812"])
def test_an_external_cause_of_icd9_is_not_read_as_a_metabolic_disease(tmp_path, code):
    with pytest.raises(InputError, match=f"row 2: in codes, {code} looks like an external cause of ICD-9"):
        list(read_coded(saved(tmp_path, "old.csv", f"line_a,codes\nx,{code}\n"), get_code_set("custom")))


def test_no_icd10_code_is_taken_for_icd9():
    for code in (*US.current, *get_code_set("who").current, "E88.89"):
        assert not looks_like_icd9(code) and not looks_like_icd9(undotted(code)[:4]), code


def test_codes_in_several_columns_and_void_records(tmp_path):
    path = saved(
        tmp_path, "train.csv", "line_a,void,first,second\nStroke,,I64 I10,I10 E14.9\nStroke,1,I64,\n"
    )
    (coded,) = read_coded(path, US, columns={"gold_codes": ["first", "second"]})
    assert coded.codes == ("I64", "I10", "E14.9")


def test_a_clef_file_is_a_labelled_file(tmp_path):
    assert [each.id for each in read_coded(saved(tmp_path, "aligned.csv", ALIGNED), US)] == ["007", "8"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "train.csv: No such file"),
        ("id,line_a\n1,x\n", "train.csv: no column of codes.*Columns: id, line_a"),
        ("line_a,codes\nx,I10\n\nx,I10.7\n", "train.csv, row 4: in codes, I10.7 is not in the 'us' code set"),
        ("line_a,codes\nI10,secret\n", "train.csv, row 2: in codes, a value is not shaped like"),
        ("line_a,codes,underlying\nx,I10,I10 I64\n", "row 2: underlying holds more than one code"),
    ],
)
def test_faults_in_a_labelled_file(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as error:
        list(read_coded(saved(tmp_path, "train.csv", content) if content else tmp_path / "train.csv", US))
    assert "\n" not in str(error.value) and "secret" not in str(error.value)


@pytest.mark.parametrize(
    "content",
    [
        'phrase,codes\n"drug, toxic",T40.4 X42\nHTN,I10\n',
        "Our terms\n\nCode;Term\nT404,X42;drug, toxic\nI10;HTN\n",
        'id,line_a,gold_codes\n1,"drug, toxic",T40.4 X42\n2,HTN,I10\n',
        '"drug, toxic",T40.4 X42\nHTN,I10\n',
        "drug, toxic\tT40.4, X42\nHTN\tI10\n",
        'Icd1,Icd2,DiagnosisText,DateOut\nT404,X42,"drug, toxic",\nI10,,HTN,\nI15,,HTN,2019-01-01\n,,the,\n',
    ],
)
def test_terms(tmp_path, content):
    expected = [("drug, toxic", ("T40.4", "X42")), ("HTN", ("I10",))]
    assert list(read_terms(saved(tmp_path, "terms.csv", content), US)) == expected


def test_a_clef_dictionary_gives_terms_of_the_code_set(tmp_path):
    path = saved(tmp_path, "terms.csv", "DiagnosisText;Icd1;IcdC\nsepsis;A4190;\nbroken\npacemaker;Z950;\n")
    assert list(read_terms(path, US)) == [("sepsis", ("A41.9",))]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("HTN,I10.7\n", "row 1: in codes, I10.7 is not"),
        ("phrase,codes\nHTN,I10\nCHF,\n", "row 3: a phrase without a code"),
        ("x,y,code\n1,2,I10\n", "the columns phrase and codes are needed"),
    ],
)
def test_faults_in_terms(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        list(read_terms(saved(tmp_path, "terms.csv", content), US))
