"""The papers' systems and ablations on one corpus, as one table."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..codes.scoring import TICK_BOX_CODES
from . import runs

_SVM = "components.icd10_svm."
_KFU = "components.icd10_encoder_decoder.model."
_SMALL_KFU = {_KFU + "encoder": 150, _KFU + "decoder": 250, "training.max_epochs": 1}
_COLUMNS = {
    "precision": "Precision",
    "recall": "Recall",
    "f": "F",
    "external_f": "External F",
    "macro_f": "Macro F",
}


class _Run(NamedTuple):
    name: str
    config: str
    overrides: dict[str, Any]
    systems: tuple[str, ...] = ("SVM",)
    corpus: str = "train"


def _limsi(features: str, *systems: str) -> _Run:
    return _Run(features, "limsi", {_SVM + "features": features}, (*systems,) or ("SVM",))


def _runs(vectors: Path, kfu_steps: int) -> Iterator[_Run]:
    by_line = {_SVM + "by_line": True, "components.icd10_calibrator.by_line": True}
    no_entry = {"initialize.components.icd10_calibrator.use_entry": False}
    yield _limsi("ubfst", *runs.LIMSI_SYSTEMS)
    yield _Run(
        "u, no entry feature", "limsi", {_SVM + "features": "u"} | no_entry, ("calibrated dictionary", "SVM")
    )
    yield _limsi("ub", "SVM", "union")
    yield from map(_limsi, ("ubt", "uba", "ubmfst"))
    yield _Run("ub, by line", "limsi", {_SVM + "features": "ub"} | by_line, corpus="lines")
    mono = {_SVM + "features": "ub", _SVM + "multi_label": False} | by_line
    yield _Run("ub, by line, mono-label", "limsi", mono, ("SVM", "union"), "lines")
    start: dict[str, Any] = {"paths.vectors": str(vectors)}
    for name, overrides in (
        ("published size", start | {"training.max_steps": kfu_steps}),
        ("small", start | _SMALL_KFU),
        ("small, no cosine vector", start | _SMALL_KFU | {_KFU + "cosine": False}),
        ("small, with metadata", start | _SMALL_KFU | {_KFU + "metadata": True}),
        ("small, no word vectors", _SMALL_KFU),
    ):
        yield _Run(name, "kfu", overrides, corpus="lines")


def run_ablations(corpora: Path, output: Path, kfu_steps: int = 0, only: str = "") -> str:
    """`corpora` holds train.spacy, lines.spacy, dev.spacy and vectors/. `only` picks runs by a pattern.

    Each run's scores are kept in `output`, so that a stopped workflow goes on where it was.
    """
    output.mkdir(parents=True, exist_ok=True)
    dev, ignore = corpora / "dev.spacy", list(TICK_BOX_CODES)
    rows = [["System", *_COLUMNS.values()], ["---"] * (1 + len(_COLUMNS))]
    for run in _runs(corpora / "vectors", kfu_steps):
        path = output / (re.sub(r"\W+", "_", f"{run.config} {run.name}") + ".json")
        if not path.exists() and re.search(only, path.stem):
            nlp = runs.train(
                runs.CONFIGS / f"{run.config}.cfg", corpora / f"{run.corpus}.spacy", dev, run.overrides
            )
            systems = [("KFU", nlp)] if run.config == "kfu" else runs.limsi_systems(nlp)
            wanted = (*run.systems, "KFU")
            srsly.write_json(
                path, {name: runs.score(each, dev, ignore) for name, each in systems if name in wanted}
            )
        for system, scores in (srsly.read_json(path) if path.exists() else {}).items():
            rows.append([f"{system} ({run.name})", *(f"{scores[key]:.1f}" for key in _COLUMNS)])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    (output / "table.md").write_text(table + "\n")
    return table
