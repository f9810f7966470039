"""Dictionary calibration: is this match right, given its code, its entry and the words around it?"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from ..text.words import CONTENT, Word, runs, term_key
from .logistic import Weights, fit_named, sigmoid, total
from .values import Guess, State

_ANY_CODE = ""


def _stems(words: Sequence[Word]) -> list[str]:
    return list(dict.fromkeys([word.stem for word in words if word.kind == CONTENT]))


def _own_features(words: Sequence[Word], matches: Sequence[Guess]) -> Iterator[list[str]]:
    whole = runs(words)
    for _, _, first, last in matches:
        entry = "=" + term_key(words[first : last + 1])
        yield [entry, "#", "#whole"] if (first, last) in whole else [entry, "#"]


class Calibration:
    """A linear classifier. `weights[code][feature]` is kept for each code, and under "" for all alike.

    Features are stems, "=" and the entry, "#" for the code itself, and "#whole" for a whole run of words.
    """

    def __init__(self, weights: Weights) -> None:
        self.weights = weights

    @classmethod
    def fit(
        cls,
        examples: Iterable[tuple[Sequence[Word], Sequence[Guess], Collection[str], int]],
        storable: Collection[str],
        *,
        use_entry: bool,
    ) -> "Calibration":
        """An example is a phrase, its matches, right codes and count. Only `storable` stems count."""
        rows, is_right, counts = [], [], []
        for words, matches, gold, count in examples:
            stems = [stem for stem in _stems(words) if stem in storable]
            for (code, *_), own in zip(matches, _own_features(words, matches)):
                names = own[0 if use_entry else 1 :] + stems
                rows.append({(owner, name): 1.0 for owner in (code, _ANY_CODE) for name in names})
                is_right.append(code in gold)
                counts.append(count)
        weights, bias = fit_named(rows, is_right, counts)
        shared = weights.setdefault(_ANY_CODE, {})
        shared["#"] = shared.get("#", 0.0) + bias
        return cls(weights)

    def without(self, codes: Collection[str]) -> "Calibration":
        return Calibration({code: own for code, own in self.weights.items() if code not in codes})

    def __call__(self, words: Sequence[Word], matches: Sequence[Guess]) -> list[Guess]:
        """The best match of each code, with its probability."""
        best: dict[str, Guess] = {}
        weights, stems = self.weights, _stems(words)
        for (code, _, first, last), own in zip(matches, _own_features(words, matches)):
            own += stems
            score = total(weights[_ANY_CODE], own) + (total(weights[code], own) if code in weights else 0)
            chance = sigmoid(score)
            if code not in best or chance > best[code][1]:
                best[code] = code, chance, first, last
        return list(best.values())

    def state(self) -> State:
        return {"weights": self.weights}
