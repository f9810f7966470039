"""ICD-10 coding of death certificates for spaCy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .about import __version__
from .certificate import Certificate

if TYPE_CHECKING:
    from .analysis.evaluation import evaluate
    from .analysis.tabulation import tabulate
    from .batch.coder import Coder
    from .batch.files import code_file, open_coded
    from .batch.frames import code_frame
    from .display import displacy_options
    from .models.values import Proposal
    from .pipeline.settings import configure, set_overrides
    from .report import write_report
    from .training.adaptation import adapt
    from .training.corpus import convert

__all__ = [
    "Certificate",
    "Coder",
    "Proposal",
    "__version__",
    "adapt",
    "code_file",
    "code_frame",
    "configure",
    "convert",
    "displacy_options",
    "evaluate",
    "open_coded",
    "set_overrides",
    "tabulate",
    "write_report",
]

# Every spacy.blank() imports this package, so the rest of it is imported on first use.
_MODULES = {
    "Coder": "batch.coder",
    "Proposal": "models.values",
    "adapt": "training.adaptation",
    "convert": "training.corpus",
    "evaluate": "analysis.evaluation",
    "set_overrides": "pipeline.settings",
    "configure": "pipeline.settings",
    "code_file": "batch.files",
    "code_frame": "batch.frames",
    "open_coded": "batch.files",
    "tabulate": "analysis.tabulation",
    "write_report": "report",
    "displacy_options": "display",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
