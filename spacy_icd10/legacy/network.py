"""icd10.ParallelDecoder.v1, and the component that runs it."""

from collections.abc import Sequence
from typing import Any

from ..errors import PipelineError
from ..memo import CAPACITY
from ..models.network import Material
from ..models.parallel.layout import Sizes
from ..models.parallel.network import ParallelNetwork
from ..models.values import Guess, State
from ..pipeline.encoder_decoder import EncoderDecoder
from ..pipeline.storage import FORMAT_1
from ..pipeline.work import Work
from ..text.grammar import Grammar
from .decoding import Answer, Decoder
from .kept import Kept

CHANCES = "underlying_chances"  # in a Work: for each phrase, the network's opinion on the underlying cause


class FirstNetwork(ParallelNetwork):
    """Codes with the weights that format 1 saved. Trained from nothing, it is today's network."""

    saved: State | None = None
    _answers: dict[str, Answer]

    def start(self, material: Material) -> None:
        self.saved = None
        super().start(material)

    def resume(self, labels: Sequence[str]) -> None:
        if self.saved:
            raise PipelineError(
                "A network that was saved in format 1 cannot be trained further. "
                "For that, start from the shipped pipeline."
            )
        super().resume(labels)

    def answers(self, phrases: Sequence[str]) -> list[Answer]:
        known = self._answers = self._answers if len(self._answers) < CAPACITY // 10 else {}
        new = [phrase for phrase in dict.fromkeys(phrases) if phrase not in known]
        known.update(zip(new, self._decoder(new)))
        return [known[phrase] for phrase in phrases]

    def guess(self, phrases: Sequence[str]) -> list[list[Guess]]:
        return [each[0] for each in self.answers(phrases)] if self.saved else super().guess(phrases)

    def __reduce__(self) -> tuple[Any, ...]:
        return FirstNetwork, *super().__reduce__()[1:]

    def state(self) -> State:
        return self.saved or super().state()

    def load(self, state: State, grammar: Grammar) -> None:
        self.saved = state if "merges" in state else None
        if self.saved:
            self.grammar, self.labels, self._decoder = grammar, state["labels"], Decoder(state, grammar)
            self._answers = {}
        else:
            super().load(state, grammar)


class FirstEncoderDecoder(Kept, EncoderDecoder):
    """Also hands on what the network thinks the underlying cause is, which format 1's selector leans on."""

    model: FirstNetwork

    def advance(self, works: Sequence[Work]) -> None:
        super().advance(works)
        if not self.by_line:
            answers = iter(self.model.answers([words for work in works for words in work["proposals"]]))
            for work in works:
                work[CHANCES] = {words: next(answers)[1] for words in work["proposals"]}  # type: ignore[literal-required]

    def _state(self) -> State:
        return {FORMAT_1: self.model.saved}


def build(
    buckets: int = 65536,
    embedding: int = 96,
    hidden: int = 96,
    width: int = 128,
    decoder_width: int = 64,
    decoder_depth: int = 2,
) -> FirstNetwork:
    """The decoder's sizes only describe saved weights: today's network leaves that work to stage 2."""
    return FirstNetwork(Sizes(buckets, embedding, hidden, width))


def table_d(folder: str | None) -> None:
    """icd10.TableD.v1, which taught that network Table D. It reads nothing: the rules hold that table."""
