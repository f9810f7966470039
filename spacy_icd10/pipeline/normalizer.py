"""icd10_normalizer: splits the certificate in a Doc into normalised phrases and facts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..bridge import vocabulary
from ..bridge.course import Course
from ..bridge.labelling import LabelledCertificate, label
from ..bridge.parsing import UNITS, Parsed, Parser, Vocabulary
from ..codes.code_set import CodeSet, get_code_set
from ..errors import InputError, PipelineError
from ..models.dictionary import Dictionary
from ..models.values import State
from .annotations import gold_codes
from .component import Component, GetExamples, components
from .work import KEY, Work

Row = tuple[str, Sequence[str], str | None, str]  # a certificate's text, codes, underlying cause and id


class Normalizer(Component):
    """Works untrained. Training teaches it words, and the terms that are not to be cut."""

    factory = "icd10_normalizer"
    _training_rows: tuple[GetExamples, list[Row]] | None = None
    _training_usual: Dictionary | None = None
    _training_course: tuple[GetExamples, Course] | None = None

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        code_set: str,
        unit: str,
        abbreviations: bool,
        repair_typos: bool,
        exclusions: bool,
    ) -> None:
        super().__init__(nlp, name)
        if unit not in UNITS:
            raise PipelineError(f"Unknown unit {unit!r} for {name}. Choose from: {', '.join(UNITS)}.")
        self.extra_codes: tuple[str, ...] = ()
        self.conventions: dict[str, str] = {}
        self.code_set = code_set
        self.unit, self.abbreviations, self.repair_typos, self.exclusions = (
            unit,
            abbreviations,
            repair_typos,
            exclusions,
        )
        self.vocabulary = Vocabulary(self.grammar.abbreviations())
        self.kept_whole: Sequence[str] = ()  # overrides that hold a connector
        self.is_trained = True

    @property
    def code_set(self) -> CodeSet:
        """The code set in force. Set it by its name."""
        return get_code_set(self._code_set, self.extra_codes)

    @code_set.setter
    def code_set(self, name: str) -> None:
        self._code_set = get_code_set(name).name

    @property
    def parser(self) -> Parser:
        cache = self._cache
        parser: Parser | None = cache.get("parser")
        if parser is None:
            parser = cache["parser"] = self._parser(self.repair_typos)
        return parser

    def _parser(self, repair_typos: bool) -> Parser:
        return Parser(
            self.grammar,
            self.code_set,
            self.vocabulary if self.abbreviations else self.vocabulary._replace(abbreviations={}),
            unit=self.unit,
            exclusions=self.exclusions,
            repair_typos=repair_typos,
            kept_whole=self.kept_whole,
        )

    def predict(self, texts: Iterable[str]) -> list[Parsed]:
        return list(map(self.parser, texts))

    def begin(self, certificates: Sequence[Parsed]) -> Work:
        """The work on some certificates, before any component has proposed a code."""
        work: Work = {
            "certificates": certificates,
            "code_set": (self._code_set, self.extra_codes),
            "proposals": {
                words: () for each in certificates for line in each.lines for words in line[3].coded
            },
            "sources": (),
        }
        if self.conventions:
            work["conventions"] = self.conventions
        return work

    def advance(self, works: Sequence[Work]) -> None:
        """A work is normalised as it is begun."""

    def set_annotations(self, docs: Sequence[Doc], certificates: Sequence[Parsed]) -> None:
        for doc, parsed in zip(docs, certificates):
            doc.user_data[KEY] = self.begin((parsed,))

    def _annotate(self, docs: Sequence[Doc]) -> None:
        self.set_annotations(docs, self.predict([doc.text for doc in docs]))

    def labelled(self, rows: Iterable[Row], parser: Parser | None = None) -> Iterator[LabelledCertificate]:
        parser = parser or self.parser
        for text, codes, underlying, identifier in rows:
            try:
                read = list(map(parser.code_set.read, codes))
            except ValueError as error:
                raise InputError(f"A training certificate has a bad code: {error}.") from None
            yield label(parser, text, read, underlying, identifier)

    def _rows(self, get_examples: GetExamples) -> list[Row]:
        """Read once, since making a corpus's Docs takes longer than parsing them."""
        if self._training_rows is None or self._training_rows[0] is not get_examples:
            self._training_rows = get_examples, list(rows_of(get_examples()))
        return self._training_rows[1]

    def course(self, nlp: Language, get_examples: GetExamples) -> Course:
        """The training certificates, read once for all the components that are being initialised."""
        if self._training_course is None or self._training_course[0] is not get_examples:
            certificates = list(self.labelled(self._rows(get_examples)))
            if not any(each.codes or each.underlying for each in certificates):
                raise PipelineError("Training needs coded certificates to learn from, and was given none.")
            held_out = max(component.held_out for component in components(nlp))
            self._training_course = (
                get_examples,
                Course(self.parser, certificates, held_out, usual=self._training_usual),
            )
        return self._training_course[1]

    def initialize(  # type: ignore[override]
        self, get_examples: GetExamples, *, nlp: Language, terms: Mapping[str, Any] = {}, lexicon: Any = None
    ) -> None:
        """`terms` names term sources, whose words are rightly spelled. `lexicon` lists real words."""
        training = nlp.config["training"]
        if training["max_epochs"] == -1:
            raise PipelineError(
                "Set max_epochs to 0 or more: with -1, spaCy initialises on only 100 examples."
            )
        # spaCy would save every training word and local path, whatever config the user began from.
        training["before_to_disk"] = training["before_to_disk"] or {"@callbacks": "icd10.SafeToShare.v1"}
        self.vocabulary = Vocabulary(self.grammar.abbreviations())
        examples = [term for source in terms.values() for term in source(self.code_set)]
        self.vocabulary = vocabulary.from_terms(self._parser(False), examples)
        self._training_usual = vocabulary.usual_terms(self._parser(False), examples)
        self.learn_words(self._rows(get_examples), lexicon(self.grammar.language) if lexicon else ())

    def learn_words(self, rows: Sequence[Row], lexicon: Iterable[str] = ()) -> None:
        plain = self._parser(False)
        counts = Course(plain, list(self.labelled(rows, plain))).count(str.split)
        self.vocabulary = vocabulary.with_words(self.vocabulary, counts, lexicon)

    def _state(self) -> State:
        learned = self.vocabulary._asdict() | {"junctions": np.array(self.vocabulary.junctions, np.uint32)}
        learned["conventions"] = self.conventions
        return learned | {"extra_codes": self.extra_codes, "kept_whole": self.kept_whole}

    def _load(self, state: State) -> None:
        learned = state | {"junctions": state["junctions"].tolist()}
        self.vocabulary = Vocabulary(*(learned[name] for name in Vocabulary._fields))
        self.conventions = state.get("conventions", {})
        self.extra_codes, self.kept_whole = tuple(state["extra_codes"]), state["kept_whole"]


def rows_of(examples: Iterable[Example]) -> Iterator[Row]:
    for example in examples:
        doc = example.reference
        yield doc.text, gold_codes(doc), doc._.icd10_underlying, doc.user_data.get("id", "")


@Language.factory(
    Normalizer.factory,
    default_config={
        "code_set": "us",
        "unit": "phrase",
        "abbreviations": True,
        "repair_typos": True,
        "exclusions": True,
    },
)
def make_normalizer(
    nlp: Language,
    name: str,
    code_set: str,
    unit: str,
    abbreviations: bool,
    repair_typos: bool,
    exclusions: bool,
) -> Normalizer:
    return Normalizer(
        nlp,
        name,
        code_set=code_set,
        unit=unit,
        abbreviations=abbreviations,
        repair_typos=repair_typos,
        exclusions=exclusions,
    )
