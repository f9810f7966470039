"""Coding a stream of records in batches, shared out among processes."""

import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager
from itertools import islice
from threading import current_thread, main_thread
from typing import TYPE_CHECKING, Any

from .certificate import Certificate
from .coding import Coding
from .errors import Icd10Error
from .formats import Record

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
    waiting: deque[tuple[list[Record], Future[list[Coding]]]] = deque()
    pool, ready, helpers = None, None, 0
    with ExitStack() as stack:
        for count, batch in enumerate(iter(lambda: list(islice(remaining, BATCH)), [])):
            if count == (1 if jobs else _WORTH_SHARING) and (helpers := (jobs or _cores()) - 1):
                pool, ready = stack.enter_context(_workers(helpers, load))
            certificates = [record.certificate for record in batch]
            busy = sum(not future.done() for _, future in waiting)
            if pool and ready and (jobs or ready.done()) and busy < 2 * helpers:
                waiting.append((batch, pool.submit(_code, load, certificates)))
            else:
                done: Future[list[Coding]] = Future()
                done.set_result(coder.code(certificates))
                waiting.append((batch, done))
            while waiting and (waiting[0][1].done() or len(waiting) > 4 * (helpers + 1)):
                batch, future = waiting.popleft()
                yield from zip(batch, future.result())
        for batch, future in waiting:
            yield from zip(batch, future.result())


def _cores() -> int:
    from joblib import cpu_count  # which heeds a container's quota

    return min(int(cpu_count()), _MOST_JOBS)


@contextmanager
def _workers(count: int, load: Callable[[], "Coder"]) -> Iterator[tuple[Any, Future[list[Coding]]]]:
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


def _code(load: Callable[[], "Coder"], certificates: Sequence[Certificate]) -> list[Coding]:
    global _worker_coder
    _worker_coder = _worker_coder or load()
    return _worker_coder.code(certificates)
