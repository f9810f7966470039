"""What the four coders share. Each adds its proposals to those of the earlier ones, for the combiner."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from spacy.language import Language

from ..models.choice import choose, with_evidence
from ..models.values import Guess, Outcome, Proposal
from ..text.words import MARK
from .phrase_cache import Proposed, answers
from .work import Work
from .writer import CodeWriter

DICTIONARY = "icd10_dictionary"


class Proposer(CodeWriter):
    """`threshold` is the probability from which it gives a code, when no combiner follows.

    With `by_line`, a certificate that is read whole is coded line by line: for a model trained on lines.
    """

    proposes = True
    needs_dictionary = False

    def __init__(self, nlp: Language, name: str, *, threshold: float = 0.5, by_line: bool = False) -> None:
        super().__init__(nlp, name)
        self.threshold = threshold
        self.by_line = by_line

    def guess(self, phrases: Sequence[str], matches: Sequence[Sequence[Guess]]) -> Sequence[Sequence[Guess]]:
        """The model's opinion on each phrase, given the dictionary's matches in it."""
        raise NotImplementedError

    def predict(
        self, phrases: Iterable[tuple[str, Sequence[Proposal]]], dictionary: str = DICTIONARY
    ) -> list[tuple[Proposal, ...]]:
        """For each phrase and its earlier proposals, those and this component's."""

        def extend(new: list[Proposed]) -> list[tuple[Proposal, ...]]:
            wanted = dictionary if self.needs_dictionary else None
            matches = [
                [each[:4] for each in earlier if each[4] == wanted] if wanted else () for _, earlier in new
            ]
            guess = self._guess_by_line if self.by_line else self.guess
            name = (self.name,)
            return [
                earlier + tuple([Proposal._make(each + name) for each in own])
                for (_, earlier), own in zip(new, guess([words for words, _ in new], matches))
            ]

        return answers(self._cache, phrases, extend)

    def advance(self, works: Sequence[Work]) -> None:
        sources = works[0]["sources"]
        dictionary = next((name for name, factory in sources if factory == DICTIONARY), None)
        if self.needs_dictionary and dictionary is None:
            raise self._missing(DICTIONARY)
        items = [item for work in works for item in work["proposals"].items()]
        extended = iter(self.predict(items, dictionary or DICTIONARY))
        sources = (*sources, (self.name, self.factory))
        for work in works:
            work["proposals"] = dict(zip(work["proposals"], extended))
            work["sources"] = sources

    def _guess_by_line(self, phrases: Sequence[str], matches: Sequence[Sequence[Guess]]) -> list[list[Guess]]:
        lines: list[tuple[int, int, str, list[Guess]]] = []
        for index, (phrase, own) in enumerate(zip(phrases, matches)):
            forms = phrase.split()
            facts = [form for form in forms if form[0] == MARK and "=" in form]
            starts = [n for n, form in enumerate(forms) if form[0] == MARK and "=" not in form]
            for start, end in pairwise([*starts, len(forms) - len(facts)]) if starts else ():
                inside = [
                    (code, chance, a - start, b - start) for code, chance, a, b in own if start <= a < end
                ]
                lines.append((index, start, " ".join([f"{MARK}0", *forms[start + 1 : end], *facts]), inside))
            if not starts:
                lines.append((index, 0, phrase, list(own)))
        best: list[dict[str, Guess]] = [{} for _ in phrases]
        guesses = self.guess([line[2] for line in lines], [line[3] for line in lines])
        for (index, start, _, _), found in zip(lines, guesses):
            for code, chance, first, last in found:
                if code not in best[index] or chance > best[index][code][1]:
                    best[index][code] = code, chance, start + first, start + last
        return [list(own.values()) for own in best]

    def decide(self, works: Sequence[Work]) -> None:
        for work in works:
            work["outcomes"] = {words: self._outcome(words, own) for words, own in work["proposals"].items()}

    def _outcome(self, words: str, proposals: Sequence[Proposal]) -> Outcome:
        own = {each[0]: each for each in reversed(proposals) if each[4] == self.name}
        given, refused = choose(
            [Proposal(c, round(p, 4), *rest) for c, p, *rest in own.values()], self.threshold
        )
        return Outcome(with_evidence(given, self.grammar.words(words), proposals), refused)
