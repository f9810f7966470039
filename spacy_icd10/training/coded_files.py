"""What stage 2 can learn from beside the training corpus: files of line codes, and a trained pipeline."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ..batch.coder import load_pipeline, require_pipeline
from ..bridge.parsing import Parser
from ..bridge.reading import read
from ..codes.code_set import get_code_set
from ..errors import InputError
from ..formats import read_coded
from ..models.values import State
from ..mortality.verdict import Labelled
from ..pipeline.component import components
from ..pipeline.settings import find
from ..pipeline.underlying import UnderlyingCause


def coded_files(folder: str | None, files: Sequence[Sequence[str]]) -> Callable[[Parser], Iterator[Labelled]]:
    """Certificates with codes in place of words, if there is a folder. `files` are names and code sets."""
    for name, _ in files if folder else ():  # they are read only after the last step of training
        if not Path(folder or "", name).is_file():
            raise InputError(f"{folder}: no file named {name}.")

    def labelled(parser: Parser) -> Iterator[Labelled]:
        for name, code_set in files if folder else ():
            own = Parser(parser.grammar, get_code_set(code_set), parser.vocabulary)
            for each in read_coded(Path(folder or "", name), get_code_set("custom")):
                reading = read(own(each.certificate.to_text()), {}, parser.grammar, code_set)[0]
                yield Labelled(reading, each.codes, each.underlying, code_set, name)

    return labelled


def trained_stage2(model: str | None) -> Callable[[], State] | None:
    """Reads the selector, record axis and calibration of a pipeline, by its name or its folder."""
    if not model:
        return None
    require_pipeline(model)  # it too is read only after the last step
    return lambda: find(components(load_pipeline(model)), UnderlyingCause).mortality.state()
