import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_icd10 import Certificate, values
from spacy_icd10.certificate import INJURY, PART2, Form

FIELDS = st.text(max_size=30) | st.sampled_from(
    ["Age: 3", "part ii: x", " Manner : suicide\nSex: F", "a\r\nb"]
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
    assert [(slot, line) for slot, _, line in form.lines] == [
        (slot, field.replace("\n", " ").replace("\r", " ")) for slot, field in fields if field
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
        (values.read_interval, "sudden", None),
    ],
)
def test_values_as_people_write_them(read, written, expected):
    assert read(written) == expected


def test_unreadable_values_are_named():
    assert Form("Sepsis\nAge: 300\nSex: 7\nManner: sad\nYear: soon").unreadable == (
        "age",
        "sex",
        "manner",
        "year",
    )
