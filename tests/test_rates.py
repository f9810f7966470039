import pytest

from spacy_icd10 import tabulate
from spacy_icd10.analysis.ages import STANDARDS
from spacy_icd10.analysis.rates import crude_rate, standardised_rate
from spacy_icd10.errors import InputError

DEATHS = "sex,age,underlying_cause,deaths\nF,30,I64,2\nF,70,I64,30\nF,,I64,1\nM,70,I64,5\nU,70,I64,1\n"
PEOPLE = 'sex,age,population\nFemale,0-64,"80,000"\nFemale,65+,20000\nMale,0-64,40000\nMale,65+,10000\n'


def totals(tmp_path, people=PEOPLE, deaths=DEATHS, **options):
    (tmp_path / "deaths.csv").write_text(deaths)
    (tmp_path / "people.csv").write_text(people)
    rows = tabulate(tmp_path / "deaths.csv", population=tmp_path / "people.csv", **options)
    return [row for row in rows if row["group"] == "total"]


@pytest.mark.parametrize(
    ("deaths", "low", "high"),
    [(0, 0, 3.68888), (1, 0.02532, 5.57164), (10, 4.79539, 18.39036), (100, 81.36399, 121.62679)],
)
def test_exact_poisson_limits(deaths, low, high):
    assert crude_rate(deaths, 100_000) == pytest.approx((deaths, low, high), abs=1e-5)


def test_a_population_like_the_standard_has_its_crude_rate():
    people = {0: 3000, 50: 1000}
    assert standardised_rate({0: 4, 50: 9}, people, {0: 3, 50: 1}) == pytest.approx(crude_rate(13, 4000))


def test_the_standards_have_their_published_sums():
    assert [sum(weights.values()) for weights in STANDARDS.values()] == [1_000_000, 100_035, 100_000]


def test_rates_by_sex(tmp_path, caplog):
    women, men, unknown = totals(tmp_path, by="sex", standard="europe2013")
    assert (women["population"], women["rate"], men["rate"], unknown["rate"]) == (100_000, 33, 10, None)
    # 80.5% of the European standard is under 65.
    assert women["standardised_rate"] == round(0.805 * 2.5 + 0.195 * 150, 2)
    assert women["standardised_rate_low"] < women["standardised_rate"] < women["standardised_rate_high"]
    assert "unknown age, which standardised rates leave out: 1." in caplog.text
    assert "no population, and so no rates: 1." in caplog.text


def test_other_columns_are_summed_over(tmp_path):
    assert [(row["population"], row["rate"]) for row in totals(tmp_path)] == [(150_000, 26)]


def test_the_population_covers_the_years_of_the_deaths(tmp_path):
    people, deaths = "Year,population\n2020,400\n2021,600\n", "year,underlying_cause\n2020,I64\n"
    assert totals(tmp_path, people, deaths + "2021,I64\n")[0]["rate"] == 200
    assert totals(tmp_path, people, deaths, by="year")[0]["rate"] == 250
    with pytest.raises(InputError, match="covers 2 years, and the deaths only 1"):
        totals(tmp_path, people, deaths)


def test_rates_by_age_group(tmp_path):
    people = "age_group,population\n25-29,500\n30-34,500\n"
    young, *_ = totals(tmp_path, people, by="age_group")
    assert (young["age_group"], young["rate"], young["standardised_rate"]) == ("25-34 years", 200, None)


def test_infant_deaths_are_set_against_infants(tmp_path):
    people = "age,population\n<1,2000\n1+,98000\n"
    (row,) = totals(tmp_path, people, "age,underlying_cause\n2 days,P07.2\n80,I64\n", level="130")
    assert (row["rate"], row["standardised_rate"]) == (50, None)


@pytest.mark.parametrize(
    ("people", "by", "message"),
    [
        ("age,people\n0-64,5\n", (), "no column population"),
        ("age,population\n0-64,5\n65+,5\nTotal,10\n", (), "row 4: age has totals beside their parts"),
        ("sex,population\nF,5\nM,5\nBoth,10\n", (), "row 4: sex has totals beside their parts"),
        ("age,population\n0-64,5\n60+,5\n", (), "the age groups overlap"),
        ("age,population\n0-54,5\n65+,5\n", (), "a gap between the age groups"),
        ("age,population\n15-64,5\n65+,5\n", (), "need age groups from 0"),
        ("age,population\n0-64,5\n65-74,5\n", (), "to an open one"),
        ("age,population\n0-64,many\n", (), "row 2: the population is not a number"),
        ("age,population\nyoung,5\n", (), "row 2: age is not an age"),
        ("population\n5\n", "sex", "no column named 'sex'"),
        (PEOPLE, "age_group", "each age group must lie within one of age_group"),
    ],
)
def test_faults_in_a_population_file(tmp_path, people, by, message):
    with pytest.raises(InputError, match=message):
        totals(tmp_path, people, by=by)
