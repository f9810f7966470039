"""Coding a file: the calls behind `spacy-icd10 code`."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, Self, Unpack

from ..certificate import Certificate
from ..coding import Coding, named
from ..errors import InputError
from ..formats import FilePath, ReadOptions, Record, Records, open_records
from ..formats.clef import write_submission
from ..formats.corrections import Corrections
from ..formats.results import Decision, Layout, PlainResult, result_of
from ..formats.writers.blocks import Block, in_blocks
from ..formats.writers.fhir import write_fhir
from ..formats.writers.nchs import write_ije, write_trx
from ..formats.writing import TABLE_FORMATS, open_output, output_format, write_blocks
from .loading import DEFAULT_MODEL, Model, Overrides, Settings, load_coder, read_overrides
from .streams import BATCH, Kept, code_in_order, in_batches, plan_jobs, whole
from .workers import Task, Worker

if TYPE_CHECKING:
    from .coder import Coder

_CODED_RECORDS = {"ije": write_ije, "trx": write_trx, "fhir": write_fhir}
OUTPUT_FORMATS = (*TABLE_FORMATS, *_CODED_RECORDS, "docbin", "clef")


class _Counts(NamedTuple):
    certificates: int
    for_review: int


class Summary(_Counts):
    """A pair of counts. The `void` rows are among the certificates, and never for review."""

    void: int

    def __new__(cls, certificates: int, for_review: int, void: int = 0) -> Self:
        summary = super().__new__(cls, certificates, for_review)
        summary.void = void
        return summary


@dataclass
class CodedFile:
    """A file being coded. Iterate it, its `pairs`, its `batches` or its `uncoded` records, once."""

    coder: "Coder"
    records: Records  # for its columns and roles
    uncoded: Iterable[Record]
    workers: Sequence[Worker] = ()
    wait: bool = False  # for the workers to load

    def batches(self, task: Task, keep: Callable[[Record], Kept]) -> Iterator[tuple[list[Kept], list[Any]]]:
        """For each batch, what `keep` takes from its records, and what the coder's method `task` gives."""
        return code_in_order(in_batches(self.uncoded, keep), self.coder, task, self.workers, self.wait)

    @property
    def pairs(self) -> Iterator[tuple[Record, Coding]]:
        for records, plain in self.batches("code_texts", whole):
            yield from zip(records, map(named, plain))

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
    by_line: bool | None = None,
    **options: Unpack[ReadOptions],
) -> Iterator[CodedFile]:
    """Stream (id, Certificate, Coding) for each record of a file, in order and in bounded memory."""
    if jobs is not None and jobs < 1:
        raise InputError("The number of jobs must be at least 1.")
    settings = Settings(agreement=agreement, code_set=code_set, selector=selector, accept_level=accept_level)
    with open_records(path, by_line, **options) as records, ExitStack() as stack:
        records.describe()
        # Workers load a pipeline by name, so one that exists only in memory stays in this process.
        unread: Iterable[Record] = records
        workers = []
        if isinstance(model, str | Path):
            unread, processes = plan_jobs(records, jobs)
            workers = [stack.enter_context(closing(Worker(model))) for _ in range(processes - 1)]
        phrases = read_overrides(overrides, model, code_set)
        for worker in workers:
            worker.load(phrases, settings)
        coder = load_coder(model, phrases, **settings)
        if progress and sys.stderr.isatty():
            unread = stack.enter_context(closing(_with_progress(unread, records.table.share_read)))
        yield CodedFile(coder, records, unread, workers, wait=jobs is not None)


def _with_progress(
    records: Iterable[Record], share_read: Callable[[], float] | None
) -> Generator[Record, None, None]:
    """Draws a bar. The number of records is estimated from the bytes read so far."""
    from tqdm import tqdm

    with tqdm(desc="Coding", unit=" certificates", leave=False) as bar:
        for count, record in enumerate(records, 1):
            if count % BATCH == 0:
                if share_read and (share := share_read()):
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
    if long and kind not in TABLE_FORMATS:
        raise InputError(f"--long is for tables, not {kind}.")
    if corrections and kind in ("docbin", "clef"):
        raise InputError(f"--corrections is for tables and coded records, not {kind}.")
    inputs = [path, corrections, options.get("facts"), None if isinstance(overrides, Mapping) else overrides]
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
            jobs=1 if kind == "docbin" else jobs,
            progress=progress,
            **options,
        ) as coded,
    ):
        if kind == "docbin":
            return _write_docs(file, coded)
        run = _Run(coded, Corrections(corrections, coded.coder.code_set) if corrections else None)
        if kind == "clef":
            pairs = (
                pair for batch in run.batches(evidence=True) for pair in zip(batch.records, batch.codings)
            )
            write_submission(file, coded.records, pairs)
        elif kind in _CODED_RECORDS:
            outcomes = (
                each for batch in run.batches() for each in zip(batch.records, batch.results, batch.decisions)
            )
            _CODED_RECORDS[kind](file, coded.records, outcomes)
        else:
            table = coded.records.table
            layout = Layout(
                coded.coder.name,
                kind,
                long=long,
                overrides=overrides is not None,
                corrections=bool(corrections),
            )
            columns = [*layout.make_room(table.columns), *layout.types]
            types = [*(table.types or [str] * len(table.columns)), *layout.types.values()]
            blocks = run.long_blocks(layout) if long else run.blocks(layout)
            placed = partial(_with_results_at, table.results_at, len(table.columns))
            write_blocks(file, kind, placed(columns), map(placed, blocks), placed(types))
        return Summary(run.certificates, run.for_review, run.void)


def _with_results_at(place: int | None, width: int, columns: Sequence[Any]) -> Sequence[Any]:
    """Moves the columns that follow the input's `width` to their place among them."""
    return columns if place is None else [*columns[:place], *columns[width:], *columns[place:width]]


class _Batch(NamedTuple):
    records: Sequence[Record]
    results: Sequence[PlainResult]
    decisions: Sequence[Decision | None]
    codings: Sequence[Coding]  # only if evidence was asked for


@dataclass
class _Run:
    """One pass over a file, which merges the corrections and counts the results."""

    coded: CodedFile
    corrections: Corrections | None
    certificates: int = 0
    for_review: int = 0
    void: int = 0

    def batches(self, evidence: bool = False) -> Iterator[_Batch]:
        for records, results in self.coded.batches("code_texts" if evidence else "summarize", whole):
            codings = list(map(named, results)) if evidence else []
            if evidence:
                results = list(map(result_of, codings))
            decisions = (
                self.corrections.merge(records, results) if self.corrections else [None] * len(records)
            )
            self._count([record.cells for record in records], results)
            yield _Batch(records, results, decisions, codings)
        if self.corrections:
            self.corrections.finish()

    def blocks(self, layout: Layout) -> Iterator[Block]:
        if self.corrections:
            for records, results, decisions, _ in self.batches():
                yield [*zip(*[record.cells for record in records]), *layout.columns(results, decisions)]
            return
        # Python's collector passes over tuples of text, but would search whole records again and again.
        for rows, results in self.coded.batches("summarize", lambda record: tuple(record.cells)):
            self._count(rows, results)
            yield [*zip(*rows, strict=True), *layout.columns(results)]

    def long_blocks(self, layout: Layout) -> Iterator[Block]:
        return in_blocks(
            (*records[index].cells, *added)
            for records, results, decisions, codings in self.batches(evidence=True)
            for index, added in layout.long_rows(
                self.coded.records, self.certificates - len(records), records, codings, results, decisions
            )
        )

    def _count(self, rows: Sequence[Sequence[Any]], results: Sequence[PlainResult]) -> None:
        self.certificates += len(results)
        if "void" in (records := self.coded.records).roles:
            results = [result for cells, result in zip(rows, results) if not records.is_void(cells)]
            self.void += len(rows) - len(results)
        self.for_review += sum([1 for result in results if result[3]])


def _write_docs(file: BinaryIO, coded: CodedFile) -> Summary:
    from spacy.tokens import DocBin

    nlp = coded.coder.nlp
    docs = DocBin(store_user_data=True)
    for_review = void = 0
    for records, texts in in_batches(coded.uncoded, whole):
        for record, doc in zip(records, nlp.pipe(text[: nlp.max_length] for text in texts), strict=True):
            doc.user_data["id"] = record.id
            if reason := coded.records.void_reason(record):
                doc.user_data["void"] = reason
                void += 1
            else:
                for_review += bool(doc.has_extension("icd10_review") and doc._.icd10_review)
            docs.add(doc)
    file.write(docs.to_bytes())
    return Summary(len(docs), for_review, void)
