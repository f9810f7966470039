"""The learned selector: what official coders make of a certificate, given the rules' answer."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...codes.spelling import Ranges
from ...fixed_point import WEIGHT_STEP, Floats
from ..agreement import agrees
from ..limits import impossible
from ..record_axis import LATE_EFFECTS, TYPED
from ..review import contradicts
from ..ruled import Ruled
from .encoding import MOST_LINKS, MOST_TOKENS, Encoder, batch, table
from .network import FIRST_LINK, ITSELF, chances

Chances = dict[str, float]  # of each candidate being the underlying cause

_LEAST_CHANCE = 0.002
_PAIRS_AT_ONCE = 1024  # keeps the arrays in the processor's cache
_FEWEST_OVERRULED = 2
_MARGIN = 1.25  # how many times likelier than the rules' answer another must be
# Deaths that are counted apart, and that the written rules alone put into their group or keep out of it.
_RESERVED = (Ranges("O00-O99, A34"), Ranges("O96-O97"), Ranges("B20-B24"), Ranges("U07"))
# Certificates in words hold too few of these to learn from, or state them more surely than coders guess them.
_BY_RULES_IN_WORDS = Ranges("A34, B20-B24, B90-B94, I69, O00-O99, P95, V01-Y36, Y85-Y87")


def _invents_a_late_effect(ruled: Ruled, code: str) -> bool:
    """Official coders had intervals. Only words without any leave room to guess them."""
    is_open = not ruled.facts.intervals and not ruled.mentions[0].is_written
    return code in LATE_EFFECTS and not is_open and code not in ruled.codes


def _rewrites_the_only_cause(ruled: Ruled, code: str) -> bool:
    """With one condition in words there is nothing to choose or link. It can only have been an old one."""
    first, *others = ruled.mentions
    return not first.is_written and code not in LATE_EFFECTS and all(m.code == first.code for m in others)


def _kind(ruled: Ruled) -> str:
    """The category of the rules' answer. Coders of typed codes had more to go by, and count apart."""
    return ruled.selection.code[:3] + TYPED * ruled.mentions[0].is_written


class Selector:
    def __init__(self) -> None:
        self.encoder = Encoder([""], [""], [""], {})
        self.weights: dict[str, Floats] = {}
        # By kind of answer, how often official coders departed from the rules when these gave it.
        self.overruled: dict[str, int] = {}

    def fit(self, examples: Sequence[tuple[Ruled, str]]) -> None:
        """Learns from certificates and their official causes, on top of what it knows."""
        from .training import train

        examples = [each for each in examples if len(each[0].mentions) <= MOST_TOKENS]
        if examples:
            self.encoder, self.weights = train(self.encoder, self.weights, examples)
            overruled = Counter(
                _kind(r) for r, official in examples if not agrees(r.selection.code, official)
            )
            self.overruled = dict(overruled + Counter(self.overruled))

    def may_overrule(self, ruled: Ruled) -> bool:
        """Whether it has examples to go by."""
        if self.overruled.get(_kind(ruled), 0) < _FEWEST_OVERRULED:
            return False
        return ruled.mentions[0].is_written or ruled.selection.code not in _BY_RULES_IN_WORDS

    def __call__(self, certificates: Sequence[Ruled | None]) -> list[Chances]:
        """The candidates' chances. There are none where the network is not asked."""
        found: list[Chances] = [{} for _ in certificates]
        by_size = defaultdict(list)
        for ruled, own in zip(certificates, found):
            if ruled and self.weights and len(ruled.mentions) <= MOST_TOKENS:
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
            self.may_overrule(ruled)
            and not any(answer in codes and best not in codes for codes in _RESERVED)
            and (contradicts(answer, facts.manner) or not contradicts(best, facts.manner))
            and code_set.in_use(best, facts.year)
            and not impossible(best, facts)
            and not _invents_a_late_effect(ruled, best)
            and not _rewrites_the_only_cause(ruled, best)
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
        }

    def load(self, state: dict[str, Any]) -> None:
        self.encoder = Encoder(state["features"], state["pairs"], state["targets"], state["links"])
        self.weights = {name: (w * WEIGHT_STEP).astype(np.float32) for name, w in state["weights"].items()}
        self.overruled = state["overruled"]
