"""The learned selector: what official coders make of a certificate, given the rules' answer."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ...codes.spelling import Ranges
from ...fixed_point import WEIGHT_STEP, Floats
from ..agreement import agrees
from ..limits import impossible
from ..review import contradicts
from ..ruled import Ruled
from .encoding import MOST_LINKS, MOST_TOKENS, Encoder, batch, table
from .network import FIRST_LINK, ITSELF, chances

Chances = dict[str, float]  # of each candidate being the underlying cause

_LEAST_CHANCE = 0.002
_PAIRS_AT_ONCE = 1024  # keeps the arrays in the processor's cache
_ONE_CERTAIN_IN = 2
_FEWEST_OVERRULED = 2
_MARGIN = 1.25  # how many times likelier than the rules' answer another must be
# Deaths that are counted apart, and that the written rules alone put into their group or keep out of it.
_RESERVED = (Ranges("O00-O99, A34"), Ranges("O96-O97"), Ranges("B20-B24"))


def is_open(ruled: Ruled, reopened: Collection[str] = ()) -> bool:
    """Whether the network is asked at all."""
    selection = ruled.selection
    return (not selection.is_certain or selection.code in reopened) and len(ruled.mentions) <= MOST_TOKENS


def _teaches(ruled: Ruled, number: int) -> bool:
    return 1 < len(ruled.mentions) <= MOST_TOKENS and number % _ONE_CERTAIN_IN == 0


class Selector:
    def __init__(self) -> None:
        self.encoder = Encoder([""], [""], [""], {})
        self.weights: dict[str, Floats] = {}
        # By category, how often official coders departed from the rules when these gave it.
        self.overruled: dict[str, int] = {}
        self.reopened: set[str] = set()  # causes that the rules are certain of, and an office often is not

    def fit(self, examples: Sequence[tuple[Ruled, str]]) -> None:
        """Learns from certificates and their official causes, on top of what it knows."""
        from .training import train

        sure = Counter((r.selection.code, agrees(r.selection.code, c)) for r, c in examples if r.selection.is_certain)
        self.reopened |= {code for code, _ in sure if sure[code, False] > max(_FEWEST_OVERRULED, sure[code, True] / 5)}
        # Where the rules are certain the network is never asked, but it learns what tends to cause what.
        examples = [each for n, each in enumerate(examples) if is_open(each[0], self.reopened) or _teaches(each[0], n)]
        if examples:
            self.encoder, self.weights = train(self.encoder, self.weights, examples)
            answers = ((ruled.selection.code, official) for ruled, official in examples)
            overruled = Counter(code[:3] for code, official in answers if not agrees(code, official))
            self.overruled = dict(overruled + Counter(self.overruled))

    def __call__(self, certificates: Sequence[Ruled | None]) -> list[Chances]:
        """The candidates' chances. There are none where the network is not asked."""
        found: list[Chances] = [{} for _ in certificates]
        by_size = defaultdict(list)
        for ruled, own in zip(certificates, found):
            if ruled and self.weights and is_open(ruled, self.reopened):
                codes = ruled.codes
                by_size[len(codes)].append((self.encoder(ruled, codes), codes, own))
        for tokens, members in by_size.items():
            step = max(_PAIRS_AT_ONCE // tokens**2, 16)
            for start in range(0, len(members), step):
                self._score(tokens, *zip(*members[start : start + step]))
        return found

    def _score(
        self, tokens: int, encoded: Sequence[bytes], codes: Sequence[list[str]], found: Sequence[Chances]
    ) -> None:
        inputs = batch(table(encoded), tokens)
        shares = chances(self.weights, inputs).reshape(-1, tokens, FIRST_LINK + MOST_LINKS)
        where = (shares >= _LEAST_CHANCE).nonzero()
        for row, token, score, share in zip(*(axis.tolist() for axis in where), shares[where].tolist()):
            if score == ITSELF:
                code = codes[row][token]
            elif score >= FIRST_LINK:
                code = self.encoder.targets[inputs.links[token, row, score - FIRST_LINK]]
            else:
                found[row].setdefault(codes[row][-1], 0.0)  # so that it shows that the network was asked
                continue
            found[row][code] = found[row].get(code, 0.0) + share

    def choose(self, ruled: Ruled, found: Chances) -> str:
        """The rules' answer, unless the network prefers another and has grounds to."""
        answer = ruled.selection.code
        best = max(found, key=found.__getitem__, default=answer)
        if best == answer or found[best] <= max(_MARGIN * found.get(answer, 0.0), 0.2):
            return answer
        facts, code_set = ruled.facts, ruled.code_set
        has_grounds = (
            self.overruled.get(answer[:3], 0) >= _FEWEST_OVERRULED
            and not any(answer in codes and best not in codes for codes in _RESERVED)
            and (contradicts(answer, facts.manner) or not contradicts(best, facts.manner))
            and code_set.in_use(best, facts.year)
            and not impossible(best, facts)
        )
        return best if has_grounds else answer

    def parts(self, ruled: Ruled, code: str) -> tuple[int, ...]:
        """The mentions behind a code that the network chose."""
        codes = list(enumerate(mention.code for mention in ruled.mentions))
        own = [index for index, each in codes if each == code]
        linked = [index for index, each in codes if code in self.encoder.links.get(each, ())]
        return tuple(own or linked or ruled.selection.parts)

    def state(self) -> dict[str, Any]:
        return {
            "features": self.encoder.features,
            "pairs": self.encoder.pairs,
            "targets": self.encoder.targets,
            "links": self.encoder.links,
            "weights": {name: (w / WEIGHT_STEP).astype(np.int16) for name, w in self.weights.items()},
            "overruled": self.overruled,
            "reopened": sorted(self.reopened),
        }

    def load(self, state: dict[str, Any]) -> None:
        self.encoder = Encoder(state["features"], state["pairs"], state["targets"], state["links"])
        self.weights = {name: (w * WEIGHT_STEP).astype(np.float32) for name, w in state["weights"].items()}
        self.overruled = state["overruled"]
        self.reopened = set(state.get("reopened", ()))
