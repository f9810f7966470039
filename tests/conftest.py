from pathlib import Path

import pytest
import spacy
from hypothesis import settings

from spacy_icd10.batch.coder import Coder

ROOT = Path(__file__).parents[1]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def nlp():
    return spacy.load("en_icd10")


@pytest.fixture(scope="session")
def coder(nlp):
    return Coder(nlp)


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the research data in ../shared/data, which is not part of this repository")
    return folder
