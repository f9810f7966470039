"""Learning how to read: the words that are rightly spelled, the terms that stay whole, and the substances."""

from collections.abc import Iterable, Mapping, Sequence

from ..codes import external
from ..models.alignment import FEWEST_CERTIFICATES
from ..models.dictionary import Dictionary
from ..models.values import Term
from ..text.phrases import LONGEST_INVERTED, inversion, junction
from ..text.typos import Speller
from ..text.words import term_key
from .parsing import Parser, Vocabulary

_TRUSTED = 2.5  # the weight from which a term is a usual wording, and not only an entry in an index
_KEPT_WHOLE = 2.2  # that from which it is not cut at "with" or "and"
_NEAR_THE_TOP = 0.2  # and that of an index's first three levels


def from_terms(parser: Parser, terms: Sequence[Term]) -> Vocabulary:
    """The parser's vocabulary, with what the terms show. The parser should repair no typing errors."""
    splitter, vocabulary = parser.splitter, parser.vocabulary
    phrases = {splitter.whole(term.text): term for term in sorted(terms, key=lambda term: term.weight)}
    known = dict.fromkeys(sorted({form for words in phrases for form in words.split() if form.isalpha()}), 1)
    poisonings = {words for words, term in phrases.items() if term.codes[0] in external.SUBSTANCES}
    elsewhere = {
        form
        for words, term in phrases.items()
        if term.codes[0] < "F" or "G" < term.codes[0] < "T"
        for form in words.split()[-1:]
    }
    names = {form for words in poisonings if words.endswith(" toxicity") for form in words.split()[:-1]}
    # Words that also end the name of a disease are left out, unless they are a common drug's whole name.
    drugs = {words.removesuffix(" toxicity") for words in poisonings if phrases[words].weight >= 1}
    names -= elsewhere - drugs
    junctions = set()
    for words, term in phrases.items():
        parts = splitter.parts(words) if not parser.grammar.connector_cues.isdisjoint(words.split()) else []
        if len(parts) > 1 and len(term.codes) == 1 and term.codes[0] < "S":
            last, is_caused = parts[-1]
            if last not in phrases or (term.weight >= _KEPT_WHOLE and not is_caused):
                junctions.add(junction(words, splitter.normalizer))
        elif not parts and 0 < words.count(" ") < LONGEST_INVERTED and _is_one_cause(words, phrases):
            junctions.add(inversion(words))
    return vocabulary._replace(
        known=known | dict(vocabulary.known),
        junctions=sorted(junctions.union(vocabulary.junctions)),
        substances=sorted(names.union(vocabulary.substances)),
    )


def _is_one_cause(words: str, phrases: Mapping[str, Term]) -> bool:
    """An index also has "anxiety depression", whose words a certifier lists as two causes."""
    term, forms = phrases[words], words.split()
    if term.weight >= _TRUSTED:
        return len(term.codes) == 1 or term.codes[0] >= "S"
    if len(term.codes) != 1 or term.codes[0] >= "S" or term.weight < _NEAR_THE_TOP:
        return False
    halves = ((" ".join(forms[:cut]), " ".join(forms[cut:])) for cut in range(1, len(forms)))
    return not any(
        all(half in phrases and phrases[half].weight >= _TRUSTED for half in pair) for pair in halves
    )


def usual_terms(parser: Parser, terms: Sequence[Term]) -> Dictionary:
    """The usual wordings, with the codes that they have by themselves."""
    usual = sorted((term for term in terms if term.weight >= _TRUSTED), key=lambda term: term.weight)
    keys = (term_key(parser.grammar.words(parser.splitter.whole(term.text))) for term in usual)
    return Dictionary({key: term.codes for key, term in zip(keys, usual) if key})


def with_words(vocabulary: Vocabulary, counts: Mapping[str, int], lexicon: Iterable[str] = ()) -> Vocabulary:
    """Adds the words that enough certificates have, and guards the words of `lexicon` against repair."""
    common = {form: n for form, n in counts.items() if n >= FEWEST_CERTIFICATES and form.isalpha()}
    known = {**vocabulary.known, **{form: n + vocabulary.known.get(form, 0) for form, n in common.items()}}
    speller = Speller(known)
    endangered = {word for word in lexicon if speller.repair(word) != word}
    return vocabulary._replace(known=known, real=sorted(endangered.union(vocabulary.real)))
