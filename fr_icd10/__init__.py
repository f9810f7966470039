"""The trained French pipeline: `spacy.load("fr_icd10")`."""

from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import get_model_meta, load_model_from_path


def load(**overrides: Any) -> Language:
    folder = Path(__file__).parent
    return load_model_from_path(folder / "pipeline", meta=get_model_meta(folder), **overrides)
