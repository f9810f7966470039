"""Coding a file: the calls behind `spacy-icd10 code`."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, Unpack

from tqdm import tqdm

from ..certificate import Certificate
from ..coding import Coding
from ..errors import InputError
from ..formats import FilePath, ReadOptions, Record, Records, open_records
from ..formats.clef import write_submission
from ..formats.corrections import Corrections
from ..formats.results import Layout
from ..formats.writing import TABLE_FORMATS, open_output, output_format, write_table
from .loading import DEFAULT_MODEL, Model, Overrides, load_coder, read_overrides
from .workers import BATCH, code_in_order

if TYPE_CHECKING:
    from spacy.language import Language

    from .coder import Coder

OUTPUT_FORMATS = (*TABLE_FORMATS, "docbin", "clef")


class Summary(NamedTuple):
    certificates: int
    for_review: int


@dataclass
class CodedFile:
    """A file being coded. Iterate it, its `pairs` or its `uncoded` records, once."""

    coder: "Coder"
    records: Records  # for its columns and roles
    uncoded: Iterable[Record]
    pairs: Iterable[tuple[Record, Coding]]

    def __iter__(self) -> Iterator[tuple[str, Certificate, Coding]]:
        return ((record.id, record.certificate, coding) for record, coding in self.pairs)


@contextmanager
def open_coded(
    path: FilePath,
    *,
    model: Model = DEFAULT_MODEL,
    overrides: Overrides | None = None,
    agreement: float | None = None,
    code_set: str | None = None,
    selector: str | None = None,
    accept_level: str | None = None,
    jobs: int | None = None,
    progress: bool = False,
    **options: Unpack[ReadOptions],
) -> Iterator[CodedFile]:
    """Stream (id, Certificate, Coding) for each record of a file, in order and in bounded memory."""
    if jobs is not None and jobs < 1:
        raise InputError("The number of jobs must be at least 1.")
    with open_records(path, **options) as records:
        records.describe()
        load = partial(
            load_coder,
            model,
            read_overrides(overrides, model),
            agreement=agreement,
            code_set=code_set,
            selector=selector,
            accept_level=accept_level,
        )
        coder = load()
        # Workers load a pipeline by name, so one that exists only in memory stays in this process.
        jobs = jobs if isinstance(model, str | Path) else 1
        with (
            closing(_with_progress(records, progress)) as unread,
            closing(code_in_order(unread, coder, load, jobs)) as pairs,
        ):
            yield CodedFile(coder, records, unread, pairs)


def _with_progress(records: Records, shown: bool) -> Generator[Record, None, None]:
    """Draws a bar on a terminal. The number of records is estimated from the bytes read so far."""
    with tqdm(desc="Coding", unit=" certificates", leave=False, disable=None if shown else True) as bar:
        for count, record in enumerate(records, 1):
            if count % BATCH == 0:
                if records.table.share_read and (share := records.table.share_read()):
                    bar.total = round(count / share)
                bar.update(BATCH)
            yield record


def code_file(
    path: FilePath,
    output: FilePath | None = None,
    *,
    to: str | None = None,
    model: Model = DEFAULT_MODEL,
    long: bool = False,
    overrides: Overrides | None = None,
    agreement: float | None = None,
    code_set: str | None = None,
    selector: str | None = None,
    accept_level: str | None = None,
    corrections: FilePath | None = None,
    jobs: int | None = None,
    progress: bool = False,
    **options: Unpack[ReadOptions],
) -> Summary:
    """Code a file ("-" is standard input) into `output`, or standard output, in the format `to`."""
    kind = output_format(output, to, OUTPUT_FORMATS)
    if kind not in TABLE_FORMATS and (long or corrections):
        raise InputError(f"--long and --corrections are for tables, not {kind}.")
    inputs = [path, corrections, None if isinstance(overrides, Mapping) else overrides]
    with (
        open_output(output, inputs) as file,
        open_coded(
            path,
            model=model,
            overrides=overrides,
            agreement=agreement,
            code_set=code_set,
            selector=selector,
            accept_level=accept_level,
            jobs=jobs,
            progress=progress,
            **options,
        ) as coded,
    ):
        if kind == "docbin":
            return _write_docs(file, coded.coder.nlp, coded.uncoded)
        certificates = for_review = 0

        def decided() -> Iterator[tuple[Record, Coding, str | None]]:
            nonlocal certificates, for_review
            for result in results:
                certificates += 1
                for_review += bool(result[1].review)
                yield result

        results: Iterator[tuple[Record, Coding, str | None]] = (
            Corrections(corrections, coded.coder.code_set).merge(coded.pairs)
            if corrections
            else ((record, coding, None) for record, coding in coded.pairs)
        )
        if kind == "clef":
            write_submission(file, coded.records, ((record, coding) for record, coding, _ in decided()))
        else:
            table = coded.records.table
            layout = Layout(
                coded.coder.name,
                long=long,
                overrides=overrides is not None,
                corrections=bool(corrections),
                keys=kind == "jsonl",
            )
            rows = (
                [*record.cells, *added]
                for position, (record, coding, decision) in enumerate(decided(), 1)
                for added in layout.rows(position, coding, decision)
            )
            types = [*(table.types or [str] * len(table.columns)), *layout.types.values()]
            write_table(file, kind, [*layout.make_room(table.columns), *layout.types], rows, types)
        return Summary(certificates, for_review)


def _write_docs(file: BinaryIO, nlp: "Language", records: Iterable[Record]) -> Summary:
    from spacy.tokens import DocBin

    docs = DocBin(store_user_data=True)
    for_review = 0
    texts = ((record.certificate.to_text()[: nlp.max_length], record.id) for record in records)
    for doc, record_id in nlp.pipe(texts, as_tuples=True):
        doc.user_data["id"] = record_id
        for_review += bool(doc.has_extension("icd10_review") and doc._.icd10_review)
        docs.add(doc)
    file.write(docs.to_bytes())
    return Summary(len(docs), for_review)
