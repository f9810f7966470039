"""The papers' systems, as settings of the two configs."""

from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import Any

from spacy.language import Language

from spacy_icd10.pipeline.calibrator import Calibrator
from spacy_icd10.pipeline.combiner import Combiner
from spacy_icd10.pipeline.component import components
from spacy_icd10.pipeline.dictionary import DictionaryMatcher
from spacy_icd10.pipeline.settings import find
from spacy_icd10.pipeline.svm import SvmClassifier

CONFIGS = Path(__file__).parents[1] / "configs"
KFU_MODEL = "components.icd10_encoder_decoder.model."
# limsi.cfg without what it adds to the paper: further normalisation, and pruning for speed.
AS_IN_LIMSI: dict[str, Any] = {
    "components.icd10_normalizer.abbreviations": False,
    "components.icd10_normalizer.repair_typos": False,
    "components.icd10_normalizer.exclusions": False,
    "initialize.components.icd10_svm.least_weight": 0.02,
}
# LIMSI's systems all come from one fitted pipeline, by what its combiner reads and how.
LIMSI_SYSTEMS = {
    "dictionary": ([DictionaryMatcher.factory], "union"),
    "calibrated dictionary": ([Calibrator.factory], "union"),
    "SVM": ([SvmClassifier.factory], "union"),
    "union": ([Calibrator.factory, SvmClassifier.factory], "union"),
    "intersection": ([Calibrator.factory, SvmClassifier.factory], "intersection"),
}


def limsi_systems(nlp: Language) -> Iterator[tuple[str, Language]]:
    """The same pipeline, set up as each system in turn."""
    combiner = find(components(nlp), Combiner)
    original = copy(combiner)
    for name, (combiner.sources, combiner.method) in LIMSI_SYSTEMS.items():
        yield name, nlp
    combiner.sources, combiner.method = original.sources, original.method
