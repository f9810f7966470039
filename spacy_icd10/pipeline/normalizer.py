"""icd10_normalizer: reads the certificate in a Doc, for every later component."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any
from zlib import crc32

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..codes.code_set import get_code_set
from ..codes.scoring import TICK_BOX_CODES
from ..errors import InputError, PipelineError
from ..models.case import Case, State
from ..text.grammar import get_grammar
from ..text.line import CONTENT
from ..text.normalizer import TextNormalizer
from .annotations import gold_codes
from .component import CASES, Component, GetExamples, held_out_share
from .tokenizer import text_of

_FEWEST_CERTIFICATES = 3


class Normalizer(Component):
    """Works untrained. Training teaches it the words that typing errors are repaired to."""

    factory = "icd10_normalizer"

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        code_set: str,
        abbreviations: bool,
        repair_typos: bool,
        exclusions: bool,
    ) -> None:
        super().__init__(nlp, name)
        self.code_set = get_code_set(code_set)
        self._repair_typos = repair_typos
        language = nlp.lang or ""
        lexicon = get_grammar(language).abbreviations() if abbreviations else {}
        self.text = TextNormalizer(language, abbreviations=lexicon, exclusions=exclusions)
        self.is_trained = True

    def read(self, text: str) -> Case:
        return Case(text, self.text)

    def process(self, cases: Sequence[Case]) -> None:
        """A Case is normalised as it is made."""

    def _cases(self, docs: Sequence[Doc]) -> list[Case]:
        cases = [Case(text_of(doc), self.text) for doc in docs]
        CASES.update(zip(docs, cases))
        return cases

    def labelled(self, text: str, codes: Iterable[str], underlying: str | None, identifier: str = "") -> Case:
        case = self.read(text)
        try:
            case.gold = tuple(dict.fromkeys(map(self.code_set.read, codes)))
        except ValueError as error:
            raise InputError(f"A training certificate has a bad code: {error}.") from None
        case.gold_underlying = underlying
        case.lot = crc32(f"{identifier} {text}".encode(errors="replace")) / 2**32
        is_ticked = self.code_set.name == "us" and not TICK_BOX_CODES.isdisjoint(case.gold)
        if is_ticked and not any(self.text.grammar.tobacco.search(line.key()) for line in case.read):
            case.gold = tuple(code for code in case.gold if code not in TICK_BOX_CODES)
        return case

    def from_examples(self, examples: Iterable[Example]) -> Iterator[Case]:
        for example in examples:
            doc = example.reference
            yield self.labelled(
                doc.text, gold_codes(doc), doc._.icd10_underlying, doc.user_data.get("id", "")
            )

    def initialize(self, get_examples: GetExamples, *, nlp: Language, terms: Mapping[str, Any] = {}) -> None:
        """`terms` names term sources, whose words are taken as rightly spelled."""
        if nlp.config["training"]["max_epochs"] == -1:
            raise PipelineError(
                "Set max_epochs to 0 or more: with -1, spaCy initialises on only 100 examples."
            )
        if self._repair_typos:
            self._set_known({})
            texts = {term.text for source in terms.values() for term in source(self.code_set)}
            words = {
                word.form for text in texts for word in self.text.analyze(text).words if word.kind == CONTENT
            }
            self.learn_words(list(self.from_examples(get_examples())), dict.fromkeys(sorted(words), 1))

    def learn_words(self, cases: Sequence[Case], others: Mapping[str, int]) -> None:
        if self._repair_typos:
            plain = self._with_known({})
            forms = ({w.form for _, _, text in case.lines for w in plain(text).words} for case in cases)
            seen = Counter(form for own in forms for form in sorted(own))
            common = {form: n + others.get(form, 0) for form, n in seen.items() if n >= _FEWEST_CERTIFICATES}
            self._set_known({**others, **common})

    def _with_known(self, known: Mapping[str, int]) -> TextNormalizer:
        settings: dict[str, Any] = {**self.text.__getstate__(), "known": known}
        return TextNormalizer(**settings)

    def _set_known(self, known: Mapping[str, int]) -> None:
        self.text = self._with_known(known)

    def _state(self) -> State:
        return {
            "text": self.text.__getstate__(),
            "code_set": self.code_set.name,
            "extra": self.code_set.extra,
        }

    def _load(self, state: State) -> None:
        self.text = TextNormalizer(**state["text"])
        self.code_set = get_code_set(state["code_set"], tuple(state["extra"]))


def training_cases(
    component: Component, nlp: Language, get_examples: GetExamples
) -> tuple[list[Case], list[Case]]:
    """The certificates that `component` may learn from, and those held out for the ones that judge it."""
    cases = list(component._find(nlp, Normalizer).from_examples(get_examples()))
    if not any(case.gold for case in cases):
        raise PipelineError(f"{component.name} needs coded certificates to learn from, and was given none.")
    share = held_out_share(nlp)
    seen = [case for case in cases if case.lot >= share]
    if not any(case.gold for case in seen):
        return cases, []
    return seen, [case for case in cases if case.lot < share]


@Language.factory(
    Normalizer.factory,
    default_config={"code_set": "us", "abbreviations": True, "repair_typos": True, "exclusions": True},
)
def make_normalizer(
    nlp: Language, name: str, code_set: str, abbreviations: bool, repair_typos: bool, exclusions: bool
) -> Normalizer:
    return Normalizer(
        nlp,
        name,
        code_set=code_set,
        abbreviations=abbreviations,
        repair_typos=repair_typos,
        exclusions=exclusions,
    )
