"""A certificate after the edits and the rules, as the learned parts read it."""

from ..certificate import Facts
from ..codes.code_set import CodeSet
from ..value import Value
from .mentions import Mention
from .rules import Selection


class Ruled(Value):
    mentions: tuple[Mention, ...]
    facts: Facts
    selection: Selection
    code_set: CodeSet

    @property
    def codes(self) -> list[str]:
        """The code of each token. Where the rules give a linked code, it is the last."""
        codes = [mention.code for mention in self.mentions]
        return codes if self.selection.code in codes else [*codes, self.selection.code]
