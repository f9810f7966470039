"""From the word that earned a code to the words that a coder would underline."""

from .case import Case, Decision


def widen(case: Case, decisions: dict[str, Decision]) -> dict[str, Decision]:
    """Each decision with its whole phrase, in the order of the form."""
    widened = []
    for code, decision in decisions.items():
        probability, source, index, first, last = decision
        line = case.read[index]
        start, end = first, last
        for phrase in line.phrases:
            if phrase[1] >= first >= phrase[0]:
                start, end = phrase
                break
        for left, right, _, codes in case.matches[index] if case.matches else ():
            if left <= first <= right:
                if code in codes:
                    start, end = left if left < start else start, right if right > end else end
            elif right >= start and left <= end and _is_spoken_for(decisions, index, left, right):
                # Another cause in the same run of words.
                start, end = (right + 1, end) if right < first else (start, left - 1)
        start, end = line.trim(start, last if last > end else end) or (start, end)
        if start != first or end != last:
            decision = Decision(probability, source, index, start, end)
        widened.append((case.lines[index][0], index, start, code, decision))
    widened.sort()
    return {code: decision for _, _, _, code, decision in widened}


def shares_a_phrase(case: Case, decision: Decision, others: dict[str, Decision]) -> bool:
    phrases = case.read[decision.line].phrases
    first, last = next((phrase for phrase in phrases if phrase[1] >= decision.first), decision[3:])
    return _is_spoken_for(others, decision.line, first, last)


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
