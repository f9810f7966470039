"""Stage 2 as a whole: from the readings of certificates to their verdicts, and how it learns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from random import Random
from typing import Any

from ..codes.code_set import CodeSet, get_code_set
from . import queries, review
from .acceptance import Calibration, Outcome
from .agreement import agrees, as_stated
from .confidence import is_bare_crash, runners_up, signs
from .judging import BEYOND_DOUBT, Judge, Judgement, Pattern, coarsened, edit_and_select
from .record_axis import RecordAxis
from .record_mining import mine, record_example
from .reliability import Reliability
from .ruled import Ruled
from .verdict import ACCEPT_LEVELS, LEARNED, SELECTORS, Doubts, Labelled, Reading, Settings, Verdict, trace

__all__ = ["Doubts", "Labelled", "Mortality", "Reading", "Settings", "Verdict", "trace"]

TEXT = "text"
_CACHE_SIZE = 30_000
_LEAST_FOR_CODES = 0.7  # codes are mostly so easy that the average would carry any doubtful certificate
_SURE = 0.95  # above it and the threshold, there are no runners-up
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.1, 2500  # of each file of codes
_UNCALIBRATED = Calibration()


def source_of(reading: Reading, code_set: CodeSet) -> str:
    """The kind of certificate, each of which is calibrated apart."""
    for mention in reading.mentions:
        if not mention.is_written:
            return TEXT
    if code_set.name == "who":
        return "who codes"
    age = reading.facts.age
    return "us infants' codes" if age is not None and age < 1 else "us codes"


def _code_set(labelled: Labelled) -> CodeSet:
    return get_code_set(labelled.code_set, labelled.extra_codes)


def _split_codes_only(labelled: Sequence[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
    """Those to learn from, and a part of each file of codes to calibrate on."""
    by_source = defaultdict(list)
    for each in labelled:
        by_source[each.source].append(each)
    kept, held_out = by_source.pop(TEXT, []), []
    for members in by_source.values():
        Random(0).shuffle(members)
        count = min(int(len(members) * _HELD_OUT_SHARE), _MOST_HELD_OUT)
        held_out += members[:count]
        kept += members[count:]
    return kept, held_out


class Mortality:
    """Untrained, it follows the rules and the written merges, and accepts nothing. Threads may share it."""

    def __init__(self) -> None:
        self.judge = Judge()
        self._calibrations: dict[str, Calibration] = {}
        self._before_adapting: dict[str, Calibration] = {}
        self._cache: dict[tuple[CodeSet, str], dict[Pattern, Judgement]] = {}

    def decide(self, readings: Sequence[Reading], settings: Settings) -> list[Verdict]:
        """A verdict for each reading. It does not depend on the readings beside it, or on those before."""
        code_set, level = settings.code_set, settings.accept_level
        cache = self._cache.get((code_set, settings.selector))
        if cache is None or len(cache) > _CACHE_SIZE:  # not cleared: another thread may be reading it
            cache = self._cache[code_set, settings.selector] = {}
        patterns = [(reading.mentions, coarsened(reading.facts)) for reading in readings]
        known = list(map(cache.get, patterns))
        new = list(dict.fromkeys([pattern for pattern, found in zip(patterns, known) if found is None]))
        cache.update(zip(new, self.judge(new, code_set, settings.selector)))
        calibrations: dict[str, tuple[Calibration, float]] = {}
        verdicts = []
        for reading, pattern, judgement in zip(readings, patterns, known):
            source = source_of(reading, code_set)
            if source not in calibrations:
                calibrations[source] = self._calibration(settings, source), self.threshold(settings, source)
            verdicts.append(
                _verdict(judgement or cache[pattern], reading.doubts, level, *calibrations[source])
            )
        return verdicts

    def _calibration(self, settings: Settings, source: str) -> Calibration:
        """That of the source. Codes of a kind that was not in training are judged as others, or as text."""
        for name in (source,) if source == TEXT else (source, "us codes", "who codes", TEXT):
            if found := self._calibrations.get(f"{name}/{settings.selector}/{settings.accept_level}"):
                return found
        return _UNCALIBRATED

    def threshold(self, settings: Settings, source: str = TEXT) -> float:
        """The least confidence at which a certificate is accepted. Above 1, none is."""
        least = self._calibration(settings, source).threshold(settings.agreement)
        return least if source == TEXT else max(least, _LEAST_FOR_CODES)

    def fit(self, labelled: Sequence[Labelled], held_out: Sequence[Labelled] = ()) -> None:
        """Learns the record axis and the selector, and calibrates. If it has learned before, it adapts."""
        self._before_adapting = dict(self._calibrations)
        labelled, codes_held_out = _split_codes_only(labelled)
        edited = [
            edit_and_select(each.reading.mentions, each.reading.facts, _code_set(each)) for each in labelled
        ]
        pairs = list(zip(edited, labelled))
        coded = (record_example(own, each.codes) for own, each in pairs if each.codes)
        self.judge.record_axis = mine(self.judge.record_axis, coded)
        examples = [
            (own.ruled, as_stated(each.underlying, own.ruled))
            for own, each in pairs
            if own.ruled and each.underlying
        ]
        self.judge.reliability.fit(examples)
        # Where the rules leave no doubt the network is never asked, but it learns what tends to cause what.
        self.judge.selector.fit(
            [each for n, each in enumerate(examples) if n % 4 == 0 or self._teaches(each[0])]
        )
        self.calibrate([*codes_held_out, *held_out])

    def _teaches(self, ruled: Ruled) -> bool:
        """Certificates in words are few, so those with any doubt count, and others with nearly enough."""
        return self.judge.reliability(ruled) < BEYOND_DOUBT + (0.5 if ruled.mentions[0].is_written else 1.5)

    def calibrate(self, held_out: Sequence[Labelled]) -> None:
        """Fits the confidence and thresholds of each source in `held_out`, which nothing has learned from."""
        rows = defaultdict(list)
        for name, row in self._outcomes(held_out):
            rows[name].append(row)
        for name, found in rows.items():
            self._calibrations[name] = self._before_adapting.get(name, _UNCALIBRATED).refitted(found)
        self._cache = {}

    def _outcomes(self, held_out: Sequence[Labelled]) -> Iterator[tuple[str, Outcome]]:
        """How each certificate fares under each calibration that applies to it."""
        by_code_set = defaultdict(list)
        for each in held_out:
            by_code_set[_code_set(each)].append(each)
        for (code_set, members), selector in product(by_code_set.items(), SELECTORS):
            judged = self.judge([(e.reading.mentions, e.reading.facts) for e in members], code_set, selector)
            for each, judgement in zip(members, judged):
                reading, answer = each.reading, judgement.underlying
                if answer and (ruled := judgement.edited.ruled) and each.underlying:
                    stated = as_stated(each.underlying, ruled)
                    source = source_of(reading, code_set)
                    is_plain = not review.with_doubts(judgement.review, reading.doubts)
                    for level in ACCEPT_LEVELS:
                        is_official = agrees(answer, each.official or stated, level)
                        is_right = is_official if is_bare_crash(judgement) else agrees(answer, stated, level)
                        outcome = Outcome(
                            signs(judgement, reading.doubts, level), is_right, is_official, is_plain
                        )
                        yield f"{source}/{selector}/{level}", outcome

    def state(self) -> dict[str, Any]:
        """What it has learned, as plain values and arrays."""
        return {
            "votes": self.judge.record_axis.weights,
            "selector": self.judge.selector.state(),
            "reliability": self.judge.reliability.weights,
            "calibrations": {name: each.state() for name, each in self._calibrations.items()},
        }

    def load(self, state: dict[str, Any]) -> None:
        self.judge.record_axis = RecordAxis(state["votes"])
        self.judge.selector.load(state["selector"])
        self.judge.reliability = Reliability(state["reliability"])
        self._calibrations = {name: Calibration.from_state(s) for name, s in state["calibrations"].items()}
        self._before_adapting, self._cache = {}, {}


def _verdict(
    judgement: Judgement, doubts: Doubts, level: str, calibration: Calibration, threshold: float
) -> Verdict:
    underlying, edited, ruled = judgement.underlying, judgement.edited, judgement.edited.ruled
    reasons = review.with_doubts(judgement.review, doubts)
    confidence, selection, rule = None, None, ""
    others: tuple[tuple[str, float], ...] = ()
    if underlying and ruled:
        selection = ruled.selection
        rule = selection.rule if underlying == selection.code else LEARNED
        confidence = calibration.confidence(signs(judgement, doubts, level))
        if confidence < _SURE or confidence < threshold:
            others = runners_up(judgement, doubts, confidence)
        if confidence < threshold:
            reasons += (review.low_confidence(underlying, confidence, others),)
    keys = tuple(map(review.key, reasons)) if reasons else ()
    asked = (
        judgement.queries + queries.of_abbreviations(doubts.ambiguous)
        if doubts.ambiguous
        else judgement.queries
    )
    return Verdict(
        edited.mentions,
        edited.origins,
        edited.dropped,
        judgement.codes,
        judgement.left_out,
        underlying,
        confidence,
        others,
        rule,
        selection,
        reasons,
        keys,
        asked,
        threshold,
    )
