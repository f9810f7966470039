"""Both papers' runs on the CLEF eHealth corpora."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language

from spacy_icd10.batch.coder import Coder
from spacy_icd10.errors import InputError
from spacy_icd10.formats import open_records
from spacy_icd10.formats.clef import write_submission
from spacy_icd10.formats.writing import open_output
from spacy_icd10.training import runs
from spacy_icd10.training.corpus import split_into_lines, write_corpus
from spacy_icd10.training.vectors import WIDTH, train_vectors

from .clef_folder import Dataset, find_datasets
from .systems import AS_IN_LIMSI, CONFIGS, KFU_MODEL, limsi_systems

logger = logging.getLogger("spacy_icd10.experiments")

# The SVM's features in LIMSI's runs 1 and 2, then 3 and 4. Even runs add the calibrated dictionary.
_FEATURES = {"fr": ("uby", "ubyafst"), "en": ("ub", "ubfst")}


def run_clef(
    folder: str, output: Path, kfu_epochs: Sequence[int], kfu_overrides: Mapping[str, Any]
) -> dict[str, dict[str, runs.Scores]]:
    """Scores each run on dev. Given a test file, retrains on train and dev and writes a submission."""
    results: dict[str, dict[str, runs.Scores]] = {}
    for dataset in find_datasets(folder):
        place = output / dataset.name
        splits = dataset.splits
        stages = [("dev", splits["train"])] + [("test", splits["train"] + splits["dev"])] * ("test" in splits)
        for stage, records in stages:
            corpus, scored = place / f"before_{stage}.spacy", place / f"{stage}.spacy"
            write_corpus(records, corpus, dataset.language)
            write_corpus(splits[stage], scored, dataset.language)
            systems = _limsi_runs(dataset, corpus, scored)
            if dataset.language == "en" and kfu_epochs:
                lines = place / "lines.spacy"
                write_corpus(split_into_lines(records, "en", "custom"), lines)
                systems = chain(systems, _kfu_runs(dataset, lines, scored, kfu_epochs, kfu_overrides))
            for name, nlp in systems:
                logger.info("%s, %s, %s", dataset.name, name, stage)
                if any(record.codes for record in splits[stage]):
                    results.setdefault(f"{dataset.name} {name}", {})[stage] = runs.score(nlp, scored)
                if stage == "test":
                    _submit(nlp, dataset, place / f"{name}.csv")
                srsly.write_json(output / "scores.json", results)
    return results


def _common(dataset: Dataset) -> dict[str, Any]:
    """As in the papers: the organisers' dictionary alone, where there is one."""
    return {
        "nlp.lang": dataset.language,
        "components.icd10_normalizer.code_set": "custom",
        "paths.clef_dictionary": dataset.dictionary and str(dataset.dictionary),
        "initialize.components.icd10_dictionary.mine": dataset.dictionary is None,
    }


def limsi_settings(dataset: Dataset, features: str) -> dict[str, Any]:
    return _common(dataset) | AS_IN_LIMSI | {"components.icd10_svm.features": features}


def _limsi_runs(dataset: Dataset, corpus: Path, scored: Path) -> Iterator[tuple[str, Language]]:
    for first, features in zip((1, 3), _FEATURES[dataset.language]):
        fitted = runs.train(CONFIGS / "limsi.cfg", corpus, scored, limsi_settings(dataset, features))
        for system, nlp in limsi_systems(fitted):
            if system in ("SVM", "union"):
                yield f"limsi-run{first + (system == 'union')}", nlp


def _kfu_runs(
    dataset: Dataset, lines: Path, scored: Path, epochs: Sequence[int], overrides: Mapping[str, Any]
) -> Iterator[tuple[str, Language]]:
    settings = _common(dataset)
    if "paths.vectors" not in overrides:
        vectors = lines.parent / "vectors"
        try:
            train_vectors(lines, vectors, width=overrides.get(KFU_MODEL + "embedding", WIDTH))
            settings["paths.vectors"] = str(vectors)
        except InputError as error:
            logger.warning("%s KFU starts without word vectors.", error)
    for number, count in enumerate(epochs, 1):
        own = {**settings, "training.max_epochs": count, **overrides}
        yield f"kfu-run{number}", runs.train(CONFIGS / "kfu.cfg", lines, scored, own)


def _submit(nlp: Language, dataset: Dataset, path: Path) -> None:
    assert dataset.test_file is not None
    # The age and sex of raw certificates are in another file, which the dataset has joined.
    certificates = {
        (each.id, str(each.certificate.year)): each.certificate for each in dataset.splits["test"]
    }
    with open_records(dataset.test_file) as records, open_output(path) as file:
        rows = list(records)
        codings = Coder(nlp).code([certificates[row.id, str(row.certificate.year)] for row in rows])
        write_submission(file, records, zip(rows, codings))
