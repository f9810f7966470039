"""What the components that keep format 1's models share."""

from typing import Any

from ..models.values import State


class Kept:
    """Comes before today's class among a component's bases. Given other models, it is of that class again."""

    def load_first(self, state: State) -> None:
        super()._load(state)  # type: ignore[misc]

    def _renewed(self) -> Any:
        self.__class__ = type(self).__bases__[-1]
        return self

    def _load(self, state: State) -> None:
        self._renewed()._load(state)

    def initialize(self, get_examples: Any, **settings: Any) -> None:
        self._renewed().initialize(get_examples, **settings)
