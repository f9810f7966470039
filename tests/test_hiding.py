"""For every hidden count, another set of deaths that differs in that count gives the same table."""

from collections import defaultdict
from itertools import product

import pytest

from spacy_icd10 import tabulate
from spacy_icd10.analysis.deaths import Deaths
from spacy_icd10.analysis.levels import LEVELS
from spacy_icd10.analysis.population import Population
from spacy_icd10.analysis.tabulation import _count, _rows

COUNTS = ("deaths", "accepted", "unreviewed")


def kind(codes, unreviewed=False, age=""):
    return Deaths(0, 0, (), age, next(iter(codes.split()), None), tuple(codes.split()), unreviewed, "")


def up_to(most, kinds):
    """Every way of having at most this many deaths of so many kinds."""
    if not kinds:
        yield ()
        return
    for first in range(most + 1):
        for rest in up_to(most - first, kinds - 1):
            yield (first, *rest)


def assert_nothing_is_given_away(kinds, worlds, below, checked, count="underlying", people=None):
    """Tables are checked up to `checked` deaths, since the other sets that give them may be larger."""
    level, overlapping = LEVELS["chapter"], count == "mention"
    truths = defaultdict(list)
    for world in worlds:
        deaths = [each._replace(number=n) for each, n in zip(kinds, world) if n]
        counts = _count("", deaths, count, level, (), people.bands if people else ())[()]
        shown = _rows(dict(sorted(counts.items())), level, below, overlapping, people, ())
        truths[tuple(tuple(row.items()) for row in shown)].append(
            {
                (group.key, name): n
                for group, c in counts.items()
                for name, n in zip(COUNTS, (c.deaths, c.deaths - c.unreviewed, c.unreviewed))
            }
        )
    splits_vary = any(each.unreviewed for each in kinds)
    hidden_cells = 0
    for table, possible in truths.items():
        cells = {(row[0][1], name): n for row in table for name, n in row if name in COUNTS}
        assert not any(0 < n < below for n in cells.values()), table
        if min(truth.get(("total", "deaths"), 0) for truth in possible) > checked:
            continue
        for cell in set().union(*possible) - cells.keys():
            if splits_vary or cell[1] == "deaths":
                hidden_cells += 1
                assert len({truth.get(cell, 0) for truth in possible}) > 1, (cell, table)
    assert hidden_cells


@pytest.mark.parametrize(("below", "most", "groups"), [(2, 11, 3), (3, 5, 5), (3, 11, 3), (5, 19, 3)])
def test_underlying_causes(below, most, groups):
    kinds = [kind(code) for code in ("I10", "", "R99", "C34.9", "J18.9")[:groups]]
    assert_nothing_is_given_away(kinds, product(range(most + 1), repeat=groups), below, most * groups)


def test_accepted_unreviewed_and_ill_defined():
    kinds = [kind(code, unreviewed) for code in ("I10", "I46.9", "R99") for unreviewed in (False, True)]
    assert_nothing_is_given_away(kinds, up_to(10, 6), 3, 9)


@pytest.mark.parametrize(
    "kinds",
    [
        [kind(codes) for codes in ("", "A09", "C80", "I10", "A09 C80", "A09 I10", "C80 I10", "A09 C80 I10")],
        [kind(codes, unreviewed) for codes in ("", "A09", "C80", "A09 C80") for unreviewed in (False, True)],
    ],
)
def test_mentions(kinds):
    assert_nothing_is_given_away(kinds, up_to(8, 8), 3, 7, "mention")


@pytest.mark.parametrize("count", ["underlying", "mention"])
def test_rates(tmp_path, count):
    (tmp_path / "people.csv").write_text("age,population\n0-64,701\n65+,97\n")
    people = Population(tmp_path / "people.csv", [], [], "who", infants=False)
    kinds = [kind(codes, age=age) for codes in ("", "A09", "C80", "C80 A09") for age in ("20", "70")]
    assert_nothing_is_given_away(kinds, up_to(7, 8), 3, 6, count, people)


def published(tmp_path, numbers, **options):
    rows = zip(("A09", "C80", "E86", "I10", "J80", "K65"), numbers)
    (tmp_path / "deaths.csv").write_text("underlying_cause\n" + "".join(f"{code}\n" * n for code, n in rows))
    return tabulate(tmp_path / "deaths.csv", hide_below=10, **options)


@pytest.mark.parametrize(
    ("numbers", "shown", "other"),
    [
        ((9, 9, 9, 60), [None, None, None, None, 87], (8, 9, 9, 61)),
        ((1, 1, 1, 25, 90), [None, None, None, None, 90, 118], (2, 1, 1, 24, 90)),
        ((1, 1, 10, 90), [None, None, None, 90, None], (2, 1, 10, 90)),
        ((1,), [None], (0, 4, 3)),
        ((5, 4, 6), [15], (0, 3, 3, 3, 3, 3)),
    ],
)
def test_examples(tmp_path, numbers, shown, other):
    rows = published(tmp_path, numbers)
    assert [row["deaths"] for row in rows] == shown
    assert rows == published(tmp_path, other)


def test_a_table_without_small_counts_is_whole(tmp_path):
    rows = published(tmp_path, (10, 30))
    assert rows == tabulate(tmp_path / "deaths.csv")


def test_each_stratum_is_hidden_by_itself(tmp_path):
    (tmp_path / "deaths.csv").write_text("county,underlying_cause\nA,X72\n" + "B,X72\n" * 12)
    rows = tabulate(tmp_path / "deaths.csv", level="injury", by="county", hide_below=10)
    assert [(row["county"], row["group"], row["deaths"]) for row in rows] == [
        ("A", "total", None),
        ("B", "firearm/suicide", 12),
        ("B", "total", 12),
    ]


def test_no_subtotal_is_left_to_subtract_from(tmp_path):
    content = "underlying_cause,codes,deaths\nX42,T40.4,50\nX42,T40.3,2\nX42,T40.5,14\n"
    (tmp_path / "deaths.csv").write_text(content)
    rows = tabulate(tmp_path / "deaths.csv", level="drug", hide_below=10)
    assert {row["group"]: row["deaths"] for row in rows} == {
        "T40.3": None,
        "T40.4": 50,
        "T40.5": None,
        "total": 66,
    }
