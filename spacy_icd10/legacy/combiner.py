"""The learned icd10_combiner as format 1 saved it, which chooses among a whole certificate's candidates."""

from collections.abc import Iterator, Mapping, Sequence
from math import log1p, tanh
from typing import Any

from msgspec.structs import replace

from ..certificate import PART2
from ..codes.external import INJURIES
from ..models.choice import ONLY_HOPE, SURE, UNSURE, with_evidence
from ..models.dictionary import Dictionary
from ..models.logistic import logit, sigmoid
from ..models.values import Decision, Outcome, Proposal, State
from ..models.wording_rules import named_drugs, overridden, stated_intent
from ..pipeline.combiner import Combiner
from ..pipeline.proposer import DICTIONARY
from ..pipeline.storage import FORMAT_1
from ..pipeline.work import Work, code_set_of
from ..text.words import MARK, runs, trim
from .kept import Kept
from .network import CHANCES

_ABSENT = -5.0  # the log-odds of a code that a source does not propose
_LEAD = 1.65  # how many times likelier as the underlying cause a doubtful code must be than the sure ones
# The probability needed by the best code of words that have no other, and by all codes together.
_ALONE, _SOME_CAUSE = 0.35, 0.55
# That needed by a dictionary term or an injury's event, by another event, and by all events together.
_FAINTEST, _EVENT, _SOME_EVENT = 0.15, 0.3, 0.7
_LEAST_SHOWN, _TAUGHT = 0.02, 0.9


class FirstCombiner(Kept, Combiner):
    def load_first(self, state: State) -> None:
        super().load_first(state)
        self.taught = Dictionary.from_state(state["taught"]) if "taught" in state else Dictionary({})

    def _state(self) -> State:
        return {FORMAT_1: super()._state() | {"taught": self.taught.state()}}

    def teach(self, terms: Mapping[str, tuple[str, ...]]) -> None:
        """Its network learns no more, so an office's phrases replace whatever is proposed for their words."""
        self.taught = Dictionary({**self.taught.entries, **terms})

    def advance(self, works: Sequence[Work]) -> None:
        if self.method != "learned":
            return super().advance(works)
        coders = dict(works[0]["sources"])
        sources = self._chosen_sources(list(coders.items()))
        for work in works:
            chances: Any = work.get(CHANCES, {})
            may_be_cause = code_set_of(work).may_be_underlying
            work["outcomes"] = {}
            for phrase, proposed in work["proposals"].items():
                proposals = list(proposed)
                candidates = self._stacked(proposals, sources) | {
                    p.code: p for p in proposals if p.source not in coders
                }
                terms = [each for each in proposals if coders.get(each.source) == DICTIONARY]
                causes = {c: chances.get(phrase, {}).get(c, 0.0) for c in candidates if may_be_cause(c)}
                work["outcomes"][phrase] = self._choice(phrase, candidates, terms, causes)
        return None

    def _stacked(self, proposals: Sequence[Proposal], sources: Sequence[str]) -> dict[str, Proposal]:
        by_source = [{p.code: p for p in reversed(proposals) if p.source == source} for source in sources]
        *weights, bias = self.weights.tolist()
        candidates = {code: each for own in by_source for code, each in own.items()}
        for code, each in candidates.items():
            scores = [
                min(max(logit(own[code].probability), _ABSENT), 8) if code in own else _ABSENT
                for own in by_source
            ]
            plain = [*scores, *[tanh(score / 2) for score in scores], *[score == _ABSENT for score in scores]]
            rarity = 1 - min(log1p(self.counts.get(code, 0)) / 5, 1)
            features = [*plain, *[value * rarity for value in plain], rarity]
            chance = sigmoid(sum([weight * value for weight, value in zip(weights, features)]) + bias)
            candidates[code] = replace(each, probability=round(chance, 4))
        return candidates

    def _choice(
        self,
        phrase: str,
        candidates: dict[str, Proposal],
        terms: Sequence[Proposal],
        causes: Mapping[str, float],
    ) -> Outcome:
        words = self.grammar.words(phrase)
        forms = [word.form for word in words if word.form[0] != MARK]
        # Alone, "little" or "bright" would be taken for the disease that bears the name.
        if self.rules and len(forms) == 1 and forms[0] in self.grammar.everyday:
            candidates = {}
        for first, last, codes in self.taught(words):
            if any(trim(words, *span) == (first, last) for span in runs(words)):
                candidates = {
                    code: each for code, each in candidates.items() if not first <= each.first <= last
                }
                candidates |= {code: Proposal(code, _TAUGHT, first, last, DICTIONARY) for code in codes}
        chosen = {
            code: each.decided(SURE)
            for code, each in candidates.items()
            if each.probability >= self.threshold
        }
        for code, reason in self._doubtful(phrase, candidates, chosen, terms, causes):
            chosen[code] = candidates[code].decided(reason)
        given = tuple(chosen.values())
        if self.rules:
            part1 = phrase.partition(f"{MARK}{PART2}")[0]  # Part II may tell of an earlier attempt
            added = named_drugs(given, words, self.drugs)
            added += stated_intent(given, part1, self.grammar) if max(chosen, default="") >= "T36" else ()
            given += tuple(each for each in added if each.code not in chosen)
        refused = [
            p.decided(UNSURE)
            for c, p in candidates.items()
            if c not in chosen and p.probability >= _LEAST_SHOWN
        ]
        refused.sort(key=lambda each: -each.probability)
        outcome = overridden(Outcome(with_evidence(given, words, terms), ()), words, self.overrides)
        return Outcome(outcome.given, (*refused, *outcome.refused))

    def _doubtful(
        self,
        phrase: str,
        candidates: Mapping[str, Proposal],
        chosen: Mapping[str, Decision],
        terms: Sequence[Proposal],
        causes: Mapping[str, float],
    ) -> Iterator[tuple[str, str]]:
        """The codes under the threshold that are given too, with the reason. Each is in `chosen` at once."""
        spans, has_manner = runs(self.grammar.words(phrase)), f"{MARK}manner=" in phrase
        chance = {code: each.probability for code, each in sorted(candidates.items())}
        doubtful = sorted(
            (code for code in chance if self.fallback_threshold <= chance[code] < self.threshold),
            key=lambda code: -chance[code],
        )
        for code in doubtful:
            first, last = next((span for span in spans if span[1] >= candidates[code].first), (0, 0))
            is_alone = chance[code] >= _ALONE and not any(
                first <= each.first <= last for each in chosen.values()
            )
            if is_alone or (not chosen and sum(chance.values()) >= _SOME_CAUSE):
                yield code, ONLY_HOPE
        if best := max(
            (c for c in doubtful if c in causes and c not in chosen), key=causes.__getitem__, default=""
        ):
            rivals = [causes[code] for code in chosen if code in causes]
            if causes[best] > _LEAD * max(rivals) if rivals else has_manner:
                yield best, "it is the likeliest underlying cause"
        named = [p.code for p in terms if (p.first, p.last) in spans and chance.get(p.code, 0) >= _FAINTEST]
        if named and not chosen:
            yield max(named, key=chance.__getitem__), ONLY_HOPE
        # Without a manner, a guess must not make a suicide or a homicide.
        events = [code for code in chance if "V" <= code < "Z" and (has_manner or not "X60" <= code < "Y35")]
        if events and max(chosen, default="") < "V":
            has_injury = any(code in INJURIES for code in chosen)
            best = max(
                [code for code in events if has_injury and code in named] or events, key=chance.__getitem__
            )
            if (
                chance[best] >= (_FAINTEST if has_injury else _EVENT)
                or sum(map(chance.__getitem__, events)) >= _SOME_EVENT
            ):
                yield best, "it is the likeliest external cause of a certificate that would have none"
