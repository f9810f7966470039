import pandas as pd
import polars as pl
import pytest

from spacy_icd10 import code_frame
from spacy_icd10.batch import streams
from spacy_icd10.errors import InputError

ADDED = ["codes", "underlying_cause", "underlying_title", "confidence", "review", "model"]
ADDED += ["line_codes", "rule", "query"]
DATA = {
    "ID": ["007", "007", "9"],
    "Age": [85.0, None, 60.0],
    "Cause A": ["Lung cancer", None, "Pneumonia"],
    "Part II": [None, None, "Hypertension"],
    "weight": [1, 2, 3],
}
CODES = ["C34.9", "", "J18.9 I10"]


def test_pandas_keeps_its_index_order_and_types():
    frame = pd.DataFrame(DATA, index=pd.Index(["z", "a", "a"], name="key"))
    frame = frame.astype({"Age": "Int64", "Cause A": "category", "Part II": "string"})
    before = frame.copy()
    coded = code_frame(frame)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(coded.drop(columns=ADDED), before)
    assert list(coded["codes"]) == CODES
    assert list(coded["underlying_cause"].isna()) == [False, True, False]
    assert coded["confidence"].dtype == "float64"
    assert coded["review"].iloc[1] and "age" not in coded["review"].iloc[0]


def test_polars_keeps_its_order_and_types():
    frame = pl.DataFrame(DATA).with_columns(pl.col("Cause A").cast(pl.Categorical))
    coded = code_frame(frame)
    assert coded.drop(ADDED).equals(frame) and coded.drop(ADDED).schema == frame.schema
    assert coded["codes"].to_list() == CODES
    assert coded["underlying_cause"].to_list() == ["C34.9", None, "J18.9"]


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame])
class TestEitherKind:
    def test_long(self, kind):
        coded = code_frame(kind(DATA), long=True)
        assert list(coded["weight"]) == [1, 2, 3, 3]
        assert list(coded["code"])[2:] == ["J18.9", "I10"]

    @pytest.mark.parametrize("long", [False, True])
    def test_empty(self, kind, long):
        coded = code_frame(kind(DATA).head(0), long=long)
        assert (len(coded), list(coded.columns)) == (0, list(code_frame(kind(DATA), long=long).columns))

    def test_an_input_column_is_not_overwritten(self, kind, caplog):
        coded = code_frame(kind({"cause": ["Lung cancer"], "codes": ["mine"]}))
        assert (*coded["input_codes"], *coded["codes"]) == ("mine", "C34.9")
        assert "input_codes" in caplog.text

    def test_named_columns_and_overrides(self, kind):
        frame = kind({"dx": ["Black lung"]})
        with pytest.raises(InputError, match="no column for the cause"):
            code_frame(frame)
        coded = code_frame(frame, columns={"line_a": "dx"}, overrides={"black lung": ["J60"]})
        assert (*coded["codes"], *coded["overridden"]) == ("J60", "J60")

    def test_each_line_gets_its_certificates_result(self, kind):
        lines = {
            "CertificateKey": [1, 2, 1],
            "LineNb": [0, 0, 5],
            "TextLine": ["Pneumonia", "Lung cancer", "Hypertension"],
        }
        assert list(code_frame(kind(lines))["codes"]) == ["J18.9 I10", "C34.9", "J18.9 I10"]

    def test_long_rows_are_numbered_across_batches(self, kind, monkeypatch):
        monkeypatch.setattr(streams, "BATCH", 2)
        assert list(code_frame(kind(DATA), long=True)["record"]) == [1, 2, 3, 3]

    def test_facts_from_a_frame_or_a_file(self, kind, tmp_path):
        facts = {"id": [2, 1], "age": ["70", "sixtyish"]}
        pd.DataFrame(facts).to_csv(tmp_path / "facts.csv", index=False)
        for second in (kind(facts), tmp_path / "facts.csv"):
            coded = code_frame(kind({"id": [1, 2], "cause": ["Lung cancer"] * 2}), facts=second)
            assert ["age" in review for review in coded["review"]] == [True, False]

    def test_an_unused_column_of_causes_is_noticed(self, kind):
        frame = kind({"cause": ["Sepsis"] * 30, "x7": ["Pneumonia", "Lung cancer", "Renal failure"] * 10})
        with pytest.raises(InputError, match="x7"):
            code_frame(frame)

    def test_long_offsets_are_those_of_the_cell(self, kind):
        coded = code_frame(kind({"cause": ["Sepsis\nLung cancer"]}), long=True)
        assert list(zip(coded["start"], coded["end"])) == [(0, 6), (7, 18)]

    def test_part_one_as_a_list(self, kind):
        coded = code_frame(kind({"part1": [["Pneumonia", "Lung cancer"]]}))
        assert list(coded["underlying_cause"]) == ["C34.9"]


def test_other_objects_are_refused():
    with pytest.raises(InputError, match="not LazyFrame"):
        code_frame(pl.LazyFrame(DATA))
