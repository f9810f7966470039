"""ICD-10-CM's alphabetical index and its drug, neoplasm and external-cause tables, as training examples."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple
from xml.etree import ElementTree

from ..codes.cm import to_mortality
from ..codes.code_set import CodeSet
from ..models.values import Term, TermSource
from .term_sources import find_file, nchs_titles, poisoning_terms, read_once

_WORDINGS = 3
_FOLLOWS_ITS_HEAD = re.compile(
    r"(with|without|due|in|of|by|from|to|on|at|and|during|following|compli\w+ing)\b"
)
_UNWRITTEN = re.compile(r"\b(NEC|NOS|(un)?specified( (site|type|form|cause|organism))?|meaning|lateral)\b")
_CM_DETAIL = re.compile(r"(left|right|bilateral|unilateral)$|.*\b(trimester|Salter|Gustilo|conditions? in)\b")
_CANCERS = ("{} cancer", "cancer of {}", "carcinoma of {}", "malignant neoplasm of {}", "{} carcinoma")
_NEOPLASM_COLUMNS = {
    "2": (2.5, (*_CANCERS, "malignant tumor of {}", "{} malignancy", "adenocarcinoma of {}")),
    "3": (0.5, ("metastasis to {}", "{} metastases", "secondary cancer of {}")),
    "4": (0.2, ("carcinoma in situ of {}",)),
    "5": (0.4, ("benign tumor of {}", "benign {} neoplasm")),
    "6": (0.6, ("{} tumor", "neoplasm of {}", "{} neoplasm of uncertain behavior")),
}


class _Heading(NamedTuple):
    """One level of an entry: "Abdomen, abdominal (wall)" has two spellings and one aside."""

    spellings: list[str]
    asides: list[str]


def _heading(node: ElementTree.Element) -> _Heading:
    title = node.find("title")
    assert title is not None
    text = _UNWRITTEN.sub("", (title.text or "") + "".join(child.tail or "" for child in title))
    parts = [part.strip() for part in text.split(",")]
    is_variants = node.tag == "mainTerm" or all(part[:3].lower() == parts[0][:3].lower() for part in parts)
    asides = re.findall(r"\(([^()\d]{3,25})\)", "".join(child.text or "" for child in title))
    if not is_variants:
        return _Heading([" ".join(parts)], asides)
    variants = [part for part in parts if part[:3].lower() == parts[0][:3].lower()]
    rest = " ".join(part for part in parts if part not in variants)
    return _Heading([f"{rest} {variant}".strip() for variant in variants], asides)


def _walk(
    node: ElementTree.Element, above: tuple[_Heading, ...] = ()
) -> Iterator[tuple[tuple[_Heading, ...], ElementTree.Element]]:
    for child in node.findall("term") if above else node.iter("mainTerm"):
        heading = _heading(child)
        if not _CM_DETAIL.match(heading.spellings[0]):
            yield (*above, heading), child
            yield from _walk(child, (*above, heading))


def _wording(path: tuple[_Heading, ...], random: Random, plainest: bool) -> str:
    """The index puts the noun first ("Failure, heart, congestive"); certifiers mostly put it last."""
    text = ""
    follows = False
    for heading in path:
        part = heading.spellings[0] if plainest else random.choice(heading.spellings)
        if heading.asides and not plainest and random.random() < 0.4:
            aside = random.choice(heading.asides)
            part = f"{part} {aside}" if _FOLLOWS_ITS_HEAD.match(aside) else f"{aside} {part}"
        follows = follows or bool(_FOLLOWS_ITS_HEAD.match(part))
        text = f"{text} {part}" if follows or (not plainest and random.random() < 0.35) else f"{part} {text}"
    return " ".join(text.split())


def _address(text: str) -> tuple[str, ...]:
    return tuple(part.strip().lower() for part in text.split(","))


def _index_terms(root: ElementTree.Element, code_set: CodeSet, random: Random) -> Iterator[Term]:
    entries = list(_walk(root))
    codes = {
        tuple(heading.spellings[0].lower() for heading in path): code
        for path, node in entries
        if (code := node.findtext("code"))
    }
    # "Bleeding, see also Hemorrhage" lets one stand for the other in all its entries.
    synonyms = defaultdict(list)
    for path, node in entries:
        target = node.findtext("see") or node.findtext("seeAlso") or ""
        if len(path) == 1 and target.istitle() and "," not in target and " " not in path[0].spellings[0]:
            synonyms[target].append(path[0].spellings[0])
    for path, node in entries:
        reference = node.findtext("see") or node.findtext("seeAlso") or ""
        cm_code = node.findtext("code") or codes.get(_address(reference))
        texts = [_wording(path, random, plainest=n == 0) for n in range(_WORDINGS)] if cm_code else []
        code = to_mortality(cm_code, texts[0], code_set) if cm_code else None
        if code is None or "T36" <= code < "T66":
            continue
        weight = (2.0, 1.3, 0.7, 0.35, 0.2)[min(len(path), 5) - 1] / _WORDINGS
        yield from (Term(text, (code,), weight) for text in texts)
        others = synonyms.get(path[0].spellings[0])
        if others and 1 < len(path) < 4:
            swapped = (_Heading(others, []), *path[1:])
            yield Term(_wording(swapped, random, plainest=False), (code,), weight / 2)


def _neoplasm_terms(root: ElementTree.Element, code_set: CodeSet, random: Random) -> Iterator[Term]:
    for path, node in _walk(root):
        for cell in node.findall("cell") if len(path) > 1 else ():
            weight, patterns = _NEOPLASM_COLUMNS.get(cell.get("col", ""), (0, ()))
            code = to_mortality(cell.text or "", "", code_set)
            for n in range(_WORDINGS) if code and patterns else ():
                text = random.choice(patterns).format(_wording(path[1:], random, plainest=n == 0))
                yield Term(text, (str(code),), weight / _WORDINGS / (len(path) - 1))


def _drug_terms(root: ElementTree.Element, code_set: CodeSet, random: Random) -> Iterator[Term]:
    for path, node in _walk(root):
        name = _wording(path, random, plainest=True)
        code = to_mortality(node.findtext("cell") or "", name, code_set)
        if code:
            yield from poisoning_terms(name, code, 1.5 / len(path) ** 2)


def _xml(archive: Path, name: str) -> ElementTree.Element:
    with zipfile.ZipFile(archive) as files:
        return ElementTree.fromstring(files.read(next(n for n in files.namelist() if re.search(name, n))))


@cache
def nchs_terms(folder: str | None) -> TermSource:
    """The code titles, index and tables in a folder of NCHS's files. No folder gives no terms."""

    def read(code_set: CodeSet) -> Iterator[Term]:
        if not folder or not code_set.current:
            return
        random = Random(0)
        index, tables = (find_file(Path(folder), name) for name in ("*Full_XML.zip", "*neoplasm.zip"))
        yield from nchs_titles(find_file(Path(folder), "allvalid*.csv"), code_set)
        yield from _index_terms(_xml(index, r"[_-]index.*xml"), code_set, random)
        yield from _index_terms(_xml(tables, r"eindex.*xml"), code_set, random)
        yield from _neoplasm_terms(_xml(tables, r"neoplasm.*xml"), code_set, random)
        yield from _drug_terms(_xml(tables, r"drug.*xml"), code_set, random)

    return read_once(read)
