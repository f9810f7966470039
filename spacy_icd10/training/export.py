"""A trained pipeline made fit to hand on. `spacy train` saves its corpus's words, and local paths."""

import shutil
import subprocess
import sys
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

# Their values would be paths, or would load the sources that the pipeline was trained from.
_KEPT_SECTIONS = ("nlp", "components")


def cleaned(nlp: Language, **meta: Any) -> Language:
    """A copy with a fresh vocabulary, and a config that describes only the components."""
    config = nlp.config.interpolate()
    copy = spacy.util.load_model_from_config(
        Config({section: config[section] for section in _KEPT_SECTIONS}), auto_fill=True
    )
    for name, component in copy.components:
        component.from_bytes(nlp.get_pipe(name).to_bytes())  # type: ignore[attr-defined]
    performance = {k: v for k, v in nlp.meta.get("performance", {}).items() if not isinstance(v, dict)}
    copy.meta = {
        **{key: value for key, value in nlp.meta.items() if key not in ("vectors", "labels")},
        "performance": performance,
        "requirements": [f"en_icd10>={__version__}"],
        "spacy_icd10": {"version": __version__, "format": FORMAT_VERSION},
        **meta,
    }
    return copy


def check_replaceable(folder: Path) -> None:
    if folder.exists() and not (
        folder.is_dir() and ((folder / "config.cfg").is_file() or not any(folder.iterdir()))
    ):
        raise InputError(f"{folder}: exists and is not a pipeline. Name a new folder.")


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
    """Writes the pipeline that `en_icd10` loads, with its model card and its figures."""
    report = srsly.read_json(metrics)
    figures = {
        key: report[key] for key in ("certificates", "micro", "macro", "external", "exact") if key in report
    }
    underlying = {k: v for k, v in report.get("underlying", {}).items() if isinstance(v, float)}
    nlp = cleaned(load_pipeline(model), **srsly.read_json(card), version=__version__, requirements=[])
    nlp.meta["evaluation"] = {**figures, "underlying": underlying}
    save(nlp, package_folder / "pipeline")
    # spaCy looks for meta.json beside the package. The labels stay in the pipeline's own copy.
    meta = srsly.read_json(package_folder / "pipeline" / "meta.json")
    srsly.write_json(package_folder / "meta.json", meta | {"labels": {}})


def package(model: Path, output: Path, name: str, version: str) -> Path:
    """Builds <language>_<name> as a wheel in `output`, without the network."""
    from spacy.cli.package import package as spacy_package

    nlp = cleaned(load_pipeline(model), name=name, version=version)
    if f"{nlp.lang}_{name}" == "en_icd10":
        raise PipelineError("A package named en_icd10 would replace this library. Name it icd10_<something>.")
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
