"""Training a config and scoring the result, for workflows that do so many times."""

import io
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from pathlib import Path
from statistics import mean, stdev
from tempfile import TemporaryDirectory
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as training_loop

from ..batch.coder import Coder
from ..codes.scoring import Tally
from ..errors import InputError
from ..pipeline.annotations import gold_codes
from ..pipeline.calibrator import Calibrator
from ..pipeline.combiner import Combiner
from ..pipeline.component import components
from ..pipeline.dictionary import DictionaryMatcher
from ..pipeline.settings import find
from ..pipeline.svm import SvmClassifier

Scores = dict[str, float]

CONFIGS = Path("configs")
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


def schedule(config: Path, corpus: Path, steps: int, epochs: int, least_steps: int) -> dict[str, Any]:
    """Overrides for a number of steps, or else for `epochs` passes. The learning rate must know its end."""
    batch = spacy.util.load_config(config)["training"]["batcher"]["size"]
    steps = steps or max(least_steps, len(DocBin().from_disk(corpus)) * epochs // batch)
    return {
        "training.max_steps": steps,
        "training.optimizer.learn_rate.warmup_steps": min(100, 1 + steps // 10),
    }


def train(config: Path, corpus: Path, dev: Path, overrides: Mapping[str, Any]) -> Language:
    """As `spacy train`, giving the last model without saving it."""
    settings = {**overrides, "paths.train": str(corpus), "paths.dev": str(dev)}
    nlp = init_nlp(spacy.util.load_config(config, settings))
    if any(getattr(component, "is_trainable", False) for _, component in nlp.pipeline):
        nlp.config["corpora"]["dev"]["limit"] = 1  # no step is chosen by its score, so none need be scored
        training_loop(nlp, stdout=io.StringIO())
    return nlp


def limsi_systems(nlp: Language) -> Iterator[tuple[str, Language]]:
    """The same pipeline, set up as each system in turn."""
    combiner = find(components(nlp), Combiner)
    original = copy(combiner)
    for name, (combiner.sources, combiner.method) in LIMSI_SYSTEMS.items():
        yield name, nlp
    combiner.sources, combiner.method = original.sources, original.method


def score(nlp: Language, corpus: Path, ignore: Collection[str] = ()) -> Scores:
    docs = list(DocBin().from_disk(corpus).get_docs(spacy.blank(nlp.lang or "").vocab))
    given = [[code for code, *_ in plain[0]] for plain in Coder(nlp).code_texts([doc.text for doc in docs])]
    tally = Tally(zip(map(gold_codes, docs), given), ignore=ignore)
    scores = tally.micro()._asdict() | {f"external_{k}": v for k, v in tally.external()._asdict().items()}
    return {name: round(value, 2) for name, value in (scores | {"macro_f": tally.macro().f}).items()}


def cross_validate(
    config: Path, corpus: Path, output: Path, folds: int, overrides: Mapping[str, Any]
) -> dict[str, Any]:
    """The lines of one certificate stay in one fold."""
    docs = list(DocBin().from_disk(corpus).get_docs(spacy.blank("xx").vocab))
    certificates = [str(doc.user_data.get("id") or n).rsplit(":", 1)[0] for n, doc in enumerate(docs)]
    order = {name: n for n, name in enumerate(dict.fromkeys(certificates))}
    if not 2 <= folds <= len(order):
        raise InputError(f"{corpus}: cannot make {folds} folds of {len(order)} certificates.")
    results = []
    with TemporaryDirectory() as folder:
        paths = Path(folder, "train.spacy"), Path(folder, "test.spacy")
        for fold in range(folds):
            for path, is_test in zip(paths, (False, True)):
                part = [
                    doc for doc, name in zip(docs, certificates) if (order[name] % folds == fold) == is_test
                ]
                DocBin(["ORTH"], store_user_data=True, docs=part).to_disk(path)
            results.append(score(train(config, *paths, overrides), paths[1]))
    summary = {
        "folds": results,
        "mean": {key: round(mean(fold[key] for fold in results), 2) for key in results[0]},
        "deviation": {key: round(stdev(fold[key] for fold in results), 2) for key in results[0]},
    }
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_json(output, summary)
    return summary
