"""From the codes of a certificate's phrases to what stage 2 reads, keeping the words behind each code."""

from collections.abc import Mapping, Sequence

from ..certificate import PART2
from ..models.values import Decision, Outcome
from ..models.wording_rules import OVERRIDE
from ..mortality.mentions import Mention
from ..mortality.verdict import Doubts, Reading
from ..text.assertions import PRESENT, REMOTE, UNCLEAR, WRITTEN
from ..text.grammar import Grammar
from ..text.phrases import Phrase
from ..text.words import runs, trim
from .parsing import WHOLE, Parsed, PlacedLine

_LEAST_ALTERNATIVE = 0.05
_NO_OUTCOME = Outcome((), ())

# The line, the phrase and the decision behind a mention.
Evidence = tuple[PlacedLine, Phrase, Decision]


def extent(evidence: Evidence) -> tuple[int, int]:
    """Where some words start and end in the text of their certificate."""
    line, phrase, decision = evidence
    offsets = phrase.offsets[decision.first : decision.last + 1]
    return line[1] + min(offsets)[0], line[1] + max(offsets)[1]


def place(evidence: Evidence, parsed: Parsed) -> tuple[int, int, int, int, str]:
    """The slot and offset of the line that holds some words, their start and end in it, and their text."""
    (slot, offset, text, _), (start, end) = evidence[0], extent(evidence)
    if slot == WHOLE:
        slot, offset, text, _ = next(
            line for line in parsed.lines if line[1] <= start < line[1] + len(line[2])
        )
    return slot, offset, start - offset, end - offset, text[start - offset : end - offset]


def read(
    parsed: Parsed, outcomes: Mapping[str, Outcome], grammar: Grammar, code_set: str
) -> tuple[Reading, tuple[Evidence, ...], tuple[Evidence, ...]]:
    """The reading, the evidence of each of its mentions, and that of the words that call for review."""
    mentions: list[Mention] = []
    evidence: list[Evidence] = []
    chances: list[float] = []
    alternatives: list[tuple[int, str, float]] = []
    without_code: list[tuple[PlacedLine, Phrase]] = []
    ambiguous: tuple[str, ...] = ()
    wordings = grammar.who_wordings if code_set == "who" else ()
    level, last_step, unfamiliar = -1, None, 0
    lines = parsed.lines
    for line in (
        lines if len(lines) < 2 or (lines[-1][0] <= PART2 and lines[-2][0] < PART2) else _in_order(lines)
    ):
        slot, _, _, said = line
        ambiguous += said.ambiguous
        unfamiliar += len(said.unfamiliar)
        for phrase in said.phrases:
            words, assertion, depth = phrase.words, phrase.assertion, phrase.depth
            if assertion in (PRESENT, REMOTE):
                outcome = outcomes.get(words, _NO_OUTCOME)
                given = outcome.given
                for each in outcome.refused:
                    if each.probability >= _LEAST_ALTERNATIVE:
                        alternatives.append((len(mentions) if given else -1, each.code, each.probability))
            elif assertion == WRITTEN:
                given = (Decision(words, 1.0, 0, 0, WRITTEN, "the code itself is written"),) if words else ()
            elif assertion == UNCLEAR:
                given = ()
            else:
                continue
            if not given:
                without_code.append((line, phrase))
            for decision in given:
                code = decision.code
                own_slot = slot if slot != WHOLE else place((line, phrase, decision), parsed)[0]
                if own_slot >= PART2:
                    level = own_slot
                elif (own_slot, depth) != last_step:
                    level, last_step = level + 1, (own_slot, depth)
                is_written = assertion == WRITTEN or decision.source == OVERRIDE
                if code in wordings and not is_written:
                    code = next((new for cue, new in grammar.who_wordings[code] if cue.search(words)), code)
                is_primary = code[0] == "C" and grammar.primary.search(words) is not None
                mentions.append(Mention(code, own_slot, level, assertion == REMOTE, is_primary, is_written))
                evidence.append((line, phrase, decision))
                chances.append(decision.probability)
    uncoded = _uncoded(without_code, bool(mentions), grammar) if without_code else []
    passed_over = len(without_code) - len(uncoded)
    if lines and lines[-1][0] == WHOLE and all(each[0][0] != WHOLE for each in without_code):
        uncoded += _uncovered(lines[-1], outcomes, grammar)
    doubts = Doubts(
        tuple(chances),
        tuple(alternatives),
        tuple([place(each, parsed)[4] for each in uncoded]) if uncoded else (),
        passed_over,
        ambiguous,
        parsed.unreadable,
        parsed.too_long,
        unfamiliar,
    )
    return Reading(tuple(mentions), parsed.facts, doubts), tuple(evidence), tuple(uncoded)


def _in_order(lines: Sequence[PlacedLine]) -> list[PlacedLine]:
    """Labelled lines may be typed in any order."""
    return sorted(lines, key=lambda line: line[0])


def _uncoded(
    phrases: Sequence[tuple[PlacedLine, Phrase]], has_codes: bool, grammar: Grammar
) -> list[Evidence]:
    """The phrases without a code that the model cannot be said to have passed over on purpose."""
    found = []
    for line, phrase in phrases:
        if phrase.assertion in (WRITTEN, UNCLEAR):
            spans = [(0, 0)]
        elif has_codes and phrase.words not in line[3].unfamiliar:
            continue
        else:
            words = grammar.words(phrase.words)
            wholes = runs(words) if line[0] == WHOLE else [(0, len(words) - 1)]
            spans = [span for span in (trim(words, *whole) for whole in wholes) if span]
            spans = [
                (a, b) for a, b in spans if not has_codes or any(w.form.isalpha() for w in words[a : b + 1])
            ]
        found += [(line, phrase, Decision("", 0.0, *span, "", "")) for span in spans]
    return found


def _uncovered(line: PlacedLine, outcomes: Mapping[str, Outcome], grammar: Grammar) -> list[Evidence]:
    """In a certificate that is coded whole, the runs with an unfamiliar word that are no code's evidence."""
    (phrase,), unfamiliar = line[3].phrases, line[3].unfamiliar
    words, given = grammar.words(phrase.words), outcomes[phrase.words].given
    return [
        (line, phrase, Decision("", 0.0, *span, "", ""))
        for first, last in (runs(words) if unfamiliar else ())
        if not any(each.first <= last and first <= each.last for each in given)
        and (span := trim(words, first, last))
        and any(word.form in unfamiliar for word in words[span[0] : span[1] + 1])
    ]
