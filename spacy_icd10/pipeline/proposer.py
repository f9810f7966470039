"""What the four coders share. Each adds its proposals to those of the earlier ones, for the combiner."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

from msgspec.structs import replace
from spacy.language import Language

from ..models.choice import choose, with_evidence
from ..models.values import Guess, Outcome, Proposal
from ..text.words import MARK
from .phrase_cache import Proposed, answers
from .work import Work
from .writer import CodeWriter

DICTIONARY = "icd10_dictionary"
CALIBRATOR = "icd10_calibrator"


class Proposer(CodeWriter):
    """`threshold` is the probability from which it gives a code, when no combiner follows.

    With `by_line`, a certificate that is read whole is coded line by line: for a model trained on lines.
    It is not asked about a phrase that is a dictionary term, to which the calibrator gives `settled_from`.
    """

    proposes = True
    needs_dictionary = False

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        threshold: float = 0.5,
        by_line: bool = False,
        settled_from: float = 1.0,
    ) -> None:
        super().__init__(nlp, name)
        self.threshold, self.by_line, self.settled_from = threshold, by_line, settled_from

    def guess(self, phrases: Sequence[str], matches: Sequence[Sequence[Guess]]) -> Sequence[Sequence[Guess]]:
        """The model's opinion on each phrase, given the dictionary's matches in it."""
        raise NotImplementedError

    def predict(
        self,
        phrases: Iterable[tuple[str, Sequence[Proposal]]],
        dictionary: str | None = DICTIONARY,
        calibrator: str | None = CALIBRATOR,
    ) -> list[tuple[Proposal, ...]]:
        """For each phrase and its earlier proposals, those and this component's."""
        return answers(self._cache, phrases, lambda new: self._extended(new, dictionary, calibrator))

    def _extended(
        self, phrases: list[Proposed], dictionary: str | None, calibrator: str | None
    ) -> list[tuple[Proposal, ...]]:
        extended = [earlier for _, earlier in phrases]
        asked = [n for n, (words, own) in enumerate(phrases) if not self._is_settled(words, own, calibrator)]
        matches: list[Sequence[Guess]] = [()] * len(asked)
        if self.needs_dictionary:
            matches = [
                tuple(
                    [(p.code, p.probability, p.first, p.last) for p in extended[n] if p.source == dictionary]
                )
                for n in asked
            ]
        guess, name = self._guess_by_line if self.by_line else self.guess, self.name
        for n, own in zip(asked, guess([phrases[n][0] for n in asked], matches) if asked else ()):
            if own:
                extended[n] += tuple([Proposal(code, chance, a, b, name) for code, chance, a, b in own])
        return extended

    def _is_settled(self, words: str, proposals: Sequence[Proposal], calibrator: str | None) -> bool:
        if not proposals or self.settled_from >= 1 or proposals[-1].source != calibrator:
            return False
        length = words.count(" ")
        for each in proposals:
            if each.source == calibrator and (
                each.probability < self.settled_from or each.last - each.first < length
            ):
                return False
        return True

    def advance(self, works: Sequence[Work]) -> None:
        sources = works[0]["sources"]
        names = {factory: name for name, factory in reversed(sources)}
        if self.needs_dictionary and DICTIONARY not in names:
            raise self._missing(DICTIONARY)
        items = chain.from_iterable([work["proposals"].items() for work in works])
        extended = iter(self.predict(items, names.get(DICTIONARY), names.get(CALIBRATOR)))
        sources = (*sources, (self.name, self.factory))
        for work in works:
            proposals = work["proposals"]
            for words in proposals:
                proposals[words] = next(extended)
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
        calibrator = next((name for name, factory in works[0]["sources"] if factory == CALIBRATOR), None)
        for work in works:
            work["outcomes"] = {w: self._outcome(w, own, calibrator) for w, own in work["proposals"].items()}

    def _outcome(self, words: str, proposals: Sequence[Proposal], calibrator: str | None) -> Outcome:
        source = calibrator if self._is_settled(words, proposals, calibrator) else self.name
        own = {each.code: each for each in reversed(proposals) if each.source == source}
        chosen = choose(
            [replace(p, probability=round(p.probability, 4)) for p in own.values()], self.threshold
        )
        return Outcome(with_evidence(chosen.given, self.grammar.words(words), proposals), chosen.refused)
