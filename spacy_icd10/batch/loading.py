"""A coder from what users name: a pipeline, and overrides in a file or a mapping."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypedDict, Unpack

from ..formats import FilePath, read_terms

if TYPE_CHECKING:
    from spacy.language import Language

    from .coder import Coder

Model: TypeAlias = "str | Path | Language"
Overrides: TypeAlias = FilePath | Mapping[str, Sequence[str]]

DEFAULT_MODEL = "en_icd10"


class Settings(TypedDict, total=False):
    """What may be set on a loaded pipeline. None leaves the pipeline's own setting."""

    agreement: float | None
    code_set: str | None
    selector: str | None
    accept_level: str | None


@lru_cache(2)
def _pipeline(model: str | Path, version: object) -> "Language":
    from .coder import load_pipeline

    return load_pipeline(model)


def _loaded(model: Model) -> "Language":
    """A pipeline is loaded once a process, and again if its folder has been saved anew."""
    if not isinstance(model, str | Path):
        return model
    meta = Path(model, "meta.json").resolve()
    return _pipeline(model, meta.is_file() and (meta, meta.stat().st_mtime_ns))


def read_overrides(
    overrides: Overrides | None, model: Model, code_set: str | None = None
) -> Mapping[str, Sequence[str]] | None:
    """A phrase that a file lists more than once gets the codes of all its rows."""
    if overrides is None or isinstance(overrides, Mapping):
        return overrides
    phrases: dict[str, tuple[str, ...]] = {}
    for phrase, codes in read_terms(overrides, load_coder(model, code_set=code_set).code_set):
        phrases[phrase] = tuple(dict.fromkeys(phrases.get(phrase, ()) + codes))
    return phrases


def load_coder(
    model: Model = DEFAULT_MODEL, overrides: Overrides | None = None, **settings: Unpack[Settings]
) -> "Coder":
    from .coder import Coder

    phrases = read_overrides(overrides, model, settings.get("code_set"))
    return Coder(_loaded(model), overrides=phrases, **settings)
