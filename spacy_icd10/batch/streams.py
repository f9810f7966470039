"""Coding a stream of records in batches, in order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

from ..certificate import MAX_LENGTH
from ..formats import Record
from ..formats.table import MOST_SIZE, row_size
from .workers import Task, Worker, available_cores

if TYPE_CHECKING:
    from .coder import Coder

Kept = TypeVar("Kept")

BATCH = 1000
# The memory that coding takes follows a batch's text.
BATCH_TEXT = 250_000  # characters

# Below this many batches, a worker would spend longer loading the model than it saves.
_WORTH_SHARING = 10
# This process reads and writes every row, so it cannot keep more than these busy.
_MOST_JOBS = 8
# So many batches keep a worker busy while this process codes and writes one of its own.
_BACKLOG = 3


def whole(record: Record) -> Record:
    return record


def in_batches(
    records: Iterable[Record], keep: Callable[[Record], Kept], holds_cells: bool = True
) -> Iterator[tuple[list[Kept], list[str]]]:
    """For each batch, what `keep` takes from its records, and the text of its certificates.

    If what is kept `holds_cells`, their size bounds the batch too.
    """
    kept: list[Kept] = []
    texts: list[str] = []
    length = size = 0
    for record in records:
        kept.append(keep(record))
        texts.append(text := record.certificate.to_text()[: MAX_LENGTH + 1])
        length += len(text)
        if holds_cells:
            size += row_size(record.cells)
        if len(texts) >= BATCH or length >= BATCH_TEXT or size >= MOST_SIZE:
            yield kept, texts
            kept, texts, length, size = [], [], 0, 0
    if texts:
        yield kept, texts


def plan_jobs(records: Iterable[Record], jobs: int | None) -> tuple[Iterator[Record], int]:
    """The same records, and how many processes should code them. This reads the first few batches."""
    remaining = iter(records)
    wanted = jobs or min(available_cores(), _MOST_JOBS)
    if wanted == 1:
        return remaining, 1
    enough = 2 if jobs else _WORTH_SHARING
    first: list[Record] = []
    for number, (batch, _) in enumerate(in_batches(remaining, whole), 1):
        first += batch
        if row_size(batch[-1].cells) >= MOST_SIZE:  # ten such batches would not fit in memory
            break
        if number == enough:
            return chain(iter(first), remaining), wanted
    return chain(iter(first), remaining), 1


def code_in_order(
    batches: Iterable[tuple[Kept, list[str]]],
    coder: "Coder",
    task: Task,
    workers: Sequence[Worker] = (),
    wait: bool = False,
) -> Iterator[tuple[Kept, list[Any]]]:
    """Each batch with its results. This process codes those that no worker is free for.

    With `wait`, workers get batches while they are still loading.
    """
    waiting: deque[tuple[Kept, Future[list[Any]]]] = deque()
    for kept, texts in batches:
        free = [worker for worker in workers if (wait or worker.is_ready) and worker.backlog < _BACKLOG]
        if free:
            results = min(free, key=lambda worker: worker.backlog).code(task, texts)
        else:
            results = Future()
            results.set_result(getattr(coder, task)(texts))
        waiting.append((kept, results))
        most = (
            _BACKLOG * (len(workers) + 2) if len(texts) > 1 else 1
        )  # one row fills a batch if it is enormous
        while waiting and (waiting[0][1].done() or len(waiting) > most):
            kept, results = waiting.popleft()
            yield kept, results.result()
    for kept, results in waiting:
        yield kept, results.result()
