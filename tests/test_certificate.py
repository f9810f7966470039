import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_icd10 import Certificate, values
from spacy_icd10.certificate import INJURY, PART2, Facts, Form

FIELDS = st.text(max_size=30) | st.sampled_from(
    ["Age: 3", "Pregnancy: no", "injury date: 2020", "part ii: x", " Manner : suicide\nSex: F", "a\r\nb"]
)


def test_the_text_form():
    form = Form(
        "Head injury\n\nFall\nYEAR: 2024\npart ii: AF\nInterval a: 2 years\nInjury: slipped\nSex: male"
    )
    assert [(slot, text) for slot, _, text in form.lines] == [
        (0, "Head injury"),
        (2, "Fall"),
        (PART2, "AF"),
        (INJURY, "slipped"),
    ]
    assert (form.year, form.sex, form.age, form.intervals) == (2024, "M", None, {0: 2})


@given(st.lists(FIELDS, max_size=5), FIELDS, FIELDS)
def test_a_field_is_never_read_as_a_label_or_a_line_break(part1, part2, injury):
    text = Certificate(part1, part2, injury=injury).to_text()
    form = Form(text)
    fields = [*enumerate(part1), (PART2, part2), (INJURY, injury)]
    assert [(slot, re.sub(r"[;\s]", " ", line)) for slot, _, line in form.lines] == [
        (slot, re.sub(r"[;\s]", " ", field)) for slot, field in fields if field
    ]
    assert all(text[start : start + len(line)] == line for _, start, line in form.lines)
    assert (form.age, form.sex, form.manner) == (None, None, None)


@pytest.mark.parametrize(
    ("read", "written", "expected"),
    [
        *((values.read_age, text, 85) for text in ("85", "85.0", "85-89", "85+", "85 years old", "85y")),
        (values.read_age, "3 months", 0.25),
        (values.read_age, "<1", 0),
        *((values.read_age, text, None) for text in ("", "NA", "NULL", "999")),
        *((values.read_sex, text, "F") for text in ("f", "Female", "2", "2.0")),
        (values.read_manner, "A", "accident"),
        (values.read_manner, "Could not be determined", "undetermined"),
        (values.read_manner, "Pending Investigation", "pending"),
        (values.read_year, "03/05/2019", 2019),
        (values.read_interval, "about 18 months", 1.5),
        *((values.read_interval, text, None) for text in ("sudden", "<1 year", "moins d'un an", "9" * 5000)),
        *(
            (values.read_interval, text, 0.5)
            for text in ("1/2 year", "½ yr", "half a year", "6/12", "6-18 mos")
        ),
        *(
            (values.read_interval, text, 1.5)
            for text in ("P18M", "P1Y6M", "1 1/2 years", "1½ years", "1,5 an")
        ),
        *(
            (values.read_interval, text, 1.5)
            for text in ("a year and a half", "un an et demi", "1 yr, 6 mos")
        ),
        *(
            (values.read_interval, text, 2)
            for text in ("years", "two years", "plusieurs années", "2 à 3 ans")
        ),
        (values.read_interval, "a year", 1),
        (values.read_interval, "1y6m", 1.5),
        (values.read_interval, "1/8 year", 0.125),
        (values.read_interval, "5/10 years", None),
        (values.read_interval, "1,461 days", 4),
        *((values.read_interval, text, 1.5) for text in ("eighteen months", "dix-huit mois")),
        *((values.read_age, text, 41) for text in ("forty-one", "quarante et un ans")),
        (values.read_interval, "PT36H", 1.5 / 365.25),
        (values.read_interval, "3/52", 21 / 365.25),
        (values.read_interval, "quelques jours", 2 / 365.25),
        (values.read_interval, "1999 years", None),
        *((values.read_age, text, 85) for text in ("85 ans", "âgée de 85 ans", "85 ans et plus", "P85Y")),
        *((values.read_age, text, 1.25) for text in ("1 an et 3 mois", "1 year, 3 months", "1y3m", "15 mo")),
        *((values.read_age, text, 0) for text in ("0", "0 years", "moins d'un an", "infant")),
        *((values.read_age, text, 1 / 525960) for text in ("nouveau-né", "newborn", "<1 day", "0 days")),
        *((values.read_age, text, None) for text in ("UNK", "999 years", "non renseigné")),
        (values.read_manner, "Legal intervention", "legal intervention"),
        (values.read_manner, "War", "war"),
        (values.read_manner, "Mort naturelle", "natural"),
        (values.read_manner, "Investigations en cours", "pending"),
        (values.read_manner, "Indéterminées", "undetermined"),
        *((values.read_year, text, None) for text in ("0000", "9999", "99/99/9999")),
        *(
            (values.read_year, text, 2019)
            for text in ("2019.0", "20190305", "5.3.2019", "05MAR2019:10:30:00")
        ),
        *((values.read_pregnancy, text, "no") for text in ("1", "No", "Not pregnant within past year")),
        *(
            (values.read_pregnancy, text, "pregnant")
            for text in ("2", "PHC1261", "Pregnant at time of death")
        ),
        *(
            (values.read_pregnancy, text, None)
            for text in ("8", "9", "NA", "Unknown if pregnant within a year")
        ),
        (values.read_pregnancy, "Not pregnant, but pregnant within 42 days of death", "within 42 days"),
        (values.read_pregnancy, "4.0", "43 days to 1 year"),
        (values.read_pregnancy, "43 days to 1 year", "43 days to 1 year"),
        *((values.read_tobacco, text, True) for text in ("Y", "P", "Probably", "373066001", "True")),
        *((values.read_tobacco, text, False) for text in ("N", "373067005", "False")),
        (values.read_tobacco, "U", None),
        *((values.read_transport_role, text, "driver") for text in ("DR", "Driver/Operator", "conductrice")),
        (values.read_transport_role, "257500003", "passenger"),
        (values.read_transport_role, "Piéton", "pedestrian"),
        *(
            (values.read_transport_role, text, None)
            for text in ("skier", "not the driver", "hit by a driver")
        ),
    ],
)
def test_values_as_people_write_them(read, written, expected):
    assert read(written) == pytest.approx(expected)


def test_every_fact_passes_through_the_text_form():
    certificate = Certificate(
        ["Head injury"], "", 30, "F", "A", "2021-06-01", "", ["2 years"], 3, False, "PA", date(2019, 6, 1)
    )
    assert Form(certificate.to_text()).facts == Facts(
        30, "F", "accident", 2021, "within 42 days", False, "passenger", 731 / 365.25, ((0, 2),)
    )


@pytest.mark.parametrize(
    ("injured", "died", "days"),
    [
        ("2020-03-01", "2020-03-11 14:05", 10),
        ("2019", "2020", 1),
        ("2020", "2020", 0),
        ("2018-12", "2020", 366),
        ("99/99/2018", "2020-01-01", 366),
        ("01/02/2020", "01/03/2020", 1),  # a day, or a month
        ("13/02/2020", "01/03/2020", 17),
        ("1 février 2020", "March 1, 2020", 29),
        ("12/25/99", "2000-01-04", 10),
        ("2021-01-01", "2020-01-01", None),
        ("unknown", "2020", None),
        ("2020-01-01", None, None),
    ],
)
def test_an_injury_is_as_recent_as_the_dates_allow(injured, died, days):
    form = Form(Certificate(["Fall"], year=died, injury_date=injured).to_text())
    assert form.facts.years_since_injury == (None if days is None else days / 365.25)
    assert not form.unreadable


def test_unreadable_values_are_named():
    assert Form("Sepsis\nAge: 300\nSex: 7\nManner: sad\nYear: soon\nPregnancy: 5").unreadable == (
        "age",
        "sex",
        "manner",
        "year",
        "pregnancy",
    )


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Pneumonia\nstroke", "Pneumonia;stroke"),
        ("No evidence of trauma\r\nHypertension", "No evidence of trauma; Hypertension"),
        ("I21.9\nI10", "I21.9;I10"),
        ("choc septique\npneumopathie", "choc septique;pneumopathie"),
        ("Lung\n\ncancer", "Lung; cancer"),
        ("CORONARY ARTERY\nDISEASE", "CORONARY ARTERY DISEASE"),
        ("Carcinoma of the\r\npancreas\n", "Carcinoma of the  pancreas "),
        ("Fall (stairs\nHome)", "Fall (stairs Home)"),
        ("infarctus du\nmyocarde", "infarctus du myocarde"),
    ],
)
def test_a_line_break_ends_a_phrase_unless_it_wraps_one(written, read):
    assert Certificate(["Sepsis"], written).to_text() == f"Sepsis\nPart II: {read}"


def test_certificates_from_columns():
    columns = {"part1": [("Sepsis",), ("Fall", "Stroke")], "age": ["3", None]}
    assert Certificate.from_columns(2, columns) == [
        Certificate("Sepsis", age="3"),
        Certificate(["Fall", "Stroke"]),
    ]
