"""One certificate while the rules work on it."""

from collections.abc import Sequence

from ...certificate import INJURY, PART2, Facts
from ..mentions import Mention
from .rulebook import Condition, Rulebook
from .selection import Step


class Worksheet:
    """The conditions, the tentative cause, and the steps so far. A number is a mention's index."""

    __slots__ = (
        "aside",
        "at",
        "book",
        "cause",
        "codes",
        "conditions",
        "durations",
        "facts",
        "levels",
        "order",
        "parts",
        "shows_pregnancy",
        "steps",
        "used",
    )

    at: int  # where the tentative cause stands
    cause: Condition  # the tentative cause
    parts: tuple[int, ...]  # what the tentative cause was made from
    used: tuple[int, ...]  # what has been the tentative cause or a part of it, and cannot become it again

    def __init__(self, mentions: Sequence[Mention], facts: Facts, book: Rulebook) -> None:
        self.book = book
        self.facts = facts
        self.steps: list[Step] = []
        self.aside: list[int] = []  # these cannot be selected, but can still be part of a combination
        conditions: list[Condition] = []
        codes: list[str] = []
        levels: list[int] = []
        order: list[int] = []  # the mentions still in play, from the top of the certificate down
        self.conditions, self.codes, self.levels, self.order = conditions, codes, levels, order
        self.shows_pregnancy = facts.pregnancy not in (None, "no")
        known = book.conditions
        for mention in mentions:
            condition = known[mention.code]
            if condition.shows_pregnancy:
                self.shows_pregnancy = True
            if not condition.is_no_cause:
                order.append(len(codes))
            conditions.append(condition)
            codes.append(mention.code)
            levels.append(mention.level)
        if INJURY in levels:
            lowest = max((level for level in levels if level < PART2), default=0)
            self.levels = levels = [lowest if level == INJURY else level for level in levels]
            order.sort(key=levels.__getitem__)
        self.durations = _durations(mentions, facts) if facts.intervals else None

    def can_cause(self, cause: int, effect: int) -> bool:
        return self.conditions[effect].can_be_due_to[self.codes[cause]] and not (
            self.durations and self.began_later(cause, effect)
        )

    def began_later(self, cause: int, effect: int) -> bool:
        """Whether the stated intervals rule out that the one led to the other."""
        durations = self.durations
        return bool(durations and cause in durations and durations[cause] < durations.get(effect, 0))

    def start(self, name: str, at: int) -> None:
        """Makes a mention the starting point."""
        self.at = at
        self.cause = self.conditions[at]
        self.parts = self.used = (at,)
        self.steps.append(Step(name, self.codes[at], at))

    def move(self, name: str, at: int, reason: str, source: str = "") -> None:
        """Makes another mention the tentative cause."""
        self.steps.append(Step(name, self.codes[at], at, self.cause.code, reason, source))
        self.at = at
        self.cause = self.conditions[at]
        self.parts = (at,)
        self.used += (at,)

    def combine(self, name: str, at: int, code: str, source: str = "") -> None:
        """Makes one code of the tentative cause and another mention."""
        self.steps.append(Step(name, code, at, self.cause.code, "combination", source))
        self.cause = self.book.conditions[code]
        self.parts += (at,)
        self.used += (at,)

    def recode(self, name: str, code: str, reason: str, source: str = "") -> None:
        """Gives the tentative cause another code."""
        self.steps.append(Step(name, code, self.at, self.cause.code, reason, source))
        self.cause = self.book.conditions[code]

    def set_aside(self, name: str, reason: str, source: str = "") -> None:
        """Takes the tentative cause off the certificate, wherever it stands."""
        self.steps.append(Step(name, self.cause.code, self.at, "", reason, source))
        code = self.codes[self.at]
        self.aside += [i for i in self.order if self.codes[i] == code]
        self.order = [i for i in self.order if self.codes[i] != code]

    def refuse(self) -> None:
        """Takes off what made a code that may not be given, and brings back what was set aside for it."""
        self.steps.append(Step("M1", self.cause.code, self.at, "", "not in code set", ""))
        back = sorted(i for i in self.order + self.aside if self.codes[i] != self.codes[self.at])
        self.order, self.aside = sorted(back, key=self.levels.__getitem__), []


def _durations(mentions: Sequence[Mention], facts: Facts) -> dict[int, float]:
    by_slot = dict(facts.intervals)
    return {i: by_slot[mention.slot] for i, mention in enumerate(mentions) if mention.slot in by_slot}
