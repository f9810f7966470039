"""The papers' systems and ablations on one corpus, as one table."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import srsly

from ..codes.scoring import TICK_BOX_CODES
from . import runs

_SVM = "components.icd10_svm."
_SMALL_KFU_STEPS = 800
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
    systems: tuple[str, ...]
    corpus: str = "train"


def _limsi(name: str, features: str, *systems: str) -> _Run:
    """Without `systems`, the SVM alone: nothing is fitted that it does not read."""
    overrides = runs.AS_IN_LIMSI | {_SVM + "features": features}
    if not systems:
        overrides["nlp.pipeline"] = [
            "icd10_normalizer",
            *["icd10_dictionary"] * ("fst" in features),
            "icd10_svm",
        ]
    return _Run(name, "limsi", overrides, systems or ("SVM",))


def _changed(run: _Run, overrides: dict[str, Any], corpus: str = "train") -> _Run:
    return run._replace(overrides=run.overrides | overrides, corpus=corpus)


def _limsi_runs() -> Iterator[_Run]:
    yield _Run("default", "limsi", {}, ("SVM", "union"))
    yield _limsi("ubfst", "ubfst", *runs.LIMSI_SYSTEMS)
    no_entry = {"initialize.components.icd10_calibrator.use_entry": False}
    yield _changed(_limsi("u, no entry feature", "u", "calibrated dictionary", "SVM"), no_entry)
    yield _limsi("ub", "ub", "SVM", "union")
    for features in ("ubt", "uba"):
        yield _limsi(features, features)
    by_line = {_SVM + "by_line": True}
    yield _changed(_limsi("ub, by line", "ub"), by_line, "lines")
    yield _changed(_limsi("ub, by line, mono-label", "ub"), by_line | {_SVM + "multi_label": False}, "lines")


def _cut_short(steps: int, rate: float) -> dict[str, Any]:
    """The most from little time: larger batches of lines of like length, and a rate that falls to zero."""
    falling = {
        "@schedules": "warmup_linear.v1",
        "initial_rate": rate,
        "warmup_steps": 30,
        "total_steps": steps,
    }
    batcher = {"@batchers": "spacy.batch_by_padded.v1", "size": 900, "buffer": 640, "discard_oversize": False}
    return {
        "training.max_steps": steps,
        "training.optimizer.learn_rate": falling,
        "training.batcher": batcher,
    }


def _kfu_runs(vectors: Path, steps: int) -> Iterator[_Run]:
    start = {"paths.vectors": str(vectors)}
    small = {runs.KFU_MODEL + "encoder": 150, runs.KFU_MODEL + "decoder": 250}
    small |= _cut_short(min(steps or _SMALL_KFU_STEPS, _SMALL_KFU_STEPS), 0.004)
    for name, overrides in (
        ("published size", (_cut_short(steps, 0.0015) if steps else {}) | start),
        ("small", small | start),
        ("small, no cosine vector", small | start | {runs.KFU_MODEL + "cosine": False}),
        ("small, with metadata", small | start | {runs.KFU_MODEL + "metadata": True}),
        ("small, no word vectors", small),
    ):
        yield _Run(name, "kfu", overrides, ("KFU",), "lines")


def _scores(run: _Run, corpora: Path) -> dict[str, runs.Scores]:
    dev = corpora / "dev.spacy"
    nlp = runs.train(runs.CONFIGS / f"{run.config}.cfg", corpora / f"{run.corpus}.spacy", dev, run.overrides)
    systems = runs.limsi_systems(nlp) if len(run.systems) > 1 else [(run.systems[0], nlp)]
    return {name: runs.score(each, dev, TICK_BOX_CODES) for name, each in systems if name in run.systems}


def run_ablations(corpora: Path, output: Path, kfu_steps: int = 0, only: str = "") -> str:
    """`corpora` holds train.spacy, lines.spacy, dev.spacy and vectors/. `only` picks runs by a pattern.

    Each run's scores are kept in `output` with its inputs' checksum, so that a stopped workflow goes on
    where it was.
    """
    output.mkdir(parents=True, exist_ok=True)
    rows = [["System", *_COLUMNS.values()], ["---"] * (1 + len(_COLUMNS))]
    for run in (*_limsi_runs(), *_kfu_runs(corpora / "vectors", kfu_steps)):
        path = output / (re.sub(r"\W+", "_", f"{run.config} {run.name}") + ".json")
        checksum = _checksum(run, corpora)
        kept = srsly.read_json(path) if path.exists() else {}
        if kept.get("inputs") != checksum:
            if not re.search(only, path.stem):
                continue
            kept = {"inputs": checksum, "systems": _scores(run, corpora)}
            srsly.write_json(path, kept)
        for system, scores in kept["systems"].items():
            rows.append([f"{system} ({run.name})", *(f"{scores[key]:.1f}" for key in _COLUMNS)])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    (output / "table.md").write_text(table + "\n")
    return table


def _checksum(run: _Run, corpora: Path) -> int:
    files = [runs.CONFIGS / f"{run.config}.cfg", corpora / f"{run.corpus}.spacy", corpora / "dev.spacy"]
    if vectors := run.overrides.get("paths.vectors"):
        files += Path(vectors).glob("vocab/vectors")
    return crc32(b"".join([repr(run.overrides).encode(), *(file.read_bytes() for file in files)]))
