"""What the normaliser knows about a language."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from itertools import chain

from ..errors import PipelineError
from .line import Line


def _unwrapped(pattern: str) -> str:
    return re.sub(r"\n *", "", pattern)


class Grammar:
    """The contents of data/<language>/. The English grammar.toml explains each key."""

    def __init__(self, language: str) -> None:
        self._folder = files(__package__) / "data" / language
        if not self._folder.is_dir():
            raise PipelineError(f"No language data for {language!r}. The languages are 'en' and 'fr'.")
        data = tomllib.loads(self._read("grammar.toml"))
        self.stemmer: str = data["stemmer"]
        self.silent = frozenset(data["silent"].split())
        self.stop = frozenset(data["stop"].split())
        self.links = frozenset(data["links"].split())
        self.fillers = frozenset(data["fillers"].split())
        self.letter_after = frozenset(data["letter_after"].split())
        self.letter_before = frozenset(data["letter_before"].split())
        self.spellings = [(re.compile(pattern), new) for pattern, new in data["spellings"]]
        self.shorthand: dict[str, str] = data["shorthand"]
        self.final_acronyms: dict[str, str] = data["final_acronyms"]
        self.joiners: list[str] = data["joiners"]
        self.causal_joiners: list[str] = data["causal_joiners"]
        self.decorations: list[str] = data["decorations"]
        self.poisonings: list[str] = data["poisonings"]
        self.record_tags = re.compile(data.get("record_tags", "(?!)"))
        self.everyday = dict.fromkeys(self._read("everyday.txt").split(), 1)  # words that name no cause
        self.tobacco = re.compile(data["tobacco"])
        self.intent = re.compile(_unwrapped(data["intent"]))
        self.stated_intents: dict[str, list[str]] = data.get("stated_intents", {})
        self.plain_words: dict[str, list[str]] = data.get("plain_words", {})
        self.shared_heads = frozenset(data.get("shared_heads", "").split())
        self.sharing_words = frozenset(data.get("sharing_words", "").split())
        self.exclusion_cues = frozenset(data["exclusion_cues"].split())
        # Repair must not turn "excluded" into "occluded", nor "failing" into "falling".
        patterns = " ".join([*data["exclusions"], data["intent"], *chain(*self.plain_words.values())])
        self.keywords = self.exclusion_cues.union(re.findall(r"[a-z]+", patterns))
        word = rf"(?:(?!(?:,|{'|'.join(sorted(self.links))}) )\S+ )"
        self.exclusions = [
            re.compile(r"(?<!\S)" + _unwrapped(pattern).replace("{word}", word))
            for pattern in data["exclusions"]
        ]

    def _read(self, name: str) -> str:
        return (self._folder / name).read_text("utf-8")

    def stated_intent(self, line: Line) -> str | None:
        """ "suicide", "homicide" or "undetermined", where a line's words say so."""
        match = self.intent.search(" ".join([word.form for word in line.words]))
        return match.lastgroup if match else None

    def abbreviations(self) -> dict[str, str]:
        return dict(row.split("\t") for row in self._read("abbreviations.tsv").splitlines() if row)


@cache
def get_grammar(language: str) -> Grammar:
    return Grammar(language)
