"""`spacy-icd10 workflow`: the steps of project.yml that spaCy has no command for."""

import json
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="Steps of the workflows in project.yml.", no_args_is_help=True)

Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override the config.")
]
GpuId = Annotated[int, typer.Option("--gpu-id", "-g", help="The GPU for KFU's network, or -1 for the CPU.")]


def read_overrides(settings: list[str] | None) -> dict[str, object]:
    """Each value as JSON, or else as text, which is how `spacy train` reads its overrides."""
    overrides: dict[str, object] = {}
    for key, _, value in (item.partition("=") for text in settings or () for item in text.split()):
        try:
            overrides[key] = json.loads(value)
        except ValueError:
            overrides[key] = value
    return overrides


@app.command()
def train(
    config: Path,
    corpora: Path,
    output: Path,
    steps: str = "",
    epochs: int = 25,
    least_steps: int = 1,
    code_set: str = "",
    dictionary: str = "",
    nchs: str = "",
    lines: str = "",
    paths: Annotated[list[str] | None, typer.Option("--path", metavar="NAME=PATH")] = None,
    optional: Annotated[str, typer.Option(metavar="DIR", help="Leave out what this folder lacks.")] = "",
    settings: Settings = None,
) -> None:
    """Run `spacy train` on a folder's train.spacy and dev.spacy, for as long as their size calls for."""
    from spacy.cli.train import train

    from ..training import runs

    overrides = runs.schedule(config, corpora / "train.spacy", int(steps or 0), epochs, least_steps)
    overrides |= {f"paths.{name}": str(corpora / f"{name}.spacy") for name in ("train", "dev")}
    named = {"dictionary": dictionary, "nchs": nchs, "lines": lines}
    named |= {name: path for name, _, path in (each.partition("=") for each in paths or ())}
    overrides |= {f"paths.{name}": path for name, path in runs.present(named, optional).items()}
    if "paths.lines" in overrides:  # enough to learn stage 2 from nothing
        overrides["paths.start"] = None
    if code_set:
        overrides["components.icd10_normalizer.code_set"] = code_set
    train(config, output, overrides=overrides | read_overrides(settings))


@app.command()
def ship(model: Path, output: Path, card: Path, metrics: Path, unless: str = "") -> None:
    """Export a pipeline as the one that this package ships, unless it was trained on another file."""
    from ..training import export

    if not unless:
        export.ship(model, output, card, metrics)


@app.command()
def package(model: Path, output: Path, name: str, version: str = "0.1.0") -> None:
    """Build a wheel of a pipeline, without its training text or local paths."""
    from ..training import export

    print(export.package(model, output, name, version))


@app.command()
def vectors(text: Path, output: Path, lang: str = "en") -> None:
    """Train KFU's CBOW vectors on any text, or on a .spacy corpus."""
    from ..training.vectors import train_vectors

    print(f"{train_vectors(text, output, lang):,} vectors")


@app.command()
def cross_validate(
    config: Path, corpus: Path, output: Path, folds: int = 5, settings: Settings = None, gpu_id: GpuId = -1
) -> None:
    """Score a config by cross-validation."""
    from ..training import runs

    runs.setup_gpu(gpu_id)
    print(json.dumps(runs.cross_validate(config, corpus, output, folds, read_overrides(settings)), indent=2))
