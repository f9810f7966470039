"""English terms as rough French, so that a French pipeline can learn from the far longer English lists.

The result is a training example, never a wording to show: it has no accents, articles or agreement.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

from ..codes.code_set import CodeSet
from ..errors import InputError
from ..models.values import Term, TermSource
from ..text.normalizer import fold

Glossary = dict[str, list[str]]

# The longest ending that fits is replaced. A word with none, such as an eponym or Latin, is kept.
_CHANGES = """
    itis>ite oma>ome omas>omes osis>ose oses>oses iasis>iase ysis>yse esis>ese stasis>stase axis>axie
    ia>ie ias>ies rrhea>rrhee rrhoea>rrhee pnea>pnee rrhage>rragie rrhages>rragies ism>isme asm>asme
    pathy>pathie tomy>tomie trophy>trophie megaly>megalie cephaly>cephalie dactyly>dactylie plasty>plastie
    therapy>therapie scopy>scopie graphy>graphie logy>logie lepsy>lepsie opsy>opsie plexy>plexie
    ity>ite ities>ites ency>ence ancy>ance derma>dermie edema>oedeme cyst>cyste blast>blaste lith>lithe
    al>ale ical>ique ic>ique ics>iques iac>iaque ous>euse ceous>ce aneous>ane ferous>fere
    ary>aire ory>oire ular>ulaire olar>olaire ian>ien oid>oide oids>oides form>forme
    genic>gene genous>gene gen>gene gens>genes ated>e ating>ant ized>ise izing>isant ization>isation
    ified>ifie osing>osant cted>cte coccus>coque cocci>coques coccal>coque
    icin>icine ycin>ycine illin>illine oxin>oxine arin>arine ulin>uline globin>globine rubin>rubine
    yl>yle ator>ateur itor>iteur ptor>pteur eal>e cardial>cardique cardium>carde metrium>metre
    cranial>cranien ectasis>ectasie paresis>paresie agenesis>agenesie dysgenesis>dysgenesie somy>somie
    ploidy>ploidie cytic>cytaire oplastic>oplasique rplastic>rplasique splastic>splasique ear>eaire
    ilar>ilaire obar>obaire ocin>ocine azin>azine atin>atine idin>idine
"""
_ENDINGS = dict(change.split(">") for change in _CHANGES.split())
_ENDING = re.compile(rf"(?<=.)(?:{'|'.join(_ENDINGS)})$")
_LETTERS = [
    (re.compile(english), french)
    for english, french in (
        ("(?<=[hmnlgpck])ae(?=[a-z])", "e"),
        ("hemorrh", "hemorr"),
        ("o?esophag", "oesophag"),
        ("leuk", "leuc"),
        ("sulph", "sulf"),
        ("ophthalm", "ophtalm"),
        ("rrhythm", "rythm"),
        ("^fet(?=o)", "foet"),
        ("^non(?=[a-z]{4})", "non "),
        ("chloride$", "chlorure"),
    )
]
# These divide a term into parts that keep their order in French.
_DIVIDING = """
    , of in with without due to by from on at and or for during following after into through as
    affecting causing complicating complicated involving caused associated secondary than while between
    except not under injured
"""
_DIVIDERS = frozenset(_DIVIDING.split())
_TOKEN = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*|,")
_POSSESSIVE = re.compile(r"['’]s\b|\(s\)")
_LABEL = re.compile(r"[a-z]?\d\w*|[b-z]|[ivx]+")  # follows its noun in both languages: type 2, hepatitis B
_PREFIXES = frozenset(("non", "anti", "post", "pre"))
_ADJECTIVE = re.compile(r".{3,}(?:al|ic|ous|ary|ory|ive|ar|ed|ent|ant)|acute")


@cache
def respelled(word: str) -> str:
    """A word in lower case, after the regular changes between medical English and French."""
    for english, french in _LETTERS:
        word = english.sub(french, word)
    return _ENDING.sub(lambda ending: _ENDINGS[ending[0]], word)


def read_glossary(path: Path) -> Glossary:
    """Rows of an English word or phrase, a tab, and French ones divided by `|`. A dash stands for no word."""
    glossary: Glossary = {}
    for number, row in enumerate(path.read_text("utf-8").splitlines(), 1):
        english, _, french = fold(row).partition("\t")
        choices = [choice.strip() for choice in french.split("|")]
        if not english or not all(choices):
            raise InputError(f"{path}, line {number}: expected English, a tab and French.")
        glossary[english] = ["" if choice == "-" else choice for choice in choices]
    return glossary


class Translator:
    """Replaces words and phrases, and puts each noun before the words that describe it."""

    def __init__(self, glossary: Glossary) -> None:
        self.glossary = glossary
        self._random = Random(0)
        self._longest: dict[str, int] = {}
        for first, *rest in map(str.split, glossary):
            self._longest[first] = max(self._longest.get(first, 1), 1 + len(rest))

    def __call__(self, text: str) -> str:
        done: list[str] = []
        part: list[str] = []  # in English order
        trailing = 0  # adjectives at the end of the part, where an index puts them
        before = ""
        for unit in (*self._units(text), ","):
            french = self._french(unit)
            if unit == "secondary" or not _DIVIDERS.issuperset(unit.split()):
                if part and (before in _PREFIXES or _LABEL.fullmatch(unit) or unit == "a"):
                    part[-1] += f" {french}"
                else:
                    part.append(french)
                    trailing = trailing + 1 if _ADJECTIVE.fullmatch(unit) else 0
            else:
                head = len(part) - trailing or len(part)
                done += [*reversed(part[:head]), *part[head:], french]
                part, trailing = [], 0
            before = unit
        return " ".join(" ".join(done).split()).replace(" ,", ",").strip(", ")

    def _units(self, text: str) -> Iterator[str]:
        """The longest phrases that the glossary has, and the words between them."""
        words = _TOKEN.findall(_POSSESSIVE.sub("", fold(text)))
        start = 0
        while start < len(words):
            end = min(start + self._longest.get(words[start], 1), len(words))
            while end > start + 1 and " ".join(words[start:end]) not in self.glossary:
                end -= 1
            yield " ".join(words[start:end])
            start = end

    def _french(self, unit: str) -> str:
        glossary = self.glossary
        choices = glossary.get(unit) or glossary.get(unit.replace("-", " "))
        if not choices and len(unit) > 3 and unit.endswith("s"):
            choices = glossary.get(unit[:-1])
        if choices:
            return self._random.choice(choices)
        return " ".join(map(self._french, unit.split("-"))) if "-" in unit else respelled(unit)


def in_french(source: TermSource, glossary: str, weight: float = 1.0) -> TermSource:
    """The terms of an English source in rough French. `glossary` is the path of a glossary file."""

    def read(code_set: CodeSet) -> Iterator[Term]:
        translate = Translator(read_glossary(Path(glossary)))
        for term in source(code_set):
            if text := translate(term.text):
                yield Term(text, term.codes, term.weight * weight)

    return read
