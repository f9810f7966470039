"""Ages, dates and tick boxes as tables give them, and a second table of them."""

import datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spacy_icd10.certificate import Facts, Form
from spacy_icd10.errors import InputError
from spacy_icd10.formats import open_records
from spacy_icd10.formats.ages import age_reader
from spacy_icd10.formats.reading import open_table

from .samples import NAME, records, saved, texts

DAY = 1 / 365.25
UNREADABLE = "unreadable"


def forms(tmp_path, header, rows, **options):
    content = f"cause,{header}\n" + "".join(f"Sepsis,{row}\n" for row in rows.split("|"))
    return [Form(text) for _, text in texts(saved(tmp_path, "deaths.csv", content), **options)]


@pytest.mark.parametrize(
    ("header", "rows", "ages"),
    [
        ("age_months", "3|18|", [0.25, 1.5, None]),
        ("Age (days)", "12|0", [12 * DAY, DAY / 1440]),
        ("Âge en jours", "12", [12 * DAY]),
        ("age_yr", "85", [85]),
        ("decd_age_in_years", "85", [85]),
        ("age_years,age_months,age_days", "85,3,2|0,3,2|0,0,5|,,5|0,,", [85, 0.25, 5 * DAY, 5 * DAY, 0]),
        ("Years,Months,Days", "85,0,0|0,0,5", [85, 5 * DAY]),
        ("age,age_days", "80,29220|0,20|999,999", [80, 20 * DAY, None]),
        ("age,Unit", "3,Months|85,Years", [0.25, 85]),
        ("Âge,Unité d'âge", "3,jours", [3 * DAY]),
        ("dob,dod", "2020-03-01,2020-03-06|1935-03-06,2020-03-06|1935-03-07,2020-03-06", [5 * DAY, 85, 84]),
        ("dob,dod", "01/03/2020,06/03/2020|25/12/1934,06/03/2020", [5 * DAY, 85]),
        ("dob,dod", "03/01/2020,03/06/2020|12/25/1934,03/06/2020", [5 * DAY, 85]),
        ("dob,dod", "01/03/2020,06/03/2020|01/02/1935,06/07/2020", [UNREADABLE, 85]),
        ("dob,dod", "3/14/20,3/19/20|3/14/35,3/19/20|3/14/2021,3/19/2020", [UNREADABLE, 85, UNREADABLE]),
        ("Date de naissance,Date du décès", "1 mars 2020,6 mars 2020", [5 * DAY]),
        ("age,dob,dod", "0,2020-03-01,2020-03-06|5,2020-03-01,2020-03-06", [5 * DAY, UNREADABLE]),
        ("age,dob,dod", "85,1935-01-01,2020-03-06|85,,", [85, 85]),
        ("dob,dod", "43891,43896.5", [5 * DAY]),
        *(
            (header, "2020-03-01,2020-03-06", [5 * DAY])
            for header in ("Born,Died", "Birth Dt,Death Dt", "decd_dob,decd_dod")
        ),
        ("DOB_YR,DOB_MO,DOB_DY,DOD_YR,DOD_MO,DOD_DY", "2020,3,1,2020,3,6|1935,99,99,2020,3,6", [5 * DAY, 84]),
        ("birth_year,death_year", "2020,2020|1935,2020", [UNREADABLE, 84]),
        ("age_y,age_m,age_d", "0,0,5|0,3,0|85,0,0", [5 * DAY, 0.25, 85]),
        ("age,AgeUOM", "5,D|85,Y", [5 * DAY, 85]),
        ("days_lived", "5", [5 * DAY]),
        ("age", "8.5E+01", [85]),
        ("IDADE", "112", [0.5 * DAY]),
        ("idade", "112|205|303|465|502|999|045", [0.5 * DAY, 5 * DAY, 0.25, 65, 102, None, DAY / 32]),
        ("age", "112|465|480", [0.5 * DAY, 65, 80]),
        ("age", "104|85|300", [104, 85, UNREADABLE]),
        ("age", "1085|2003|4005|9999", [85, 0.25, 5 * DAY, None]),
        ("age_group", "0|1|45|85", [0, 1, 45, 85]),
        ("age_group", "20-24|85+", [20, 85]),
        ("age_group,Age at death", "7,33", [33]),
    ],
)
def test_ages(tmp_path, header, rows, ages):
    found = [UNREADABLE if form.unreadable else form.age for form in forms(tmp_path, header, rows)]
    assert found == pytest.approx(ages)


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        ("Age group", "1|7|18", "Age group numbers its age groups"),
        ("Tranche d'âge", "2|3", "numbers its age groups"),
        ("age", "85|203|405|611|70", "numbers that are not years"),
        ("age", "|".join(map(str, range(101, 113))), "numbers that are not years"),
    ],
)
def test_numbers_that_may_not_be_years_stop(tmp_path, header, rows, message):
    with pytest.raises(InputError, match=message):
        forms(tmp_path, header, rows)
    assert forms(tmp_path, header, rows, columns={"age": ""})[0].age is None
    assert forms(tmp_path, header, rows, columns={"age": header})[0].age == int(rows.split("|")[0])


def test_a_row_of_units_under_the_header(tmp_path):
    path = saved(tmp_path, "deaths.csv", "id,age,cause\n-,(months),\n1,3,Sepsis\n")
    assert texts(path) == [("1", "Sepsis\nAge: 3 months")]


def test_a_table_without_causes_has_ages_too(tmp_path):
    with open_table(saved(tmp_path, "coded.csv", "underlying_cause,age_months\nR95,3\n")) as table:
        ages = age_reader(table)
        assert (ages.positions, [ages.read(cells) for _, cells in table.rows]) == ([1], ["3 months"])


def test_the_other_facts(tmp_path):
    header = "Sex (M/F),Mode,Pregnancy status,"
    header += "Did tobacco use contribute to death?,transport_role,Date of injury,DOD"
    (form,) = forms(tmp_path, header, "F,Legal intervention,3,Probably,Passenger,13/01/2018,01/02/2020")
    assert form.facts == Facts(
        None, "F", "legal intervention", 2020, "within 42 days", True, "passenger", 749 * DAY
    )


def test_french_facts(tmp_path):
    header = "Âge au décès,Sexe,Circonstances du décès,Année de décès,Grossesse,Intervalle a"
    (form,) = forms(tmp_path, header, "31 ans,Féminin,Mort naturelle,2021,enceinte,18 mois")
    assert form.facts == Facts(31, "F", "natural", 2021, "pregnant", intervals=((0, 1.5),))


def test_a_familiar_name_over_other_contents_is_not_read(tmp_path):
    (form,) = forms(tmp_path, "Mode,Tobacco", "Ambulance,20 a day")
    assert (form.facts, form.unreadable) == (Facts(), ())


def test_pregnancy_as_yes_or_no(tmp_path):
    assert [form.facts.pregnancy for form in forms(tmp_path, "pregnancy", "0|1")] == ["no", "pregnant"]
    assert [form.facts.pregnancy for form in forms(tmp_path, "pregnancy", "1|2")] == ["no", "pregnant"]


def test_numbered_manners_are_read_only_from_iris(tmp_path):
    assert forms(tmp_path, "id,MannerOfDeath", "1,2")[0].unreadable == ("manner",)
    found = forms(tmp_path, "CertificateKey,MannerOfDeath,Pregnancy", "1,0,3|2,1,0|3,2,1|4,4,9")
    assert [(form.manner, form.facts.pregnancy) for form in found] == [
        ("natural", "no"),
        ("homicide", "pregnant"),
        ("accident", "within 42 days"),
        ("suicide", None),
    ]


@pytest.mark.parametrize("zone", [None, "UTC", "-06:00", "America/Chicago"])
def test_parquet_timestamps(tmp_path, zone):
    noon = int(datetime.datetime(2020, 3, 6, 12, tzinfo=datetime.UTC).timestamp()) * 10**9 + 1
    kind = pa.timestamp("ns", zone)
    columns = {"dob": pa.array([noon - 5 * 86_400 * 10**9], kind), "dod": pa.array([noon], kind)}
    pq.write_table(pa.table({"cause": ["Sepsis"], **columns}), tmp_path / "deaths.parquet")
    assert texts(tmp_path / "deaths.parquet") == [("1", "Sepsis\nAge: 5 days\nYear: 2020")]


MEDCOD = "CertificateKey,LineNb,TextLine\n007,0,Head injury\n008,0,Sepsis\n007,1,Fall\n009,0,Stroke\n"
IDENT = (
    "CertificateKey,Name,DateBirth,DateDeath,Age,Sex,MannerOfDeath,UCCode\n"
    f"8,{NAME},2020-03-01 00:00:00,2020-03-06 00:00:00,,2,0,P369\n"
    f"7,{NAME},,2020-05-05,71,1,2,W19\n10,,,,,,,\n"
)


def test_facts_are_joined_on_the_id(tmp_path, caplog):
    with open_records(
        saved(tmp_path, "MedCod.csv", MEDCOD), facts=saved(tmp_path, "Ident.csv", IDENT)
    ) as found:
        joined = list(found)
    assert [record.certificate.to_text() for record in joined] == [
        "Head injury\nFall\nAge: 71\nSex: 1\nManner: accident\nYear: 2020",
        "Sepsis\nAge: 5 days\nSex: 2\nManner: natural\nYear: 2020",
        "Stroke",
    ]
    assert [record.cells[found.roles["gold_underlying"]] for record in joined] == ["W19", "P369", ""]
    assert NAME not in str(joined)
    assert "no row for 1 of the certificates" in caplog.text


def test_facts_fill_blanks_within_the_same_year(tmp_path):
    main = saved(tmp_path, "a.csv", "No,year,age,cause\n1,2020,,Sepsis\n1,2021,,Stroke\n2,2021,50,Fall\n")
    facts = saved(tmp_path, "b.txt", "No;year;Alter\n1;2021;81\n1;2020;80\n2;2021;51\n")
    found = records(main, facts=facts, columns={"id": "No", "age": "Alter"})
    assert [record.certificate.age for record in found] == ["80", "81", "51"]
    facts = saved(tmp_path, "b.txt", "No;year;age\n1;2021;81\n1;2020;80\n2;2021;51\n")
    assert [each.certificate.age for each in records(main, facts=facts, columns={"id": "No"})] == [
        "80",
        "81",
        "50",
    ]


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ("id,age\n7,80\n7,81\n", "several different rows with this id"),
        ("id,age\n1,80\n", "none of its ids"),
        ("number,age\n7,80\n", "no column of ids"),
        ("id,county\n7,Cook\n", "no column such as age"),
    ],
)
def test_facts_that_cannot_be_joined(tmp_path, facts, message):
    with pytest.raises(InputError, match=message):
        records(saved(tmp_path, "MedCod.csv", MEDCOD), facts=saved(tmp_path, "facts.csv", facts))


def test_the_parts_of_an_id(tmp_path):
    content = "id,year,state,cause\n2022CT000001,,,Sepsis\n17,2021,MN,Sepsis\n18,2021,,Sepsis\n"
    with open_records(saved(tmp_path, "deaths.csv", content)) as found:
        assert list(map(found.id_parts, found)) == [("2022", "CT", "000001"), ("2021", "MN", "17"), None]
