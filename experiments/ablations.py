"""The papers' systems and ablations on one corpus, as one table."""

import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from zlib import crc32

import srsly
from joblib import Parallel, delayed

from spacy_icd10.about import __version__
from spacy_icd10.codes.scoring import TICK_BOX_CODES
from spacy_icd10.errors import InputError
from spacy_icd10.training import runs

from .systems import AS_IN_LIMSI, CONFIGS, KFU_MODEL, LIMSI_SYSTEMS, limsi_systems

logger = logging.getLogger("spacy_icd10.experiments")

_SVM = "components.icd10_svm."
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

    @property
    def key(self) -> str:
        return re.sub(r"\W+", "_", f"{self.config} {self.name}")


def _limsi(name: str, features: str, *systems: str) -> _Run:
    """Without `systems`, the SVM alone: nothing is fitted that it does not read."""
    overrides = AS_IN_LIMSI | {_SVM + "features": features}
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
    yield _limsi("ubfst", "ubfst", *LIMSI_SYSTEMS)
    no_entry = {"initialize.components.icd10_calibrator.use_entry": False}
    yield _changed(_limsi("u, no entry feature", "u", "calibrated dictionary", "SVM"), no_entry)
    yield _limsi("ub", "ub", "SVM", "union")
    for features in ("ubt", "uba"):
        yield _limsi(features, features)
    by_line = {_SVM + "by_line": True}
    yield _changed(_limsi("ub, by line", "ub"), by_line, "lines")
    yield _changed(_limsi("ub, by line, mono-label", "ub"), by_line | {_SVM + "multi_label": False}, "lines")


def _kfu_runs(vectors: Path, common: Mapping[str, Any]) -> Iterator[_Run]:
    """The published size takes hours on a CPU, so the ablations are made on a small network."""
    start = {"paths.vectors": str(vectors)}
    yield _Run("published size", "kfu", {**start, **common}, ("KFU",), "lines")
    small = {**start, KFU_MODEL + "encoder": 150, KFU_MODEL + "decoder": 250, **common}
    variants: dict[str, dict[str, Any]] = {
        "small": {},
        "small, no cosine vector": {KFU_MODEL + "cosine": False},
        "small, with metadata": {KFU_MODEL + "metadata": True},
        "small, no word vectors": {"paths.vectors": None},
    }
    for name, own in variants.items():
        yield _Run(name, "kfu", small | own, ("KFU",), "lines")


def _make(run: _Run, corpora: Path, output: Path, gpu_id: int) -> str:
    """Trains, scores and keeps one run. It may be in a process of its own."""
    if run.config == "kfu":
        runs.setup_gpu(gpu_id)
    dev, checksum = corpora / "dev.spacy", _checksum(run, corpora)
    nlp = runs.train(CONFIGS / f"{run.config}.cfg", corpora / f"{run.corpus}.spacy", dev, run.overrides)
    systems = limsi_systems(nlp) if len(run.systems) > 1 else [(run.systems[0], nlp)]
    scores = {name: runs.score(each, dev, TICK_BOX_CODES) for name, each in systems if name in run.systems}
    srsly.write_json(output / f"{run.key}.json", {"inputs": checksum, "systems": scores})
    return run.key


def _kept(run: _Run, corpora: Path, output: Path) -> dict[str, runs.Scores]:
    """A run's scores, if it has been made from today's inputs."""
    path = output / f"{run.key}.json"
    kept = srsly.read_json(path) if path.exists() else {}
    return kept["systems"] if kept.get("inputs") == _checksum(run, corpora) else {}


def run_ablations(
    corpora: Path,
    output: Path,
    kfu_overrides: Mapping[str, Any] = {},
    *,
    only: str = "",
    jobs: int = 1,
    gpu_id: int = -1,
) -> str:
    """`corpora` holds train.spacy, lines.spacy, dev.spacy and vectors/. `only` picks runs by a pattern.

    Each run's scores are kept in `output` with its inputs' checksum, so that a stopped workflow goes on
    where it was.
    """
    every = [*_limsi_runs(), *_kfu_runs(corpora / "vectors", kfu_overrides)]
    try:
        chosen = [run for run in every if re.search(only, run.key)]
    except re.error:
        chosen = []
    if not chosen:
        raise InputError(f"No run matches {only!r}. The runs are: {', '.join(run.key for run in every)}.")
    output.mkdir(parents=True, exist_ok=True)
    wanted = [run for run in chosen if not _kept(run, corpora, output)]
    tasks = (delayed(_make)(run, corpora, output, gpu_id) for run in wanted)
    for number, key in enumerate(Parallel(jobs, batch_size=1, return_as="generator_unordered")(tasks), 1):
        logger.info("Scored %s: %d of %d runs", key, number, len(wanted))
    rows = [["System", *_COLUMNS.values()], ["---"] * (1 + len(_COLUMNS))]
    for run in every:
        for system, scores in _kept(run, corpora, output).items():
            rows.append([f"{system} ({run.name})", *(f"{scores[key]:.1f}" for key in _COLUMNS)])
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    (output / "table.md").write_text(table + "\n")
    return table


def _checksum(run: _Run, corpora: Path) -> int:
    files = [CONFIGS / f"{run.config}.cfg", corpora / f"{run.corpus}.spacy", corpora / "dev.spacy"]
    if vectors := run.overrides.get("paths.vectors"):
        files += Path(vectors).glob("vocab/vectors")
    settings = repr((__version__, run.overrides)).encode()
    return crc32(b"".join([settings, *(file.read_bytes() for file in files)]))
