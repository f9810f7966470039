"""Finding the three datasets, and their splits, in a folder of CLEF eHealth files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spacy_icd10.codes.code_set import get_code_set
from spacy_icd10.errors import InputError
from spacy_icd10.formats import Coded, clef

_DEV_CERTIFICATES = 666
# The French aligned files say their split only by the year of death.
_SPLIT_OF_YEAR = {"2013": "dev", "2014": "test"}
_SPLITS = {"train": "train", "training": "train", "dev": "dev", "development": "dev", "test": "test"}
_LANGUAGES = {"en": "en", "english": "en", "american": "en", "us": "en", "fr": "fr", "french": "fr"}


class Dataset(NamedTuple):
    language: str
    is_aligned: bool
    splits: dict[str, list[Coded]]  # train, dev and perhaps test
    test_file: Path | None
    dictionary: Path | None

    @property
    def name(self) -> str:
        return f"{self.language}-{'aligned' if self.is_aligned else 'raw'}"


def _words(path: Path, root: Path) -> list[str]:
    """The words of a file's name, then of its folders from the nearest."""
    parts = reversed(path.relative_to(root.parent).parts)
    return re.findall(r"[a-z]+", " ".join(parts).lower())


def _language(path: Path, root: Path) -> str:
    if path.name.lower().startswith(("american", "dictionnaire")):
        return "en" if path.name.lower().startswith("american") else "fr"
    return next((_LANGUAGES[word] for word in _words(path, root) if word in _LANGUAGES), "fr")


def _split(path: Path, root: Path) -> str:
    years = re.findall(r"\d{4}", path.name)
    if len(years) == 1 and years[0] in _SPLIT_OF_YEAR and not _SPLITS.keys() & _words(path, path):
        return _SPLIT_OF_YEAR[years[0]]
    return next((_SPLITS[word] for word in _words(path, root) if word in _SPLITS), "train")


def _document_order(record: Coded) -> tuple[int, str]:
    document = record.id.partition(":")[0]
    return len(document), document  # as numbers, where they are numbers


def _split_off_dev(records: list[Coded]) -> tuple[list[Coded], list[Coded]]:
    """LIMSI's English split: the last 666 certificates by DocID, or the last fifth of a smaller file."""
    documents = sorted(set(map(_document_order, records)))
    count = _DEV_CERTIFICATES if len(documents) > _DEV_CERTIFICATES else max(1, len(documents) // 5)
    train = [record for record in records if _document_order(record) < documents[-count]]
    return train, [record for record in records if _document_order(record) >= documents[-count]]


def find_datasets(folder: str) -> Iterator[Dataset]:
    root = Path(folder).resolve()
    if not folder or not root.is_dir():
        raise InputError(f"{folder!r} is not a folder. Name the CLEF corpus: --vars.corpus FOLDER")
    files = sorted(path for path in root.rglob("*") if path.suffix.lower() == ".csv" and path.name[0] != ".")
    any_code = get_code_set("custom")  # the corpora mix editions of ICD-10

    def find(start: str, language: str, split: str | None = None) -> Path | None:
        """Of a labelled and an unlabelled copy, or of several years' dictionaries, the largest."""
        found = [
            path
            for path in files
            if re.match(start, path.name, re.I)
            and _language(path, root) == language
            and split in (None, _split(path, root))
        ]
        return max(found, key=lambda path: path.stat().st_size, default=None)

    is_empty = True
    for language, is_aligned in (("fr", True), ("fr", False), ("en", False)):
        splits, paths = {}, {}
        for split in ("train", "dev", "test"):
            if path := find("AlignedCauses" if is_aligned else "CausesBrutes", language, split):
                paths[split] = path
                gold, ident = (find(start, language, split) for start in ("CausesCalculees", "Ident"))
                records = (
                    clef.read_aligned(path, any_code, True)
                    if is_aligned
                    else clef.read_raw(path, gold, ident, code_set=any_code)
                )
                splits[split] = list(records)
        if "train" in splits:
            if not any(record.codes for record in splits["train"]):
                raise InputError(f"{paths['train']}: no gold codes were found for this file.")
            if "dev" not in splits:
                splits["train"], splits["dev"] = _split_off_dev(splits["train"])
            is_empty = False
            yield Dataset(language, is_aligned, splits, paths.get("test"), find(".*diction", language))
    if is_empty:
        raise InputError(f"{folder}: no training file named AlignedCauses_*.csv or CausesBrutes_*.csv.")
