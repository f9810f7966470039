import pytest

from spacy_icd10.certificate import Facts
from spacy_icd10.codes import external
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.codes.spelling import Ranges, dotted
from spacy_icd10.mortality.limits import impossible

US, WHO = get_code_set("us"), get_code_set("who")
WITHOUT_TWINS = Ranges("U01-U03 Y05-Y07 Y35-Y36")


@pytest.mark.parametrize(
    ("token", "code"),
    [
        *((token, "I21.9") for token in ("I21.9", "I219", "i21.9", " I21.9 ")),
        *((token, "I10") for token in ("I10", "I10X", "I10.X", "I10.9")),
        ("I21", "I21"),
        ("X95.9", "X95"),
        ("W190", "W19"),
        ("X59.4", "X59.9"),
        ("S72.00", "S72.0"),
        ("N18.0", "N18.0"),
        ("A90", "A90"),
        ("A97.2", "A97.2"),
        ("G30.9†", "G30.9"),
        ("*U01.4", "U01.4"),
        *((token, None) for token in ("B12", "C5", "I21.7", "I21.99", "I10.4", "O93.7", "COVID", "")),
    ],
)
def test_a_typed_code(token, code):
    assert US.written(token) == WHO.written(token) == code


@pytest.mark.parametrize(
    ("code", "year", "us", "who"),
    [
        ("I48", None, "I48", "I48.9"),
        ("I48.1", None, "I48", "I48.1"),
        ("C80.0", None, "C80", "C80.0"),
        ("A91", None, "A91", "A97.2"),
        ("A97.9", None, "A90", "A97.9"),
        ("A15.0", None, "A16.2", "A15.0"),
        ("R57.2", None, "A41.9", "R57.2"),
        ("B59", None, "B59", "B48.5"),
        ("G90.3", None, "G90.3", "G23.8"),
        ("F00.9", None, "G30.9", "F00.9"),
        ("I21", None, "I21.9", "I21.9"),
        ("K74", None, "K74.6", "K74.6"),
        ("I84", None, "I84.9", "K64.9"),
        ("P07", None, "P07.3", "P07.3"),
        ("X47", None, "X47", "X47"),
        ("N18.0", 2020, "N18.5", "N18.5"),
        ("N18.0", 2005, "N18.0", "N18.5"),
        ("N18.5", 2005, "N18.0", "N18.5"),
        ("K35.2", 2005, "K35.0", "K35.2"),
        ("U07.2", 2021, "U07.1", "U07.2"),
        ("U07.1", 2015, None, "U07.1"),
        ("U09.9", 2021, "B94.8", "U09.9"),
        ("Z95.0", None, None, "Z95.0"),
        ("P95", None, "P95", "P95"),
    ],
)
def test_a_code_in_each_set(code, year, us, who):
    assert (US.convert(code, year), WHO.convert(code, year)) == (us, who)


def test_every_us_code_has_a_who_code_that_stays():
    for code in US.current:
        converted = WHO.convert(code)
        assert converted and WHO.convert(converted) == converted, code


def test_an_office_keeps_its_own_codes():
    own = get_code_set("us", ("I21.91",))
    assert own.written("I2191") == own.convert("I21.91") == "I21.91"


def test_what_who_allows_as_an_underlying_cause():
    assert all(map(WHO.may_be_underlying, ["I21.9", "I10", "W19", "X47", "B18.1", "U07.2", "A90"]))
    refused = ["I21", "I48", "X59", "F00.9", "J91", "K91.8", "O08.0", "R57.2", "C78.0", "S72.0", "Y95"]
    assert not any(map(WHO.may_be_underlying, refused))


def test_who_refuses_all_of_table_b(shared_data):
    rows = (shared_data / "nchs/tableB_not_underlying.csv").read_text("utf-8").splitlines()[1:]
    codes = [code for code in map(dotted, filter(None, rows)) if code in WHO]
    assert len(codes) > 90
    assert not any(map(WHO.may_be_underlying, codes))


def test_a_twin_has_the_intent_that_was_asked_for():
    for code in filter(external.intent_of, US.current):
        for intent in external.ALL_INTENTS:
            twin = external.with_intent(code, intent)
            assert twin in US
            assert external.intent_of(twin) == intent or code in WITHOUT_TWINS


@pytest.mark.parametrize(
    ("code", "facts", "fact"),
    [
        ("C61", Facts(70, "F"), "sex"),
        ("C61", Facts(70, "M"), None),
        ("C61", Facts(5, "M"), "age"),
        ("C61", Facts(), None),
        ("O72.1", Facts(30, "M"), "sex"),
        ("O72.1", Facts(70, "F"), "age"),
        ("O97.0", Facts(70, "F"), None),
        ("Q96.9", Facts(1, "M"), "sex"),
        ("Q96.3", Facts(1, "M"), None),
        ("P36.9", Facts(5), "age"),
        ("P21.9", Facts(5), None),
        ("R95", Facts(3), "age"),
        ("X70", Facts(2), "age"),
        ("R54", Facts(40), "age"),
        ("I21.9", Facts(0), None),
    ],
)
def test_limits_of_sex_and_age(code, facts, fact):
    assert impossible(code, facts) == fact
