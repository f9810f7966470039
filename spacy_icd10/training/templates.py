"""Training examples from templates: injuries and their events are put in too many ways to list.

A template file has two kinds of line, and comments that begin with #::

    $stairs = stairs | steps | a flight of stairs
    $site = head:S09.9 | chest:S29.9
    W10 x40: (fell|tumbled) down $stairs [at home]
    $site x20: blunt injury of $site

The first kind names alternatives, each of which may carry a value after a colon. The second gives codes, a
share of the examples (x10 unless it says), and wordings separated by |. Round brackets hold alternatives,
and square ones what may be left out. Among the codes, a name stands for the values that it took in the
wording, and may be part of a code, as in V4$hit.$role. Without a value it is empty.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..codes import external
from ..codes.code_set import CodeSet
from ..errors import InputError
from ..models.values import Term, TermSource

_NAME = re.compile(r"\$([a-z_]+)")
_TOKEN = re.compile(r"[()\[\]|]|\$[a-z_]+|[^()\[\]|$]+")
_HEAD = re.compile(r"(.+?)(?: x(\d+))?")
_CLOSERS = {"(": ")", "[": "]"}
_USUAL_SHARE = 10
_POISONING = "poisoning"  # among the codes: the accidental poisoning by the substances before it

# A choice is among sequences, whose items are words, names or further choices.
Choice = list[list["str | Choice"]]


class Template(NamedTuple):
    codes: str
    share: int
    wordings: Choice


def _parse(tokens: Iterator[str], closer: str | None = None) -> Choice:
    choice: Choice = [[]]
    for token in tokens:
        if token == closer:
            return choice
        if token == "|":
            choice.append([])
        elif token in _CLOSERS:
            inner = _parse(tokens, _CLOSERS[token])
            choice[-1].append(inner if token == "(" else [[inner], []])
        elif token in ")]":
            raise ValueError(f"{token} closes nothing")
        else:
            choice[-1].append(token)
    if closer:
        raise ValueError(f"{closer} is missing")
    return choice


class Templates:
    """The names and templates of one file."""

    def __init__(self, path: Path) -> None:
        self.names: dict[str, Choice] = {}
        self.templates: list[Template] = []
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            try:
                if line.strip() and not line.startswith("#"):
                    self._read(line)
            except ValueError as error:
                raise InputError(f"{path}, line {number}: {error}.") from None

    def _read(self, line: str) -> None:
        is_name = re.match(r"\$[a-z_]+ = ", line) is not None
        head, found, body = line.partition(" = " if is_name else ": ")
        if not found or (match := _HEAD.fullmatch(head)) is None:
            raise ValueError("it is neither a name nor a template")
        if unknown := set(_NAME.findall(body if is_name else line)) - set(self.names):
            raise ValueError(f"${min(unknown)} has not been named")
        choice = _parse(iter(_TOKEN.findall(body)))
        if is_name:
            self.names[head[1:]] = choice
        else:
            self.templates.append(Template(match[1], int(match[2] or _USUAL_SHARE), choice))

    def _draw(self, choice: Choice, chance: random.Random, values: dict[str, list[str]]) -> str:
        words = []
        for item in chance.choice(choice):
            if isinstance(item, list):
                words.append(self._draw(item, chance, values))
            elif item.startswith("$"):
                text, _, value = self._draw(self.names[item[1:]], chance, values).partition(":")
                values.setdefault(item[1:], []).append(value.strip())
                words.append(text.strip())
            else:
                words.append(item)
        return "".join(words)

    def example(self, template: Template, chance: random.Random) -> tuple[str, tuple[str, ...]]:
        """One wording of a template, with its codes."""
        values: dict[str, list[str]] = {}
        text = " ".join(self._draw(template.wordings, chance, values).split()).replace(" ,", ",")
        codes = _NAME.sub(lambda name: " ".join(values.get(name[1], ())), template.codes).split()
        if _POISONING in codes:
            codes.remove(_POISONING)
            codes += external.poisonings(codes)
        return text, tuple(dict.fromkeys(codes))


def template_terms(path: str | None, weight: float = 1.0, count: int = 25_000) -> TermSource:
    """About `count` distinct examples from a template file, the same each time. No path gives no terms.

    A template with few wordings gives fewer than its share. Codes are brought into the code set.
    """

    def read(code_set: CodeSet) -> Iterator[Term]:
        if not path or not code_set.current:  # a custom scheme may mean other things by these codes
            return
        file, chance = Templates(Path(path)), random.Random(0)
        shares = sum(template.share for template in file.templates)
        seen: set[str] = set()
        for template in file.templates:
            wanted = len(seen) + max(1, round(count * template.share / shares))
            for _ in range(4 * (wanted - len(seen))):
                text, codes = file.example(template, chance)
                if text not in seen and len(seen) < wanted:
                    seen.add(text)
                    yield Term(text, tuple(filter(None, map(code_set.convert, codes))), weight)

    return read
