"""From the word that earned a code to the words that a coder would underline."""

from .case import Case, Decision


def widen(case: Case, decisions: dict[str, Decision]) -> dict[str, Decision]:
    """Each decision with its whole phrase, in the order of the form."""
    widened = []
    for code, (probability, source, index, first, last) in decisions.items():
        line = case.read[index]
        if first != last or len(line.words) > 1:
            matches = case.matches[index] if case.matches else []
            start, end = next((p for p in line.phrases if p[1] >= first >= p[0]), (first, last))
            for match in matches:
                if match.first <= first <= match.last:
                    if code in match.codes:
                        start, end = min(start, match.first), max(end, match.last)
                elif (
                    match.last >= start
                    and match.first <= end
                    and _is_spoken_for(decisions, index, *match[:2])
                ):
                    # Another cause in the same run of words.
                    start, end = (match.last + 1, end) if match.last < first else (start, match.first - 1)
            first, last = line.trim(start, max(end, last)) or (start, end)
        decision = Decision(probability, source, index, first, last)
        widened.append((case.lines[index][0], index, first, code, decision))
    widened.sort()
    return {code: decision for _, _, _, code, decision in widened}


def _is_spoken_for(decisions: dict[str, Decision], line: int, first: int, last: int) -> bool:
    return any(other.line == line and first <= other.first <= last for other in decisions.values())


def uncovered_phrases(case: Case) -> list[tuple[int, int, int]]:
    """The line, first word and last word of each phrase that is no code's evidence."""
    spans = [decision[2:] for decision in (case.decisions or {}).values()]
    found = []
    for index, line in enumerate(case.read):
        for first, last in line.phrases:
            for own, start, end in spans:
                if own == index and start <= last and first <= end:
                    break
            else:
                if trimmed := line.trim(first, last):
                    found.append((index, *trimmed))
    return found
