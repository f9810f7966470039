"""Changing the options of a loaded pipeline."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.language import Language

from ..errors import PipelineError
from .combiner import Combiner
from .component import Component, ComponentT, components
from .normalizer import Normalizer
from .underlying import UnderlyingCause

_OWNERS: dict[str, type[Component]] = {
    "code_set": Normalizer,
    "selector": UnderlyingCause,
    "accept_level": UnderlyingCause,
    "agreement": UnderlyingCause,
}


def find(own: Sequence[Component], kind: type[ComponentT], purpose: str = "Coding") -> ComponentT:
    for component in own:
        if isinstance(component, kind):
            return component
    raise PipelineError(f"{purpose} needs a pipeline with {kind.factory}.")


def apply_settings(own: Sequence[Component], settings: Mapping[str, Any]) -> None:
    for name, value in settings.items():
        setattr(find(own, _OWNERS[name], f"Setting {name}"), name, value)


def apply_overrides(own: Sequence[Component], overrides: Mapping[str, Sequence[str]]) -> None:
    normalizer, combiner = find(own, Normalizer), find(own, Combiner, "Overriding")
    combiner.set_overrides(overrides, normalizer.parser)
    cues = normalizer.grammar.connector_cues
    stems = {word.stem for word in normalizer.grammar.words(" ".join(cues))}
    kept_whole = [key for key in combiner.overrides.entries if not stems.isdisjoint(key.split())]
    if kept_whole != list(normalizer.kept_whole):
        normalizer.kept_whole = kept_whole


def set_overrides(nlp: Language, overrides: Mapping[str, Sequence[str]]) -> None:
    """Gives these phrases these codes from now on, in place of any earlier overrides."""
    apply_overrides(components(nlp), overrides)


def configure(
    nlp: Language,
    *,
    code_set: str | None = None,
    selector: str | None = None,
    accept_level: str | None = None,
    agreement: float | None = None,
) -> None:
    """Changes these options of a pipeline. They go into its config, so they are saved with it."""
    given = {"code_set": code_set, "selector": selector, "accept_level": accept_level, "agreement": agreement}
    settings = {name: value for name, value in given.items() if value is not None}
    own = components(nlp)
    apply_settings(own, settings)
    for name, value in settings.items():
        nlp.get_pipe_config(find(own, _OWNERS[name]).name)[name] = value
