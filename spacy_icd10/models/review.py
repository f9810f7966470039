"""Why a certificate should go to a person. Each reason is "kind" or "kind: detail"."""

from collections.abc import Mapping
from functools import lru_cache

from ..certificate import MAX_LENGTH
from ..codes.spelling import Ranges
from ..text.line import CONTENT
from .case import Case
from .evidence import uncovered_phrases

# A word in this many training certificates is one that the model has learned to code or to pass over.
_FAMILIAR = 8

_MATERNAL = Ranges("O00-O99, A34, F53, M83.0")
_FEMALE = Ranges(
    "O00-O99, A34, B37.3, C51-C58, C79.6, D06, D07.0-D07.3, D25-D28, D39, E28, E89.4, F53, I86.3,"
    "M80.0-M80.1, M81.0-M81.1, M83.0, N70-N98, N99.2-N99.3, P54.6, Q50-Q52, R87, S31.4, S37.4-S37.6,"
    "T19.2-T19.3, T83.3, Y76"
)
_MALE = Ranges(
    "B26.0, C60-C63, D07.4-D07.6, D17.6, D29, D40, E29, E89.5, I86.1, N40-N51, Q53-Q55, Q98, R86, S31.2-S31.3"
)
# Codes, then the youngest and oldest age at which they can be a cause.
_AGES = [
    (_MATERNAL, 8, 65),
    (Ranges("A33, R95"), 0, 2),
    (Ranges("P00-P96"), 0, 18),  # a perinatal injury can kill years later
    (Ranges("X60-X84, Y87.0"), 5, 200),
    (Ranges("F01-F03, G20, G30, G31.1, R54, N40"), 15, 200),
]
_NEEDS_MANNER = Ranges("S00-T79, U01-U03, V01-Y36, Y85-Y87")


@lru_cache(16384)
def _limits(code: str) -> tuple[str | None, int, int, bool, bool]:
    sex = "F" if code in _FEMALE else "M" if code in _MALE else None
    youngest, oldest = next(((low, high) for codes, low, high in _AGES if code in codes), (0, 200))
    return sex, youngest, oldest, code in _MATERNAL, code in _NEEDS_MANNER


def find_uncoded(case: Case, known: Mapping[str, int]) -> list[tuple[int, int, int]]:
    """Phrases that earned no code and hold a word that is not familiar enough to have been passed over."""
    found = []
    for index, first, last in uncovered_phrases(case):
        line = case.read[index]
        words = [
            word for word in line.words[first : last + 1] if word.kind == CONTENT and word.form.isalpha()
        ]
        if not case.decisions or any(known.get(word.form, 0) < _FAMILIAR for word in words):
            # A term whose code was given for another line, or merged into one, was not left out.
            matches = case.matches[index] if case.matches else ()
            if not any(
                m[:2] == (first, last) and not set(m.codes).isdisjoint(case.decisions or ()) for m in matches
            ):
                found.append((index, first, last))
    return found


def reasons(case: Case) -> list[str]:
    """All but low confidence, which has a threshold of its own."""
    if case.too_long:
        return [f"too long: over {MAX_LENGTH:,} characters"]
    found = [f"unreadable value: {name}" for name in case.unreadable]
    if not case.decisions:
        found.append("no cause found")
    if case.uncoded:
        phrases = [case.words(*phrase)[2].replace(";", ",") for phrase in case.uncoded]
        found.append("words left uncoded: " + ", ".join(dict.fromkeys(phrases)))
    is_maternal = needs_manner = False
    for code in case.decisions or ():
        sex, youngest, oldest, maternal, external = _limits(code)
        if sex and case.sex and sex != case.sex:
            found.append(f"impossible for the sex: {code}")
        if case.age is not None and not youngest <= case.age <= oldest:
            found.append(f"impossible for the age: {code}")
        is_maternal |= maternal
        needs_manner |= external
    if case.manner == "pending":
        found.append("manner pending")
    elif needs_manner and case.manner is None:
        found.append("external cause without a manner")
    if is_maternal:
        found.append("maternal death")
    if (case.age < 1) if case.age is not None else any(code[0] == "P" for code in case.decisions or ()):
        found.append("infant death")
    return found


def low_confidence(case: Case) -> str:
    runner_up = f", runner-up {case.runners_up[0][0]}" if case.runners_up else ""
    return f"low confidence: {case.underlying} at {case.confidence:.0%}{runner_up}"
