"""Runs the recipe in docs/spark.md on a local session."""

import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

from spacy_icd10 import code_file

ROOT = Path(__file__).parent.parent


def test_the_recipe_gives_the_results_of_the_command(tmp_path, monkeypatch):
    sql = pytest.importorskip("pyspark.sql")
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    (tmp_path / "corpus").mkdir()
    shutil.copy(ROOT / "corpus/certificates.csv", tmp_path / "corpus")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    (recipe,) = re.findall(r"```py\n(.*?)```", (ROOT / "docs/spark.md").read_text("utf-8"), re.S)
    builder = sql.SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    with builder.config("spark.sql.execution.arrow.maxRecordsPerBatch", 7).getOrCreate():
        exec(recipe, {"__name__": "__main__"})
        short = recipe.replace(', "line_codes", "rule", "query"', "").replace(
            "coded.parquet", "short.parquet"
        )
        exec(short, {"__name__": "__main__"})
    code_file("corpus/certificates.csv", "expected.parquet")
    found, expected = (pd.read_parquet(name) for name in ("coded.parquet", "expected.parquet"))
    assert list(found["id"]) == list(expected["id"])
    # Only the added columns: Spark reads an empty cell of the input as null.
    pd.testing.assert_frame_equal(found.loc[:, "codes":], expected.loc[:, "codes":])
    pd.testing.assert_frame_equal(pd.read_parquet("short.parquet"), found.loc[:, :"model"])
