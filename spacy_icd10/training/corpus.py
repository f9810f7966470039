"""Coded certificates as the .spacy files that `spacy train` and `spacy evaluate` read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import spacy
from spacy.tokens import DocBin

from ..bridge.parsing import WHOLE
from ..codes.code_set import get_code_set
from ..errors import InputError
from ..formats import Coded, FilePath, ReadOptions, read_coded
from ..formats.writing import open_output
from ..models.alignment import align_lines
from ..pipeline.normalizer import Normalizer
from ..text.grammar import get_grammar
from ..text.words import term_key


def write_corpus(records: Iterable[Coded], output: FilePath, language: str = "en") -> int:
    """Writes a DocBin whose cats are the gold codes. Gives the number of certificates."""
    nlp = spacy.blank(language, config={"nlp": {"tokenizer": {"@tokenizers": "icd10.Tokenizer.v1"}}})
    docs = DocBin(attrs=["ORTH"], store_user_data=True)
    for record in records:
        doc = record.certificate.to_doc(nlp)
        doc.cats = dict.fromkeys(record.codes, 1.0)
        doc.user_data["id"] = record.id
        doc._.icd10_underlying = record.underlying
        docs.add(doc)
    Path(output).parent.mkdir(parents=True, exist_ok=True)
    with open_output(output) as file:
        file.write(docs.to_bytes())
    return len(docs)


def split_into_lines(records: Sequence[Coded], language: str = "en", code_set: str = "us") -> Iterator[Coded]:
    """Certificate-level labels as line-level ones, so that line-level models can train on raw data."""
    normalizer = spacy.blank(language).add_pipe(Normalizer.factory, config={"code_set": code_set})
    assert isinstance(normalizer, Normalizer)
    normalizer.unit = "certificate"
    rows = ((record.certificate.to_text(), record.codes, None, record.id) for record in records)
    labelled = list(normalizer.labelled(rows))
    lines = [[text for slot, _, text, _ in each.parsed.lines if slot != WHOLE] for each in labelled]
    words, whole = normalizer.grammar.words, normalizer.parser.splitter.whole
    keys = [[term_key(words(whole(text))) for text in own] for own in lines]
    for record, own, aligned in zip(records, lines, align_lines(keys, [each.codes for each in labelled])):
        about = replace(record.certificate, part1=(), part2="", injury="", intervals=())
        for number, (text, codes) in enumerate(zip(own, aligned), 1):
            yield Coded(f"{record.id}:{number}", replace(about, part1=[text]), codes, None)


def convert(
    source: FilePath,
    output: FilePath,
    *,
    language: str = "en",
    code_set: str = "",
    align: bool = False,
    **options: Unpack[ReadOptions],
) -> int:
    """A coded file as a training corpus. With `align`, each line becomes an example of its own."""
    get_grammar(language)  # names the languages, if this is not one
    if Path(output).exists() and Path(source).exists() and Path(output).samefile(source):
        raise InputError(f"{output}: this is the input file. Name another output.")
    code_set = code_set or ("us" if language == "en" else "who")
    records = list(read_coded(source, get_code_set(code_set), **options))
    if not any(record.codes or record.underlying for record in records):
        raise InputError(f"{source}: no row has a code.")
    return write_corpus(split_into_lines(records, language, code_set) if align else records, output, language)
