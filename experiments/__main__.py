"""`python -m experiments`: the `clef` and `ablations` steps of project.yml."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_icd10.cli import main
from spacy_icd10.cli.workflow import GpuId, Settings, read_overrides
from spacy_icd10.errors import InputError
from spacy_icd10.training.runs import setup_gpu

from .ablations import run_ablations
from .clef_runs import run_clef

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


@app.command()
def clef(
    corpus: str, output: Path, kfu_epochs: str = "10 15", settings: Settings = None, gpu_id: GpuId = -1
) -> None:
    """Rerun both papers on a folder of CLEF eHealth files. --set applies to KFU's config."""
    epochs = kfu_epochs.replace(",", " ").split()
    if not all(number.isdecimal() and int(number) for number in epochs):
        raise InputError(f'Cannot read the epochs {kfu_epochs!r}. Give a number for each run, as in "10 15".')
    setup_gpu(gpu_id)
    for run, stages in run_clef(corpus, output, list(map(int, epochs)), read_overrides(settings)).items():
        print(f"{run}: F " + ", ".join(f"{scores['f']:.1f} on {stage}" for stage, scores in stages.items()))
    print(f"All scores, and any submissions, are in {output}.")


@app.command()
def ablations(
    corpora: Path,
    output: Path,
    kfu_steps: Annotated[int, typer.Option(min=0, help="Stop KFU after so many batches.")] = 0,
    only: Annotated[str, typer.Option(help="A pattern for the runs to make, such as limsi.")] = "",
    jobs: Annotated[int, typer.Option(min=1, help="How many runs to make at a time.")] = 1,
    settings: Settings = None,
    gpu_id: GpuId = -1,
) -> None:
    """Score the papers' systems and ablations, as one table. --set applies to KFU's config."""
    setup_gpu(gpu_id)
    overrides = read_overrides(settings) | ({"training.max_steps": kfu_steps} if kfu_steps else {})
    print(run_ablations(corpora, output, overrides, only=only, jobs=jobs, gpu_id=gpu_id))


if __name__ == "__main__":
    main(commands=app, name="python -m experiments")
