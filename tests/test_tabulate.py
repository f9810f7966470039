import csv
from importlib.resources import files

import pytest

from spacy_icd10 import tabulate
from spacy_icd10.cli import main
from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.codes.groups import selected_cause
from spacy_icd10.codes.spelling import Ranges
from spacy_icd10.errors import InputError

CODED = """\
id,age,codes,underlying_cause,review
1,10-14,I21.9 I25.1 I10,I25.1,
2,10-14,I219,I219,low confidence
3,5-9,C34.9 J18.9,C34.9,
4,5-9,R99,R99,
5,5-9,,,no cause found
6,5-9,S72.0 W19,W19,
"""


@pytest.fixture
def coded(tmp_path):
    (tmp_path / "coded.csv").write_text(CODED)
    return tmp_path / "coded.csv"


def counts(rows):
    return [(row["group"], row["deaths"], row["accepted"], row["unreviewed"]) for row in rows]


def deaths(tmp_path, causes):
    lines = [f"{i},{code},{review}" for i, (code, review) in enumerate(causes)]
    (tmp_path / "deaths.csv").write_text("\n".join(["id,underlying_cause,review", *lines]))
    return tmp_path / "deaths.csv"


def test_underlying_causes_add_up_to_the_rows_read(coded):
    rows = tabulate(coded)
    assert counts(rows) == [
        ("II", 1, 1, 0),
        ("IX", 2, 1, 1),
        ("XVIII", 1, 1, 0),
        ("XX", 1, 1, 0),
        ("none", 1, 0, 1),
        ("total", 6, 4, 2),
    ]
    assert (rows[1]["percent"], rows[-1]["ill_defined_percent"]) == (33.3, 16.7)


def test_void_records_are_not_deaths(tmp_path, caplog):
    (tmp_path / "ije.csv").write_text("id,void,underlying_cause,review\n1,,I21.9,\n2,1,I21.9,\n3,0,I64,\n")
    assert counts(tabulate(tmp_path / "ije.csv")) == [("IX", 2, 2, 0), ("total", 2, 2, 0)]
    assert "are not counted: 1." in caplog.text
    assert tabulate(tmp_path / "ije.csv", columns={"void": ""})[-1]["deaths"] == 3


def test_a_death_is_mentioned_once_a_group(coded):
    assert {("IX", 2, 1, 1), ("X", 1, 1, 0), ("total", 6, 4, 2)} <= set(
        counts(tabulate(coded, count="mention"))
    )
    assert ("I21", 2, 1, 1) in counts(tabulate(coded, count="mention", level="category"))


def test_the_113_causes(coded):
    names = [row["name"] for row in tabulate(coded, level="113")]
    assert {"Acute myocardial infarction", "Falls"} <= set(names)
    assert ("other", 1, 1, 0) in counts(tabulate(coded, level="113", count="mention"))


def test_by_a_column(coded):
    totals = [(row["age"], row["deaths"]) for row in tabulate(coded, by="Age") if row["group"] == "total"]
    assert totals == [("5-9", 4), ("10-14", 2)]


@pytest.mark.parametrize(
    ("level", "code", "group"),
    [
        *(("113", code, "95") for code in ("N14.1", "N15.0", "N15.9", "G14")),
        ("113", "N15.1", "87"),
        ("113", "U07.0", "74"),
        ("113", "U07.1", "COVID"),
        ("113", "A15.0", "4"),
        ("113", "C86.6", "36"),
        ("113", "I10X", "60"),
        ("113", "X420", "103"),
        ("113", "I50.00", "58"),
        ("who", "F03", "1057"),
        ("who", "J09", "1073"),
        ("who", "I21.9", "1067"),
        ("130", "R95", "111"),
        ("130", "P07.2", "71"),
        ("130", "W75", "119"),
        ("injury", "X72", "firearm/suicide"),
        ("injury", "U01.4", "firearm/homicide"),
        ("injury", "Y35.0", "firearm/legal_or_war"),
        ("injury", "Y12", "poisoning/undetermined"),
        ("injury", "V43.5", "motor_vehicle_traffic/unintentional"),
        ("injury", "V43.0", "other_land_transport/unintentional"),
        ("injury", "V03.0", "other_pedestrian/unintentional"),
        ("injury", "V18.4", "other_pedal_cyclist/unintentional"),
    ],
)
def test_the_place_of_a_code(tmp_path, level, code, group):
    assert [row["group"] for row in tabulate(deaths(tmp_path, [(code, "")]), level=level)] == [group, "total"]


@pytest.mark.parametrize("name", ["113_causes", "who_causes", "130_causes"])
def test_a_list_has_one_place_for_each_underlying_cause(name):
    us = get_code_set("us")
    codes = [code for code in us.current if us.may_be_underlying(code)]
    if name == "130_causes":  # no infant dies of childbearing, senility or the sequelae of an injury
        codes = [code for code in codes if code not in Ranges("A34, O00-O99, R54, U02-U03, Y85-Y89")]
    table = (files("spacy_icd10.codes") / f"data/{name}.tsv").read_text("utf-8").splitlines()[1:]
    ranges = [Ranges(row.split("\t")[2]) for row in table]
    assert [code for code in codes if sum(code in each for each in ranges) != 1] == []


def test_the_113_causes_are_those_of_the_published_list(shared_data):
    with (shared_data / "nchs/113_causes.csv").open() as file:
        published = {row["number"]: Ranges(row["codes"]) for row in csv.DictReader(file)}
    published["95"] = published.pop("114")  # NCHS's own wording of the residual
    us = get_code_set("us")
    codes = [code for code in us.current if us.may_be_underlying(code) and not code.startswith("U07")]
    assert [code for code in codes if code not in published[selected_cause(code).key]] == []


def table(tmp_path, content, **options):
    (tmp_path / "table.csv").write_text(content)
    return {row["group"]: row["deaths"] for row in tabulate(tmp_path / "table.csv", **options)}


def test_an_overdose_counts_under_each_of_its_drugs(tmp_path):
    content = (
        "underlying_cause,codes\nX42,T40.4 T40.1 X42\nX64,T404 T436\nY14,\nX44,T50.9 T51.0\n"
        "I21.9,T40.5 X42\nX45,T51.0\n"
    )
    expected = {"T40.1": 1, "T40.4": 2, "T43.6": 1, "T50.9": 1, "opioid": 2, "none": 1, "total": 4}
    assert table(tmp_path, content, level="drug") == expected


def test_diseases_and_adverse_effects_are_no_injury_deaths(tmp_path):
    content = "underlying_cause\nW19\nY83.8\nI64\nW10\n"
    assert table(tmp_path, content, level="injury") == {"fall/unintentional": 2, "total": 2}


def test_the_infant_list_leaves_out_older_deaths(tmp_path, caplog):
    content = "age,underlying_cause\n3 months,R95\n,R95\n1,I46.9\n"
    assert table(tmp_path, content, level=130) == {"111": 2, "total": 2}
    assert "1 year or older, which are not counted: 1." in caplog.text


def test_stillbirths_are_not_deaths(tmp_path, caplog):
    assert table(tmp_path, "underlying_cause\nP95\nP95X\nP07.2\n") == {"XVI": 1, "total": 1}
    assert "stillbirths (P95), which are not counted: 2." in caplog.text


def test_queries_by_hospital(tmp_path):
    (tmp_path / "queries.csv").write_text(
        "hospital,query\nNorth,cancer_without_site: Where did it start; was it known?; mode_of_dying: Why?\n"
        "North,mode_of_dying: Why?\nNorth,\nSouth,\n"
    )
    rows = tabulate(tmp_path / "queries.csv", count="query", by="hospital")
    assert [(row["hospital"], row["group"], row["deaths"]) for row in rows] == [
        ("North", "cancer_without_site", 1),
        ("North", "mode_of_dying", 2),
        ("North", "none", 1),
        ("North", "total", 3),
        ("South", "none", 1),
        ("South", "total", 1),
    ]


def test_codes_in_several_columns(tmp_path, capsys):
    (tmp_path / "wide.csv").write_text("c1,c2\nI10,C349\nI64,\n")
    with pytest.raises(SystemExit, match="0"):
        main(
            ["tabulate", str(tmp_path / "wide.csv"), "--count", "mention", "-c", "codes=c1", "-c", "codes=c2"]
        )
    rows = csv.DictReader(capsys.readouterr().out.splitlines())
    assert {row["group"]: row["deaths"] for row in rows} == {"II": "1", "IX": "2", "total": "2"}


def test_lists_of_codes(tmp_path):
    (tmp_path / "coded.jsonl").write_text('{"codes": ["I10", "C34.9"]}\n' * 2)
    assert [row["deaths"] for row in tabulate(tmp_path / "coded.jsonl", count="mention")] == [2, 2, 2]


@pytest.mark.parametrize("name", ["Deaths", "count", "n", "Number of deaths"])
def test_a_table_with_a_count_for_each_cause(tmp_path, name):
    content = f'underlying_cause,{name}\nI21.9,"1,200"\nI64,30\nI64,30\nC34.9,7\nR99,0\n'
    assert table(tmp_path, content) == {"II": 7, "IX": 1260, "total": 1267}


@pytest.mark.parametrize(
    "content", ["underlying_cause,obitos\nI64,30\nI10,7\n", "id,underlying_cause,n\n1,I64,30\n2,I10,7\n"]
)
def test_a_column_that_may_be_a_count_must_be_named(tmp_path, content):
    with pytest.raises(InputError, match="may count the deaths in each row"):
        table(tmp_path, content)
    name = content.partition("\n")[0].split(",")[-1]
    assert table(tmp_path, content, columns={"count": name})["total"] == 37
    assert table(tmp_path, content, columns={"count": ""})["total"] == 2


def test_counts_by_stratum_are_not_taken_for_single_deaths(tmp_path):
    def total(name):
        (tmp_path / "a.csv").write_text(f"underlying_cause,sex,{name}\nI21.9,M,100\nI21.9,F,40\n")
        return tabulate(tmp_path / "a.csv")[-1]["deaths"]

    assert [total(name) for name in ("num_deaths", "Total deaths", "tally", "ZIP")] == [140, 140, 140, 2]
    for name in ("number", "Deaths1", "value"):
        with pytest.raises(InputError, match=f"{name} may count the deaths"):
            total(name)


def test_an_age_is_read_with_its_unit(tmp_path):
    content = "age,age_unit,underlying_cause\n3,months,R95\n3,years,W75\n"
    assert table(tmp_path, content, level="130") == {"111": 1, "total": 1}


def test_standard_age_groups(tmp_path):
    ages = ["90", "11 months", "1", "4.9", "5-9", "14", "", "85+"]
    (tmp_path / "ages.csv").write_text("age,underlying_cause\n" + "".join(f"{age},I64\n" for age in ages))
    rows = [row for row in tabulate(tmp_path / "ages.csv", by="age_group") if row["group"] == "total"]
    assert [(row["age_group"], row["deaths"]) for row in rows] == [
        ("<1 year", 1),
        ("1-4 years", 2),
        ("5-14 years", 2),
        ("85+ years", 2),
        ("unknown", 1),
    ]
    with pytest.raises(InputError, match="row 2: the age is a group that lies in more than one"):
        table(tmp_path, "age,underlying_cause\n65+,I64\n", by="age_group_5")


def test_faults(tmp_path, coded):
    with pytest.raises(InputError, match="row 3: in underlying_cause, a value is not shaped"):
        tabulate(deaths(tmp_path, [("I10", ""), ("stroke", "")]))
    with pytest.raises(InputError, match="row 2: in underlying_cause, E8859 looks like an external cause"):
        tabulate(deaths(tmp_path, [("E8859", "")]))
    with pytest.raises(InputError, match="row 2: deaths is read as a count"):
        table(tmp_path, "underlying_cause,deaths\nI10,Suppressed\n")
    with pytest.raises(InputError, match="no column named 'status'"):
        tabulate(coded, columns={"review": "status"})
    with pytest.raises(InputError, match="no column codes"):
        tabulate(deaths(tmp_path, []), count="mention")
    with pytest.raises(InputError, match="no column named 'county'"):
        tabulate(coded, by=["county"])
    with pytest.raises(InputError, match="Unknown level 'block'"):
        tabulate(coded, level="block")


def test_a_file_without_rows(tmp_path):
    assert counts(tabulate(deaths(tmp_path, []), by="id")) == [("total", 0, 0, 0)]


def test_command(coded, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["tabulate", str(coded), "--level", "category", "--by", "age"])
    first = next(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert [first[name] for name in ("age", "group", "deaths", "percent")] == ["5-9", "C34", "1", "25"]
