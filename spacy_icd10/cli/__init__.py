"""The `spacy-icd10` command. Its modules import what they need inside the command, so help comes at once."""

import codecs
import io
import logging
import os
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, NoReturn

import typer

from ..about import __version__
from ..errors import Icd10Error
from . import adapt, code, convert, evaluate, explain, report, tabulate, workflow

_STAND_INS = {"─": "-", "━": "-", "│": "|", "→": ">", "←": "<", "…": "...", "≥": ">=", "≤": "<="}

app = typer.Typer(
    help="Code the causes of death on death certificates in ICD-10.",
    no_args_is_help=True,
    add_completion=False,
    # Typer's tracebacks can show local variables, and those hold certificates.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(code.code)
app.command()(report.report)
app.command()(explain.explain)
app.command()(tabulate.tabulate)
app.command()(evaluate.evaluate)
app.command()(convert.convert)
app.command()(adapt.adapt)
app.add_typer(workflow.app, name="workflow")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"spacy-icd10 {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def _stop(number: int, frame: object) -> NoReturn:
    sys.exit(128 + number)


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    """What to print for a character that the console's encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    return _STAND_INS.get(error.object[error.start], "?"), error.start + 1


@contextmanager
def _as_a_program() -> Iterator[None]:
    """Notes go to standard error, and a request to stop unwinds as Ctrl-C does, leaving no draft behind."""
    codecs.register_error("stand_in", _stand_in)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="stand_in")
    logger = logging.getLogger("spacy_icd10")
    handler, level = logging.StreamHandler(), logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    stops = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    stops = [stop for stop in stops if signal.getsignal(stop) == signal.SIG_DFL]  # nohup ignores one
    for stop in stops:
        signal.signal(stop, _stop)
    try:
        yield
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_DFL)
        logger.removeHandler(handler)
        logger.setLevel(level)


def main(
    arguments: Sequence[str] | None = None, commands: typer.Typer = app, name: str = "spacy-icd10"
) -> None:
    """Run the command. Typer itself ends quietly on Ctrl-C and on a closed pipe."""
    try:
        with _as_a_program():
            commands(arguments, prog_name=name)
    except (Icd10Error, OSError, ImportError) as error:
        print(f"Error: {error}", file=sys.stderr)
        try:
            sys.stdout.flush()
        except OSError:  # or Python would try again on its way out, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except MemoryError:
        print("Error: out of memory.", file=sys.stderr)
        sys.exit(1)
    except Exception as error:
        # Its message may quote a row, so only the places in the program are shown.
        places = "".join(traceback.format_tb(error.__traceback__))
        print(
            f"{places}Error: a fault in spacy-icd10 {__version__} ({type(error).__name__}).", file=sys.stderr
        )
        sys.exit(1)
