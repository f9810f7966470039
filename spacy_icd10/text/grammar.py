"""What is known about a language before any training."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from itertools import chain
from typing import Any

import Stemmer

from ..errors import PipelineError
from ..memo import Memo
from .words import BREAK, CONTENT, LINK, MARK, PUNCTUATION, STOP, Word

# Other releases of PyStemmer give other stems, which a trained pipeline would silently fail to know.
_STEMMERS = ("3.1.", "3.2.")


def _unwrapped(pattern: str) -> str:
    return re.sub(r"\n *", "", pattern)


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Grammar:
    """The contents of data/<language>/. The English files explain each key."""

    def __init__(self, language: str) -> None:
        self.language = language
        self._folder = files(__package__) / "data" / language
        if not self._folder.is_dir():
            raise PipelineError(f"No language data for {language!r}. The languages are 'en' and 'fr'.")
        data: dict[str, Any] = {}
        for name in ("words", "phrases", "assertions"):
            data |= tomllib.loads(self.read(f"{name}.toml"))
        if not Stemmer.version().startswith(_STEMMERS):
            raise PipelineError("This PyStemmer stems differently. Run: pip install 'PyStemmer>=3.1,<3.3'.")
        self._stemmer = Stemmer.Stemmer(data["stemmer"], 0)
        self._words: Memo[str, Word] = Memo(self._word)
        self.silent, self.stop, self.links = (_set(data[key]) for key in ("silent", "stop", "links"))
        self.fillers, self.glued = _set(data["fillers"]), data.get("glued", "").split()
        self.letter_after, self.letter_before = _set(data["letter_after"]), _set(data["letter_before"])
        self.spellings = [(re.compile(pattern), new) for pattern, new in data["spellings"]]
        self.shorthand: dict[str, str] = data["shorthand"]
        self.final_acronyms: dict[str, str] = data["final_acronyms"]
        self.ambiguous = _set(data["ambiguous"])
        self.other_meanings: list[tuple[str, str, float, float, str]] = data.get("other_meanings", [])
        self.record_tags = re.compile(data.get("record_tags", "(?!)"))
        self.everyday = _set(self.read("everyday.txt"))  # words that name no cause

        self.due_to, self.gives_rise = (_unwrapped(data[key]) for key in ("due_to", "gives_rise"))
        self.lists: str = _unwrapped(data["lists"])
        self.connector_cues = self.links | _set(data["connector_cues"]) | {PUNCTUATION}
        self.loose_links, self.vehicles = _set(data["loose_links"]), _set(data.get("vehicles", ""))
        self.events = _set(data["events"]) | self.vehicles
        self.shared_heads, self.sharing_words = _set(data["shared_heads"]), _set(data["sharing_words"])
        self.dependent = self.sharing_words | _set(data["dependent"]) | self.fillers | self.stop
        self.adjective = re.compile(data["adjective"])
        self.modifiers_lead: bool = data["modifiers_lead"]

        parts = {name: _unwrapped(data.get(name, "")) for name in ("infection", "relative", "fell_from")}
        parts["word"] = rf"(?:(?!(?:,|{'|'.join(sorted(self.links))}) )\S+ )"

        def filled(pattern: str) -> str:
            return re.sub(r"\{([a-z_]+)}", lambda name: parts[name[1]], _unwrapped(pattern))

        self.assertions: list[tuple[str, frozenset[str], re.Pattern[str], str]] = [
            (
                rule["is"],
                _set(rule["cues"]),
                re.compile(rf"(?<!\S)(?:{filled(rule['pattern'])})"),
                rule.get("slash", ""),
            )
            for rule in data["assertions"]
        ]
        self.assertion_cues = frozenset(chain.from_iterable(cues for _, cues, *_ in self.assertions))
        self.long_ago, self.since = re.compile(data["long_ago"]), _set(data.get("since", ""))
        self.remote, self.primary, self.intent = (
            re.compile(_unwrapped(data[key])) for key in ("remote", "primary", "intent")
        )
        self.named_events: list[tuple[str, str, re.Pattern[str]]] = [
            (code, vaguer, re.compile(rf"\b(?:{filled(pattern)})\b"))
            for code, vaguer, pattern in data.get("named_events", ())
        ]
        self.accidental = re.compile(data.get("accidental", "(?!)"))
        self.trauma = re.compile(data.get("trauma", ""))
        self.plain_forms: dict[str, str] = data.get("plain_forms", {})
        self.vague_events = [(code, re.compile(pattern)) for code, pattern in data.get("vague_events", ())]
        self.poisoning_words, self.use_words = (_set(data.get(key, "")) for key in ("poisoning", "use"))
        self.who_wordings: dict[str, list[tuple[re.Pattern[str], str]]] = {}
        for pattern, codes, who_code in data.get("who_wordings", ()):
            for code in codes.split():
                self.who_wordings.setdefault(code, []).append((re.compile(pattern), who_code))
        # Repair must not turn "excluded" into "occluded", nor "failing" into "falling".
        patterns = [rule["pattern"] for rule in data["assertions"]] + [self.due_to, self.gives_rise]
        self.keywords = self.assertion_cues.union(re.findall(r"[a-z]+", " ".join(patterns)))

    def __reduce__(self) -> tuple[Any, ...]:
        return get_grammar, (self.language,)

    def read(self, name: str) -> str:
        return (self._folder / name).read_text("utf-8")

    def abbreviations(self) -> dict[str, str]:
        return dict(row.split("\t") for row in self.read("abbreviations.tsv").splitlines() if row)

    def words(self, phrase: str) -> list[Word]:
        """The words of a normalised phrase, with their stems and kinds."""
        return list(map(self._words.__getitem__, phrase.split()))

    def _word(self, form: str) -> Word:
        if form == PUNCTUATION or form[0] == MARK:
            return Word(form, form[0], BREAK)  # so that no term spans two lines
        if form in self.links or form in self.stop:
            return Word(form, form, LINK if form in self.links else STOP)
        return Word(form, self._stemmer.stemWord(form), CONTENT, form in self.fillers)

    def stated_intent(self, phrase: str) -> str | None:
        """ "suicide", "homicide" or "undetermined", where a phrase's words say so."""
        match = self.intent.search(phrase)
        return match.lastgroup if match else None


@cache
def get_grammar(language: str) -> Grammar:
    return Grammar(language)
