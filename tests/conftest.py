import shutil
import subprocess
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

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


@pytest.fixture(scope="session")
def release_020(tmp_path_factory):
    """The pipeline and the manual that 0.2.0 shipped, from the repository's history."""
    command = ["git", "archive", "--format=zip", "-0", "e1598a6", "en_icd10/pipeline", "docs", "README.md"]
    archive = shutil.which("git") and subprocess.run(command, cwd=ROOT, capture_output=True).stdout
    if not archive:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("release_020")
    ZipFile(BytesIO(archive)).extractall(folder)
    return folder
