"""Training a config and scoring the result, for workflows that do so many times."""

import io
import logging
import sys
from collections.abc import Collection, Mapping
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
from thinc.api import require_gpu

from ..batch.coder import Coder
from ..bridge.labelling import certificate_id
from ..codes.scoring import Tally
from ..errors import InputError, PipelineError
from ..pipeline.annotations import gold_codes

logger = logging.getLogger(__name__)

Scores = dict[str, float]


def present(paths: Mapping[str, str], optional: str) -> dict[str, str]:
    """The paths that are named and exist. Only one within the folder `optional` may be missing."""
    found = {}
    for name, path in paths.items():
        if not path:
            continue
        if Path(path).exists():
            found[name] = path
        elif optional and Path(path).is_relative_to(optional):
            logger.warning("Training without %s, since there is no %s.", name, path)
        else:
            raise InputError(f"{path}: no such file or folder, for {name}.")
    return found


def schedule(config: Path, corpus: Path, steps: int, epochs: int, least_steps: int) -> dict[str, Any]:
    """Overrides for a number of steps, or else for `epochs` passes. The learning rate must know its end."""
    batch = spacy.util.load_config(config)["training"]["batcher"]["size"]
    steps = steps or max(least_steps, len(DocBin().from_disk(corpus)) * epochs // batch)
    return {
        "training.max_steps": steps,
        "training.optimizer.learn_rate.warmup_steps": min(100, 1 + steps // 10),
    }


def train(config: Path, corpus: Path, dev: Path, overrides: Mapping[str, Any]) -> Language:
    """What `spacy train` would save as model-last. It is on the GPU after `setup_gpu`."""
    settings = {**overrides, "paths.train": str(corpus), "paths.dev": str(dev)}
    nlp = init_nlp(spacy.util.load_config(config, settings))
    if not any(getattr(component, "is_trainable", False) for _, component in nlp.pipeline):
        return nlp
    # No step is chosen by its score, so none need be scored.
    nlp.config["corpora"]["dev"]["limit"], nlp.config["training"]["eval_frequency"] = 1, sys.maxsize
    with TemporaryDirectory() as folder:  # spaCy gives averaged weights only to what it saves
        training_loop(nlp, Path(folder), stdout=io.StringIO())
        return spacy.load(Path(folder, "model-last"))


def setup_gpu(gpu_id: int) -> None:
    """As `--gpu-id` does in spaCy's commands: -1 is the CPU."""
    if gpu_id >= 0:
        try:
            require_gpu(gpu_id)
        except (ValueError, RuntimeError) as error:
            raise PipelineError(f"GPU {gpu_id}: {error}. A GPU id of -1 uses the CPU.") from None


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
    certificates = [certificate_id(str(doc.user_data.get("id") or n)) for n, doc in enumerate(docs)]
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
