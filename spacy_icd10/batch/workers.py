"""Other processes that code batches of certificates.

A worker is a new Python that is spoken to through its standard input and output, and it ends the moment its
input closes. So none outlives a parent that is killed, which the pools of multiprocessing and loky do. Nor is
a loaded model forked, or the caller's script run again.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib import import_module
from math import ceil
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, Literal, cast

from ..errors import Icd10Error
from .loading import Model, Settings, load_coder

# The method of Coder that a batch of texts is given to.
Task = Literal["summarize", "code_texts"]

# The processes share out the cores, so threads within each would only get in one another's way.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_SHIPPED = ("en_icd10", "fr_icd10")


@contextmanager
def set_up_for_coding(model: Model) -> Iterator[None]:
    """For a process that is the command's own or a worker's. A caller's process is never touched."""
    if "numpy" not in sys.modules:  # which reads these when it is imported
        os.environ.update({name: os.environ.get(name, one) for name, one in ONE_THREAD.items()})
    # Thinc imports PyTorch wherever it is installed, which would double the time and memory of starting.
    if hides_torch := model in _SHIPPED and "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if hides_torch:
            del sys.modules["torch"]


def available_cores() -> int:
    """The cores that this process may use, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # there is no quota
        quota, period = map(int, _CPU_QUOTA.read_text().split())
        cores = min(cores, ceil(quota / period))
    return cores


class Worker:
    """One process. It starts to import spaCy at once, before it is told the options."""

    def __init__(self, model: str | Path) -> None:
        self._model = model
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({str(model)!r})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a traceback could quote a certificate
            env={**os.environ, **ONE_THREAD, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,  # Ctrl-C is for the parent, which then stops its workers
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._sent = self._answered = 0

    @property
    def is_ready(self) -> bool:
        return self._answered > 0

    @property
    def backlog(self) -> int:
        return self._sent - self._answered

    def load(self, overrides: Mapping[str, Sequence[str]] | None, settings: Settings) -> None:
        self._ask(self._model, None if overrides is None else dict(overrides), settings)

    def code(self, task: Task, texts: Sequence[str]) -> Future[list[Any]]:
        return self._ask(task, texts)

    def _ask(self, *request: object) -> Future[list[Any]]:
        self._sent += 1
        self._sender.submit(_send, self._requests, pickle.dumps(request))
        return self._receiver.submit(self._receive)

    def _receive(self) -> list[Any]:
        try:
            reply: list[Any] = pickle.load(self._replies)
        except (EOFError, pickle.UnpicklingError):
            raise Icd10Error("A worker process ended, perhaps for want of memory. Try --jobs 1.") from None
        self._answered += 1
        return reply

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._sender.shutdown(cancel_futures=True)
        self._receiver.shutdown(cancel_futures=True)
        self._replies.close()
        with suppress(OSError):  # over what it had not yet been sent
            self._requests.close()


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(message)
    pipe.flush()


def serve(name: str) -> None:
    """A worker's life. Threads tend its pipes, so that it never waits for the parent between batches."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a component prints must not be taken for a reply
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=[requests], daemon=True).start()
    sender = ThreadPoolExecutor(1)
    try:
        with set_up_for_coding(name):
            import_module(".coder", __package__)
            model, overrides, settings = requests.get()
            coder = load_coder(model, overrides, **settings)
            sender.submit(_send, replies, pickle.dumps([]))
            for task, texts in iter(requests.get, None):
                sender.submit(_send, replies, pickle.dumps(getattr(coder, task)(texts)))
    finally:
        os._exit(1)


def _listen(requests: SimpleQueue[Any]) -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
