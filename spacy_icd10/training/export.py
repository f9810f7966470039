"""A trained pipeline made fit to hand on. `spacy train` saves its corpus's words, and local paths."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
import srsly
from spacy.language import Language
from thinc.api import Config

from ..about import FORMAT_VERSION, __version__
from ..batch.coder import load_pipeline
from ..errors import InputError, PipelineError
from ..pipeline.component import Component

# Their values would be paths, or would load the sources that the pipeline was trained from.
_KEPT_SECTIONS = ("nlp", "components")


def cleaned(nlp: Language, **meta: Any) -> Language:
    """A copy with a fresh vocabulary, and a config that describes only the components."""
    config = nlp.config.interpolate()
    copy = spacy.util.load_model_from_config(
        Config({section: config[section] for section in _KEPT_SECTIONS}), auto_fill=True
    )
    if not all(isinstance(component, Component) for _, component in nlp.components):
        copy.vocab.vectors, copy.vocab.lookups = nlp.vocab.vectors, nlp.vocab.lookups  # others may need them
    copy.tokenizer.from_bytes(nlp.tokenizer.to_bytes(exclude=["vocab"]), exclude=["vocab"])  # type: ignore[union-attr]
    originals = dict(nlp.components)
    for name, component in copy.components:
        if hasattr(component, "from_bytes"):
            component.from_bytes(originals[name].to_bytes(exclude=["vocab"]), exclude=["vocab"])  # type: ignore[attr-defined]
    copy.meta = {
        **{key: value for key, value in nlp.meta.items() if key not in ("vectors", "labels")},
        "requirements": [f"en_icd10>={__version__}"],
        "spacy_icd10": {"version": __version__, "format": FORMAT_VERSION},
        **meta,
    }
    return copy


def make_safe_to_share() -> Callable[[Language], Language]:
    """For `[training.before_to_disk]`: what `spacy train` saves is the cleaned copy."""
    return cleaned


def check_replaceable(
    folder: Path, is_ours: Callable[[dict[str, Any]], bool] = lambda meta: "spacy_icd10" in meta
) -> None:
    """Only an empty folder may be written to, or a pipeline whose meta.json `is_ours` accepts."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    with suppress(OSError, KeyError, ValueError, TypeError, AttributeError):
        if is_ours(srsly.read_json(folder / "meta.json")):
            return
    raise InputError(f"{folder}: exists and is not a pipeline that this command made. Name a new folder.")


def save(nlp: Language, folder: Path) -> None:
    """Whole or not at all."""
    check_replaceable(folder)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as draft:
        nlp.to_disk(Path(draft, "new"))
        folder.mkdir(exist_ok=True)
        for entry in Path(draft, "new").iterdir():  # a user's own files in the folder stay
            if (folder / entry.name).is_dir():
                (folder / entry.name).rename(Path(draft, f"old_{entry.name}"))
            entry.replace(folder / entry.name)


def ship(model: Path, package_folder: Path, card: Path, metrics: Path) -> None:
    """Writes the pipeline that `en_icd10` or `fr_icd10` loads, with its model card and its figures."""
    report = srsly.read_json(metrics)
    figures = {
        key: report[key] for key in ("certificates", "micro", "macro", "external", "exact") if key in report
    }
    underlying = {k: v for k, v in report.get("underlying", {}).items() if isinstance(v, float)}
    nlp = cleaned(load_pipeline(model), **srsly.read_json(card), version=__version__)
    nlp.meta["performance"] = {k: v for k, v in nlp.meta["performance"].items() if not isinstance(v, dict)}
    nlp.meta["evaluation"] = {**figures, "underlying": underlying}
    save(nlp, package_folder / "pipeline")
    # spaCy looks for meta.json beside the package. The labels stay in the pipeline's own copy.
    meta = srsly.read_json(package_folder / "pipeline" / "meta.json")
    srsly.write_json(package_folder / "meta.json", meta | {"labels": {}})


def package(model: Path, output: Path, name: str, version: str) -> Path:
    """Builds <language>_<name> as a wheel in `output`, without the network."""
    from spacy.cli.package import package as spacy_package

    nlp = cleaned(load_pipeline(model), name=name, version=version)
    if name == "icd10":
        raise PipelineError(
            f"A package named {nlp.lang}_icd10 would replace the shipped one. Name it icd10_<something>."
        )
    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as draft:
        save(nlp, Path(draft, "pipeline"))
        spacy_package(Path(draft, "pipeline"), output, create_sdist=False, create_wheel=False, force=True)
    source = output / f"{nlp.lang}_{name}-{version}"
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--skip-dependency-check",
        str(source),
    ]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    shutil.rmtree(source / "build", ignore_errors=True)
    return next((source / "dist").glob("*.whl"))
