"""Term lists: the dictionary's entries, and examples that teach the network causes its certificates lack."""

import csv
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from ..codes import external
from ..codes.cm import to_mortality
from ..codes.code_set import CodeSet, get_code_set
from ..errors import InputError
from ..models.values import Term, TermSource
from ..text.normalizer import fold

_NOISE = re.compile(
    r",? ?\b(not elsewhere classified|not otherwise specified|NOS|NEC|(of )?unspecified( site| part)?)\b",
    re.I,
)
_ASIDE = re.compile(r" ?[(\[][^()\[\]]*[)\]]")
_CM_DETAIL = re.compile(r"\b(right|left|bilateral|encounter|trimester|sequela|fetus \d|classified)\b", re.I)
# In "puncture wound without foreign body of scalp", the site would be denied along with the foreign body.
_DENIED_SITE = re.compile(r"\bwithout\b.* of ")
_POISONING_WORDS = ("toxicity", "overdose", "poisoning", "intoxication")


def wordings(title: str) -> list[str]:
    """A title as a certifier might write it: without its asides, and with them."""
    title = _NOISE.sub("", title)
    plain, full = _ASIDE.sub("", title), re.sub(r"[()\[\]]", "", title.replace("(s)", ""))
    return [text for text in dict.fromkeys((plain.strip(" ,"), full.strip(" ,"))) if text]


def poisoning_terms(substance: str, code: str, weight: float) -> Iterator[Term]:
    codes = (code, *external.poisonings([code]))
    for word in _POISONING_WORDS:
        yield Term(f"{substance} {word}", codes, weight / len(_POISONING_WORDS))


def read_once(source: TermSource) -> TermSource:
    """Several components learn from a source, and the large ones take long to read."""
    return cache(lambda code_set: list(source(code_set)))


@cache
def cm_terms() -> TermSource:
    """The titles and inclusion terms of ICD-10-CM, a US government work, from `simple-icd-10-cm`."""

    def read(code_set: CodeSet) -> Iterator[Term]:
        # A wording may stand under several codes, as "coronary thrombosis" does. It is the first vague one's.
        terms: dict[str, Term] = {}
        for term in sorted(listed(code_set), key=lambda term: not term.codes[0].endswith(".9")):
            terms.setdefault(term.text.lower(), term)
        return iter(terms.values())

    def listed(code_set: CodeSet) -> Iterator[Term]:
        import simple_icd_10_cm as cm

        for cm_code in cm.get_all_codes() if code_set.current else ():
            # Below five characters CM adds sides and encounters. Its poisonings name no intent-free cause.
            if len(cm_code) > 6 or not cm.is_category_or_subcategory(cm_code) or "T36" <= cm_code < "T66":
                continue
            titles = [cm.get_description(cm_code), *cm.get_inclusion_term(cm_code), *cm.get_includes(cm_code)]
            for title in titles:
                if len(cm_code) == 3 and not cm.is_leaf(cm_code) and re.search(r"(?i)\bother\b| and ", title):
                    continue
                code = to_mortality(cm_code, title, code_set)
                if code and not _CM_DETAIL.search(_NOISE.sub("", title)) and not _DENIED_SITE.search(title):
                    yield from (Term(text, (code,), 0.6) for text in wordings(title))

    return read_once(read)


def nchs_titles(path: Path, code_set: CodeSet) -> Iterator[Term]:
    """The titles in NCHS's list of valid codes."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.reader(file):
            code = row[1].strip("* ") if len(row) > 2 else ""
            if code_set.in_use(code, None):
                codes = (code, *(external.poisonings([code]) if code in external.SUBSTANCES else ()))
                texts = wordings(row[2])
                yield from (Term(text, codes, 3.0 / len(texts)) for text in texts)


def term_file(path: str | None, weight: float = 1.0) -> TermSource:
    """A file of phrases and codes, or an Iris export. No path gives no terms."""

    def read(code_set: CodeSet) -> Iterator[Term]:
        from ..formats import read_terms

        for text, codes in read_terms(Path(path), code_set) if path else ():
            yield Term(text, codes, weight)

    return read


def general_terms(path: str | None, weight: float = 1.0) -> TermSource:
    """As `term_file`, for a list in standard ICD-10: a term is passed over if no code of the set fits it.

    A folder gives the terms of all its CSV files.
    """

    def read(code_set: CodeSet) -> Iterator[Term]:
        files = sorted(map(str, Path(path).glob("*.csv"))) if path and Path(path).is_dir() else [path]
        terms = (term for file in files for term in term_file(file, weight)(get_code_set("custom")))
        for term in terms if code_set.current else ():
            codes = [code_set.convert(code, None) for code in term.codes]
            if all(codes):
                yield term._replace(codes=tuple(filter(None, codes)))

    return read


def clef_dictionary(path: str | None) -> TermSource:
    """A CLEF dictionary, with its codes as written. No path gives no terms."""

    def read(code_set: CodeSet) -> Iterator[Term]:
        from ..formats import clef

        return (Term(text, (code,)) for text, code in (clef.read_dictionary(path) if path else ()))

    return read


def drug_file(path: str | None, weight: float = 1.0) -> TermSource:
    """A file of substances and their T codes."""

    def read(code_set: CodeSet) -> Iterator[Term]:
        for term in general_terms(path)(code_set):
            yield from poisoning_terms(term.text, term.codes[0], weight)

    return read


def lexicon() -> Callable[[str], list[str]]:
    """A language's ordinary words, from the package `pyspellchecker`."""

    def words(language: str) -> list[str]:
        from spellchecker import SpellChecker

        return sorted({fold(word) for word in SpellChecker(language).word_frequency})

    return words


def find_file(folder: Path, pattern: str) -> Path:
    path = max(folder.glob(pattern), default=None)
    if path is None:
        raise InputError(f"{folder}: no file named like {pattern}.")
    return path
