"""Coding a stream of records in batches, shared out among processes."""

import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import chain, islice
from threading import current_thread, main_thread
from typing import TYPE_CHECKING, Any

from ..coding import Coding, PlainCoding, named
from ..errors import Icd10Error
from ..formats import Record

if TYPE_CHECKING:
    from .coder import Coder

BATCH = 2000
# Below this many batches, a worker would spend longer loading the model than it saves.
_WORTH_SHARING = 5
# This process reads and writes every row, so it cannot keep more than these busy.
_MOST_JOBS = 8

_worker_coder: "Coder | None" = None


def code_in_order(
    records: Iterable[Record], coder: "Coder", load: Callable[[], "Coder"], jobs: int | None
) -> Generator[tuple[Record, Coding], None, None]:
    """Each record with its coding. This process is one of the `jobs`; `load` gives the others a coder.

    With `jobs` None, a large input uses the available cores.
    """
    remaining = iter(records)
    batches = iter(lambda: list(islice(remaining, BATCH)), [])
    worth_sharing = 2 if jobs else _WORTH_SHARING
    first = [] if jobs == 1 else list(islice(batches, worth_sharing))
    helpers = (jobs or _cores()) - 1 if len(first) == worth_sharing else 0
    waiting: deque[tuple[list[Record], Future[list[PlainCoding]]]] = deque()
    with _workers(helpers, load) if helpers else nullcontext((None, None)) as (pool, ready):
        for batch in chain(first, batches):
            texts = [record.certificate.to_text() for record in batch]
            busy = sum(not future.done() for _, future in waiting)
            if pool and ready and (jobs or ready.done()) and busy < 2 * helpers:
                waiting.append((batch, pool.submit(_code, load, texts)))
            else:
                done: Future[list[PlainCoding]] = Future()
                done.set_result(coder.code_texts(texts))
                waiting.append((batch, done))
            while waiting and (waiting[0][1].done() or len(waiting) > 4 * (helpers + 1)):
                batch, future = waiting.popleft()
                yield from zip(batch, map(named, future.result()))
        for batch, future in waiting:
            yield from zip(batch, map(named, future.result()))


def _cores() -> int:
    from joblib import cpu_count  # which heeds a container's quota

    return min(int(cpu_count()), _MOST_JOBS)


@contextmanager
def _workers(count: int, load: Callable[[], "Coder"]) -> Iterator[tuple[Any, Future[list[PlainCoding]]]]:
    """A pool, and a task that ends when a worker has its model."""
    # Unlike multiprocessing, loky neither forks a loaded model's threads nor reruns the caller's script.
    from joblib.externals.loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(count, env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
    try:
        with _ignoring_interrupts():
            ready = pool.submit(_code, load, [])
        yield pool, ready
    except BrokenExecutor:
        raise Icd10Error("A worker process ended, perhaps for want of memory. Try --jobs 1.") from None
    finally:
        pool.shutdown(kill_workers=True)


@contextmanager
def _ignoring_interrupts() -> Iterator[None]:
    """Processes started here ignore Ctrl-C, and leave it to their parent to stop them."""
    with ExitStack() as stack:
        if current_thread() is main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


def _code(load: Callable[[], "Coder"], texts: Sequence[str]) -> list[PlainCoding]:
    global _worker_coder
    _worker_coder = _worker_coder or load()
    return _worker_coder.code_texts(texts)
