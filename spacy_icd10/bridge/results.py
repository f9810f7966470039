"""A certificate's result, with the words behind each code."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from ..certificate import INJURY, PART2, slot_name
from ..codes.code_set import CodeSet
from ..coding import PlainCoding, written_line_codes
from ..memo import Memo
from ..models.wording_rules import OVERRIDE, RULE
from ..mortality import review
from ..mortality.edits import Dropped, Origin, apply_edits
from ..mortality.record_axis import RecordAxis, RecordCode
from ..mortality.verdict import Reading, Verdict, trace
from ..value import Value
from .parsing import Parsed
from .reading import Evidence, place

_WRITTEN_MERGES = RecordAxis()
_FIELDS = Memo(slot_name)


class Result(Value):
    parsed: Parsed
    evidence: Sequence[Evidence]  # for each of stage 1's mentions
    uncoded: Sequence[Evidence]
    verdict: Verdict

    def codes(self) -> Iterator[tuple[str, float, str, list[Evidence]]]:
        """Each record code with its probability, its source and the evidence of all its parts."""
        origins, evidence = self.verdict.origins, self.evidence
        for each in self.verdict.codes:
            origin = origins[each.mentions[0]]
            if (index := origin.index) is None:  # a tick box, and no words
                yield each.code, 1.0, RULE, []
                continue
            own = [evidence[index]]
            decision = own[0][2]
            if not (each.reason or origin.reason):
                yield each.code, decision.probability, decision.source, own
                continue
            indices = [origins[part].index for part in each.mentions if each.reason]
            indices += [dropped.index for dropped in self.verdict.dropped if dropped.into == index]
            own += [evidence[n] for n in dict.fromkeys(indices) if n is not None and n != index]
            yield each.code, decision.probability, OVERRIDE if decision.source == OVERRIDE else RULE, own

    def line_codes(self) -> dict[str, list[str]]:
        """The entity axis. Codes from the injury description join the lowest used line."""
        by_line: dict[int, list[str]] = {}
        for mention in self.verdict.mentions:
            code, slot = mention.code, mention.slot
            if slot == INJURY:
                slot = max([line[0] for line in self.parsed.lines if 0 <= line[0] < PART2], default=0)
            if slot not in by_line:
                by_line[slot] = [code]
            elif code not in by_line[slot]:
                by_line[slot].append(code)
        return {_FIELDS[slot]: by_line[slot] for slot in sorted(by_line)}

    def summary(self) -> tuple[object, ...]:
        """What a table with one row a certificate shows."""
        verdict, overridden = self.verdict, ""
        for each in self.evidence:
            if each[2].source == OVERRIDE:
                overridden = " ".join([code for code, _, source, _ in self.codes() if source == OVERRIDE])
                break
        return (
            " ".join([each.code for each in verdict.codes]),
            verdict.underlying,
            verdict.confidence,
            verdict.review,
            verdict.review_keys,
            written_line_codes(self.line_codes()),
            verdict.rule,
            verdict.queries,
            overridden,
        )

    def plain(self) -> PlainCoding:
        verdict, codes = self.verdict, []
        positions: dict[str, int] = {}
        for code, probability, source, evidence in self.codes():
            first, *others = dict.fromkeys(map(self.passage, evidence)) or [("", 0, 0, "")]
            position = positions[first[0]] = positions.get(first[0], 0) + 1
            codes.append((code, probability, source, first, position, others))
        return (
            codes,
            verdict.underlying,
            verdict.confidence,
            list(verdict.review),
            list(verdict.runners_up),
            list(map(self.passage, self.uncoded)),
            self.line_codes(),
            verdict.rule,
            trace(verdict),
            list(verdict.queries),
            list(verdict.review_keys),
        )

    def passage(self, evidence: Evidence) -> tuple[str, int, int, str]:
        slot, _, start, end, words = place(evidence, self.parsed)
        return slot_name(slot), start, end, words


def without_selection(reading: Reading, code_set: CodeSet, rules: bool) -> Verdict:
    """The codes alone, for a pipeline that selects no underlying cause. `rules` edits and merges them."""
    mentions, facts, doubts = reading.mentions, reading.facts, reading.doubts
    dropped: list[Dropped] = []
    if rules:
        changed, origins = apply_edits(mentions, facts, code_set, dropped)
        edited = tuple(changed)
        codes, left_out = _WRITTEN_MERGES(edited, None, (), code_set, facts)
    else:
        in_use = [
            (n, m, code) for n, m in enumerate(mentions) if (code := code_set.in_year(m.code, facts.year))
        ]
        edited = tuple(replace(mention, code=code) for _, mention, code in in_use)
        origins = tuple(Origin(n, "" if code == m.code else "the code of that year") for n, m, code in in_use)
        first = {mention.code: index for index, mention in reversed(list(enumerate(edited)))}
        codes, left_out = tuple(RecordCode(c, (n,)) for c, n in sorted(first.items(), key=lambda p: p[1])), ()
    found = (
        "no underlying cause: this pipeline selects none" if reason.startswith("no underlying") else reason
        for reason in review.of_codes(edited, facts, None, ())
    )
    reasons = review.with_doubts(tuple(found), doubts)
    return Verdict(
        edited,
        tuple(origins),
        tuple(dropped),
        codes,
        left_out,
        None,
        None,
        (),
        "",
        None,
        reasons,
        tuple(map(review.key, reasons)),
        (),
    )
