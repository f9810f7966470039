"""Certificates as other people would type them, and new ones made from terms."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from itertools import accumulate
from random import Random

from ..certificate import INJURY, PART2
from ..codes import external
from ..codes.spelling import EXTERNAL_CAUSES, Ranges
from ..models.alignment import mine_terms
from ..models.case import Case, Term
from ..text.normalizer import TextNormalizer

_SAME_ANYWHERE = Ranges("A00-N99, Q00-R99")


class Augmenter:
    """Varies a batch of training certificates, and adds `terms_per_certificate` examples for each.

    `trusted` holds the codes that the certificates give to phrases. Where a term disagrees, they win.
    """

    def __init__(
        self,
        normalizer: TextNormalizer,
        terms: Sequence[Term],
        trusted: Mapping[str, tuple[str, ...]],
        *,
        terms_per_certificate: float,
        seed: int = 0,
    ) -> None:
        self._normalizer = normalizer
        self._grammar = normalizer.grammar
        self._everyday = list(self._grammar.everyday)
        self._technical = re.compile(rf"\b({'|'.join(self._grammar.plain_words) or '(?!)'})\b", re.I | re.A)
        self._random = Random(seed)
        self._per_certificate = terms_per_certificate
        self._terms = self._reconcile(terms, trusted)
        # Each code's share grows slowly with its number of terms, so that rare causes are learned too.
        totals: Counter[str] = Counter()
        for term in self._terms:
            totals[term.codes[0]] += term.weight  # type: ignore[assignment]
        self._weights = list(accumulate(t.weight / (3 + totals[t.codes[0]]) ** 0.35 for t in self._terms))
        self._drugs = [
            Term(term.text.removesuffix(" toxicity"), term.codes[:1], term.weight)
            for term in self._terms
            if term.text.endswith(" toxicity") and term.codes[0] in external.DRUGS
        ]
        self._drug_weights = list(accumulate(drug.weight**2 for drug in self._drugs))

    def _reconcile(self, terms: Sequence[Term], trusted: Mapping[str, tuple[str, ...]]) -> list[Term]:
        """Where sources code the same words differently, keeps the certificates' or the weightiest's."""
        by_key = defaultdict(list)
        for term in terms:
            by_key[self._normalizer.analyze(term.text).key()].append(term)
        by_key.pop("", None)
        kept = []
        for key, rivals in by_key.items():
            best = trusted.get(key) or max(rivals, key=lambda term: term.weight).codes
            agreed = [term for term in rivals if term.codes[0] in best]
            # An index gives "drowning" its injury alone, which would teach that it is no event.
            kept += [term for term in agreed if not any({*term.codes} < {*other.codes} for other in agreed)]
        return kept

    def __call__(self, cases: Sequence[Case]) -> list[Case]:
        varied = [self._vary(case) for case in cases]
        count = round(len(cases) * self._per_certificate) if self._terms else 0
        return varied + [self._invent() for _ in range(count)]

    def _term(self) -> Term:
        return self._random.choices(self._terms, cum_weights=self._weights)[0]

    def _rewrite(self, case: Case, lines: Sequence[tuple[int, str]]) -> None:
        case.lines = [(slot, 0, text) for slot, text in lines]
        known = {line.text: line for line in case.read}
        case.read = [known.get(text) or self._normalizer.analyze(text) for _, text in lines]

    def _vary(self, original: Case) -> Case:
        chance, choice = self._random.random, self._random.choice
        case = copy(original)
        lines = [(slot, text) for slot, _, text in case.lines]
        if not lines:
            return case
        if chance() < 0.15:
            case.age = None
        if chance() < 0.15:
            self._drop_manner(case, lines)
        if self._terms and chance() < 0.12 and (term := self._term()).codes[0] in _SAME_ANYWHERE:
            self._add_term(case, lines, term)
        if chance() < 0.06:
            at = self._random.randrange(len(lines))
            lines[at] = (lines[at][0], self._decorate(lines[at][1]))
        if chance() < 0.08:
            lines = [(slot, self._put_plainly(text)) for slot, text in lines]
        if chance() < 0.08:
            lines = self._join(case, lines)
        elif case.manner in external.INTENTS and len(lines) > 1 and chance() < 0.25:
            # The last line of Part I tells the event, as an injury description does.
            last = max(index for index, (slot, _) in enumerate(lines) if slot < PART2 or index == 0)
            if last:
                lines.append((INJURY, lines.pop(last)[1]))
        elif chance() < 0.02 and (free := max(slot for slot, _ in lines) + 1) < 5:
            lines.append((free, choice(self._everyday)))
        self._rewrite(case, lines)
        return case

    def _drop_manner(self, case: Case, lines: list[tuple[int, str]]) -> None:
        """Without a manner, or words that state one, an event counts as an accident."""
        if case.manner in self._grammar.stated_intents and self._random.random() < 0.5:
            lines[0] = (lines[0][0], self._with_intent(lines[0][1], case.manner))
        elif case.manner in external.INTENTS[1:] and not any(map(self._grammar.stated_intent, case.read)):
            twins = {code: external.with_intent(code, "accident") for code in case.gold}
            if any("X60" <= twin < "Y35" for twin in twins.values()) or case.manner == "homicide":
                return
            case.gold = tuple(dict.fromkeys(twins.values()))
            case.gold_underlying = twins.get(case.gold_underlying or "")
        case.manner = None

    def _with_intent(self, text: str, manner: str) -> str:
        return self._random.choice(self._grammar.stated_intents[manner]).format(text=text)

    def _add_term(self, case: Case, lines: list[tuple[int, str]], term: Term) -> None:
        at = self._random.randrange(len(lines))
        slot, text = lines[at]
        parts = [text, term.text]
        self._random.shuffle(parts)
        lines[at] = (slot, self._random.choice(self._grammar.joiners).join(parts))
        case.gold = tuple(dict.fromkeys((*case.gold, *term.codes)))
        if slot != PART2:
            case.gold_underlying = None

    def _put_plainly(self, text: str) -> str:
        return self._technical.sub(
            lambda m: self._random.choice(self._grammar.plain_words[m[0].lower()]), text
        )

    def _decorate(self, text: str) -> str:
        pattern = self._random.choice(self._grammar.decorations)
        return pattern.format(text=text, n=self._random.randint(2, 11))

    def _join(self, case: Case, lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
        part1 = [text for slot, text in lines if slot < PART2]
        rest = [text for slot, text in lines if slot >= PART2]
        joiner = self._random.choice([*self._grammar.joiners, *self._grammar.causal_joiners])
        if joiner not in self._grammar.causal_joiners:
            case.gold_underlying = None  # a list states no order of causes
        if self._random.random() < 0.5:
            return [(0, "; ".join([joiner.join(part1), *rest]))]
        return [(0, joiner.join(part1)), *((PART2, text) for text in rest)]

    def _invent(self) -> Case:
        chance, choice = self._random.random, self._random.choice
        case = Case("", self._normalizer)
        kind = chance()
        if kind < 0.04:
            self._rewrite(case, [(0, " ".join(self._random.choices(self._everyday, k=choice((1, 2, 3, 5)))))])
            return case
        term = self._mixed_drugs() if kind < 0.07 and self._drugs else self._term()
        text, case.gold = term.text, term.codes
        while case.gold[-1] in _SAME_ANYWHERE and chance() < 0.1:
            if (other := self._term()).codes[0] in _SAME_ANYWHERE:
                text = choice(self._grammar.joiners).join((text, other.text))
                case.gold = tuple(dict.fromkeys((*case.gold, *other.codes)))
        if chance() < 0.25:
            text = self._put_plainly(text)
        self._rewrite(case, [(0, self._decorate(text) if chance() < 0.05 else text)])
        if chance() < 0.5:
            self._give_manner(case)
        if case.manner in self._grammar.stated_intents and chance() < 0.2:
            self._rewrite(case, [(0, self._with_intent(text, case.manner))])
            case.manner = None
        if chance() < 0.4:
            case.age = self._age_for(case.gold[0])
        events = [code for code in case.gold if code in EXTERNAL_CAUSES]
        case.gold_underlying = events[0] if len(events) == 1 else None
        return case

    def _age_for(self, code: str) -> int:
        if code[0] == "O":
            return self._random.randint(18, 45)
        is_infant = (
            code[0] == "P" or code == "R95" or self._random.random() < (0.6 if code[0] == "Q" else 0.06)
        )
        return 0 if is_infant else self._random.randint(1, 95)

    def _mixed_drugs(self) -> Term:
        drugs = self._random.choices(
            self._drugs, cum_weights=self._drug_weights, k=self._random.randint(1, 4)
        )
        names = ", ".join(drug.text for drug in drugs)
        if self._random.random() < 0.6:
            names = " and ".join(names.rsplit(", ", 1))
        codes = tuple(dict.fromkeys(drug.codes[0] for drug in drugs))
        text = self._random.choice(self._grammar.poisonings).format(drugs=names)
        return Term(text, (*codes, *external.poisonings(codes)))

    def _give_manner(self, case: Case) -> None:
        last = case.gold[-1]
        if last in _SAME_ANYWHERE or last[0] in "OP":
            case.manner = "natural"
        elif external.intent_of(last) == "accident" and "accident" not in case.read[0].key():
            case.manner = self._random.choice(("accident", "suicide", *external.INTENTS))
            twins = (external.with_intent(code, case.manner) for code in case.gold)
            case.gold = tuple(dict.fromkeys(twins))
        elif last in external.TRAUMA and self._random.random() < 0.4:
            case.manner = "accident"
            case.gold += (external.unspecified_event(last, case.manner),)
        elif "V01" <= last < "Y35":
            case.manner = external.INTENTS[(last >= "X60") + (last >= "X85") + (last >= "Y10")]


def make_augmenter(
    terms_per_certificate: float = 1.0,
) -> Callable[[TextNormalizer, Sequence[Term], Sequence[Case]], Augmenter]:
    def create(normalizer: TextNormalizer, terms: Sequence[Term], cases: Sequence[Case]) -> Augmenter:
        return Augmenter(normalizer, terms, mine_terms(cases), terms_per_certificate=terms_per_certificate)

    return create
