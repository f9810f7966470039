"""Pipelines that earlier releases saved. Each in released/ is a tiny one, trained on the invented sample."""

import shutil

import pytest
import spacy
from conftest import ROOT

from spacy_icd10 import adapt

TEXT = "Septic shock\nPneumonia\nPart II: dementia"


@pytest.fixture(scope="module")
def format1(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format1")
    shutil.unpack_archive(ROOT / "tests/released/format1.zip", folder)
    return spacy.load(folder)


def test_format_1_gives_what_it_gave_when_saved(format1):
    doc = format1(TEXT)
    assert doc.cats == pytest.approx({"A41.9": 0.9885, "J18.9": 0.8925, "F03": 0.9807}, abs=2e-4)
    assert (doc._.icd10_underlying, doc._.icd10_confidence) == ("J18.9", pytest.approx(0.9744, abs=2e-4))
    assert format1("Black lung").cats == {"J60": 1.0}  # an override


def test_format_1_can_be_adapted(format1, tmp_path):
    adapted = adapt(ROOT / "corpus/en/dev.csv", tmp_path / "office", model=format1, epochs=1)
    assert set(adapted(TEXT).cats) == {"A41.9", "J18.9", "F03"}
