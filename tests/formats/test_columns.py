import pytest

from spacy_icd10.errors import InputError
from spacy_icd10.formats.columns import find_roles

from .samples import records, saved, texts


def roles(header, **named):
    columns = header.split(",")
    by_position = {position: role for role, position in find_roles("f", columns, named).items()}
    return " ".join(by_position.get(position, "-") for position in range(len(columns)))


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Cause A,CAUSE  B,cause_c,CauseD", "line_a line_b line_c line_d"),
        ("COD1A,INTERVAL1A,COD1B,OTHERCONDITION,HOWINJ", "line_a interval_a line_b part2 injury"),
        ("cause_of_death_line_a,Manner of Death,Gender,Age at death", "line_a manner sex age"),
        ("Immediate cause,Due to (b),Other significant conditions", "line_a line_b part2"),
        ("Immediate cause of death,Cause A interval,Part II", "line_a interval_a part2"),
        ("No,Ia,Ib,Ic,Id,II", "- line_a line_b line_c line_d part2"),
        ("ID,Part I (a),Part I (b),Part 2", "id line_a line_b part2"),
        ("Cause 1,Cause 2,Cause 3", "line_a line_b line_c"),
        ("Cause 1a,Cause 1b,Cause 2", "line_a line_b part2"),
        ("Cause A,Due to,Due to,Due to 2", "line_a line_b line_c line_d"),
        ("a,b,c,part2", "line_a line_b line_c part2"),
        ("Certificate number,Cause of death,County,code,Other", "id text - - -"),
        ("record_id,id,age_group,Age,text", "- id - age text"),
        ("line_a,line_b,text,codes,underlying_cause", "line_a line_b - codes underlying_cause"),
        ("Sexe,Âge,Année,Cause de décès", "sex age year text"),
    ],
)
def test_usual_names(header, expected):
    assert roles(header) == expected


@pytest.mark.parametrize(
    "header",
    [
        "cause,text",
        "Cause A,COD1A",
        "line_a,line_a",
        "line_a,cause",
        "Immediate cause,Underlying cause",
        "x,part2",
    ],
)
def test_a_doubtful_or_missing_cause_stops_and_lists_the_columns(tmp_path, header):
    with pytest.raises(InputError, match=f"--column .*\nColumns: id, {header.replace(',', ', ')}"):
        records(saved(tmp_path, "deaths.csv", f"id,{header}\n1,stroke,fall\n"))


def test_a_familiar_word_in_the_data_is_no_header(tmp_path):
    with pytest.raises(InputError, match=r"no header row.*\nColumns: 3 \(not shown"):
        records(saved(tmp_path, "deaths.csv", "Person,Where,Wording\nx,1a,Sepsis\nx,II,COPD\n"))


def test_a_title_may_name_a_column(tmp_path):
    path = saved(tmp_path, "deaths.csv", "Cause of death\nPerson;Cause\nx;Sepsis\n")
    assert texts(path) == [("1", "Sepsis")]


def test_named_columns_win():
    assert roles("cause,text,age", text="TEXT", age="") == "- text -"
    assert roles("Dx,cause,line_b", line_a="dx") == "line_a - line_b"
    with pytest.raises(InputError, match="no column named 'Dx'"):
        roles("cause", line_a="Dx")
    with pytest.raises(InputError, match="Unknown column role 'first'"):
        roles("cause", first="cause")


def test_age_units_and_dates(tmp_path):
    content = "cause,age,age unit,date of death\nSIDS,3,months,2021-05-06\nSIDS,4,4,5/6/21\nNULL,999,9,\n"
    assert [text for _, text in texts(saved(tmp_path, "deaths.csv", content))] == [
        "SIDS\nAge: 3 months\nYear: 2021",
        "SIDS\nAge: 4 days",
        "",
    ]
