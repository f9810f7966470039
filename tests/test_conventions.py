"""The codes that an office writes in place of others: finding them in its file, and following them."""

import pytest
import spacy

from spacy_icd10 import Certificate, Coder, set_overrides
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.formats import Coded
from spacy_icd10.training import office_codes

US = get_code_set("us", ("J44.99",))
WORDINGS = ["COPD", "Chronic obstructive pulmonary disease", "Severe COPD"]


@pytest.fixture(scope="module")
def office():
    nlp = spacy.load("en_icd10")
    nlp.get_pipe("icd10_normalizer").conventions = {"J44.9": "J44.99", "I10": "I15.9", "I50.0": "I50.9"}
    return nlp


def coded(coder, wordings, codes, underlying=None, count=12):
    certificates = [Certificate([wordings[n % len(wordings)]], age=60 + n) for n in range(count)]
    results = coder.work([each.to_text() for each in certificates])[1]
    return [(Coded("", each, codes, underlying), result) for each, result in zip(certificates, results)]


@pytest.mark.parametrize(
    ("wordings", "codes", "underlying", "count", "expected"),
    [
        (WORDINGS, ("J44.99",), None, 12, {"J44.9": "J44.99"}),
        (WORDINGS, (), "J44.99", 12, {"J44.9": "J44.99"}),
        (WORDINGS, ("J44.99",), None, 5, {}),  # too few
        (WORDINGS[:1], ("J44.99",), None, 12, {}),  # may be meant for this phrase alone
        (WORDINGS, ("J44.9", "J44.99"), None, 12, {}),  # a further code
        (["J44.9", "J449", "j44.9"], ("J44.99",), None, 12, {}),
    ],
)
def test_what_counts_as_a_convention(coder, wordings, codes, underlying, count, expected):
    assert office_codes.find({}, coded(coder, wordings, codes, underlying, count), US) == expected


def test_an_earlier_convention_holds_until_a_file_goes_against_it(coder):
    earlier = {"J44.9": "J44.99", "I10": "I15.9"}
    assert office_codes.find(earlier, coded(coder, WORDINGS, ("J44.9",)), US) == {"I10": "I15.9"}


def test_a_record_is_read_without_the_conventions(coder):
    conventions = {"J44.9": "J44.99", "I50.0": "I50.9"}
    for words, expected in (("CHF", "I50.0"), ("Heart failure", "I50.9"), ("Wobbles", "I50.9")):
        ((record, result),) = coded(coder, [words], ("I50.9", "J44.99"), "I50.9", 1)
        assert office_codes.undone(conventions, record, result, US)[2:] == ((expected, "J44.9"), expected)


def test_the_rules_and_merges_still_see_the_usual_codes(office):
    (merged, plain) = Coder(office).code([Certificate(["CKD", "Hypertension"]), Certificate(["COPD"])])
    assert (merged.underlying, merged.line_codes["line_b"]) == ("I12.0", ["I15.9"])
    assert (plain.underlying, plain.trace[-1]) == ("J44.99", "the office writes J44.9 as J44.99")


def test_two_codes_may_become_one(office):
    assert list(office("Gout\nPart II: CHF, heart failure").cats) == ["M10.9", "I50.9"]


def test_a_written_code_and_an_overrides_stay(office):
    set_overrides(office, {"wobbles": ["I10"]})
    assert list(office("J44.9\nPart II: wobbles, CHF").cats) == ["J44.9", "I10", "I50.9"]
