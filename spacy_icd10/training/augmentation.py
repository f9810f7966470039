"""Phrases as other people would word them, and lessons made from terms."""

import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from random import Random

from ..bridge.parsing import Parser
from ..bridge.support import is_held_out, term_codes
from ..bridge.unmerging import POISONINGS
from ..codes import external
from ..codes.spelling import Ranges
from ..models.alignment import term_keys
from ..models.values import Lesson, Term

_DISEASES = Ranges("A00-I52, I70-N99, Q00-R99")  # a stroke's code changes with "history of"
# Named alone on a certificate, these are what killed. Other drugs may be a treatment.
_DRUGS_OF_MISUSE = Ranges("T40, T42.4, T43.6")
_CONSONANTS, _VOWELS = "bcdfghjklmnpqrstvwxz", "aeiou"


class Augmenter:
    """Varies a batch's lessons, and adds `terms_per_certificate` more for each of its certificates.

    `trusted` holds the codes that the certificates give to phrases. Where a term disagrees, they win.
    """

    def __init__(
        self,
        parser: Parser,
        terms: Sequence[Term],
        trusted: Mapping[str, tuple[str, ...]],
        *,
        terms_per_certificate: float,
        seed: int = 0,
    ) -> None:
        self._parser, self._per_certificate, self._random = parser, terms_per_certificate, Random(seed)
        data, whole = tomllib.loads(parser.grammar.read("training.toml")), parser.splitter.whole
        self._everyday = sorted(parser.grammar.everyday)
        self._plain = {whole(word): list(map(whole, others)) for word, others in data["plain_words"].items()}
        self._technical = re.compile(rf"\b({'|'.join(self._plain) or '(?!)'})\b")
        self._decorations, self._poisonings, self._joiners = (
            data[key] for key in ("decorations", "poisonings", "joiners")
        )
        self._terms = self._reconciled(terms, trusted)
        # Each code's share grows slowly with its number of terms, so that rare causes are learned too.
        totals: dict[tuple[str, ...], float] = defaultdict(float)
        for term in self._terms:
            totals[term.codes[-1:]] += term.weight
        self._weights = list(accumulate(t.weight / (3 + totals[t.codes[-1:]]) ** 0.35 for t in self._terms))
        self._drugs = [
            Term(term.text.removesuffix(" toxicity"), term.codes[:1], term.weight)
            for term in self._terms
            if term.text.endswith(" toxicity") and term.codes and term.codes[0] in external.SUBSTANCES
        ]
        self._drug_weights = list(
            accumulate(
                drug.weight**2 * (4 if drug.codes[0] in _DRUGS_OF_MISUSE else 1) for drug in self._drugs
            )
        )

    def _reconciled(self, terms: Sequence[Term], trusted: Mapping[str, tuple[str, ...]]) -> list[Term]:
        """The terms, normalised. Where sources code the same words differently, the weightiest wins."""
        parser = self._parser
        merged: dict[tuple[str, tuple[str, ...]], float] = defaultdict(float)
        for term in terms:
            if not is_held_out(term) and (words := parser.splitter.whole(term.text)):
                merged[words, term_codes(term, parser)] += term.weight
        by_key = defaultdict(list)
        for (words, codes), weight in merged.items():
            if words not in parser.grammar.everyday or weight > 4:  # an index has "Little" for its disease
                by_key[term_keys(parser.grammar.words(words))[0]].append(Term(words, codes, weight))
        kept = []
        for key, rivals in by_key.items():
            best = trusted.get(key) or max(rivals, key=lambda term: term.weight).codes
            agreed = [term for term in rivals if not term.codes or term.codes[0] in best]
            # An index gives "drowning" its injury alone, which would teach that it is no event.
            kept += [term for term in agreed if not any({*term.codes} < {*other.codes} for other in agreed)]
        return kept

    def __call__(self, lessons: Counter[Lesson], certificates: int) -> dict[Lesson, float]:
        """A phrase that fills the batch counts for less than its number, and its codes keep their odds."""
        totals: Counter[tuple[str, ...]] = Counter()
        for lesson, count in lessons.items():
            totals[lesson.phrases] += count
        weighted: dict[Lesson, float] = defaultdict(float)
        for lesson, count in lessons.items():
            weight = count / totals[lesson.phrases] ** 0.5
            if self._random.random() < 0.06:
                lesson = lesson._replace(phrases=tuple(map(self._put_plainly, lesson.phrases)))
            weighted[lesson] += weight
        weighted |= dict.fromkeys(self._run_together(list(lessons)), 1.0)
        if self._terms:
            count = round(certificates * self._per_certificate)
            for term in self._random.choices(self._terms, cum_weights=self._weights, k=count):
                weighted[self._lesson(term)] = 1.0
        return weighted

    def _run_together(self, lessons: Sequence[Lesson]) -> Iterator[Lesson]:
        """Causes as they are typed without a comma, or among words that name nothing."""
        random = self._random
        plain = [
            each
            for each in lessons
            if len(each.phrases) == 1
            and each.phrases[0].count(" ") < 4
            and all(c in _DISEASES for c in each.codes)
        ]
        for _ in range(len(plain) // 4):
            pair = random.choices(plain, k=2)
            if random.random() < 0.25:
                pair[random.randrange(2)] = Lesson((random.choice(self._everyday),), ())
            words = random.choice(self._joiners).join([each.phrases[0] for each in pair])
            yield Lesson((words,), tuple(dict.fromkeys(pair[0].codes + pair[1].codes)))

    def _lesson(self, term: Term) -> Lesson:
        chance, choice, whole = self._random.random, self._random.choice, self._parser.splitter.whole
        kind = chance()
        if kind < 0.04:
            return Lesson((self._nonsense(),), ())
        words, codes, _ = self._mixed_drugs() if kind < 0.06 and self._drugs else term
        if chance() < 0.2:
            words = self._put_plainly(words)
        if kind > 0.84 and codes and codes[-1] in _DISEASES:
            if kind < 0.92:
                words = whole(choice(self._decorations).format(text=words)) or words
            else:
                other = self._random.choices(self._terms, cum_weights=self._weights)[0]
                if other.codes and other.codes[-1] in _DISEASES:
                    words = choice(self._joiners).join((words, other.text))
                    codes = tuple(dict.fromkeys(codes + other.codes))
        return Lesson((words,), codes, _allowed_beside(codes) if codes and max(codes) >= "T" else frozenset())

    def _nonsense(self) -> str:
        """Words that name no cause: everyday ones, or a run of letters."""
        choice = self._random.choice
        if self._random.random() < 0.8:
            return " ".join(self._random.choices(self._everyday, k=choice((1, 1, 1, 2, 3, 5))))
        return "".join(
            choice(choice((_CONSONANTS, _CONSONANTS, _VOWELS))) for _ in range(choice((3, 4, 5, 6, 8)))
        )

    def _put_plainly(self, words: str) -> str:
        return self._technical.sub(lambda match: self._random.choice(self._plain[match[0]]), words)

    def _mixed_drugs(self) -> Term:
        random = self._random
        drugs = random.choices(self._drugs, cum_weights=self._drug_weights, k=random.randint(1, 4))
        names = ", ".join(drug.text for drug in drugs)
        if random.random() < 0.6:
            names = " and ".join(names.rsplit(", ", 1))
        codes = tuple(dict.fromkeys(drug.codes[0] for drug in drugs))
        is_bare = any(code in _DRUGS_OF_MISUSE for code in codes) and random.random() < 0.15
        text = names if is_bare else random.choice(self._poisonings).format(drugs=names)
        return Term(self._parser.splitter.whole(text) or drugs[0].text, codes)


def _allowed_beside(codes: Sequence[str]) -> frozenset[str]:
    """Official coders may add "drugs" to those that are named."""
    return frozenset({"T50.9"} if any(c in external.DRUGS or c in POISONINGS for c in codes) else ())


def make_augmenter(
    terms_per_certificate: float = 1.0,
) -> Callable[[Parser, Sequence[Term], Mapping[str, tuple[str, ...]]], Augmenter]:
    def create(parser: Parser, terms: Sequence[Term], trusted: Mapping[str, tuple[str, ...]]) -> Augmenter:
        return Augmenter(parser, terms, trusted, terms_per_certificate=terms_per_certificate)

    return create
