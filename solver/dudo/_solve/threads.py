"""Using several cores: threads for a solve, and a second process for Numba, which compiles one function at a time."""

import functools
import multiprocessing
import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import Any, TypeVar

import numba
from numba.core import event

Result = TypeVar("Result")


class ThreadPool(Executor):
    """Unlike the standard pool, this takes jobs after the main thread has ended. Its threads end when it is freed."""

    def __init__(self, threads: int) -> None:
        self._jobs: SimpleQueue[Any] = SimpleQueue()
        for _ in range(threads):
            threading.Thread(target=_serve, args=(self._jobs,), name="dudo", daemon=True).start()
            weakref.finalize(self, self._jobs.put, None)

    def submit(self, job: Callable[..., Result], /, *args: Any, **options: Any) -> Future[Result]:
        future: Future[Result] = Future()
        self._jobs.put((future, functools.partial(job, *args, **options)))
        return future

    def run_all(self, jobs: Sequence[Callable[[], Result]]) -> list[Result]:
        """The calling thread does the first job, and any that no other has begun by then."""
        futures = {index: self.submit(job) for index, job in enumerate(jobs) if index}
        results = {0: jobs[0]()}
        for index in reversed(futures):
            if futures[index].cancel():
                results[index] = jobs[index]()
        return [results[index] if index in results else futures[index].result() for index in range(len(jobs))]


def _serve(jobs: SimpleQueue[Any]) -> None:
    for future, job in iter(jobs.get, None):
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)
        del future, job  # They would keep the trees, and this pool, alive.


class _Starter(event.Listener):
    """Starts a script when Numba first compiles something, rather than loading it."""

    def __init__(self, script: str) -> None:
        is_worker = multiprocessing.parent_process() is not None  # The other cores are taken.
        self._wanted = numba.config.NUMBA_NUM_THREADS > 1 and not is_worker and not getattr(sys, "frozen", False)
        self._command = [sys.executable, "-P", "-c", script]
        self.process: subprocess.Popen[bytes] | None = None

    def on_start(self, _: event.Event) -> None:
        wanted, self._wanted = self._wanted, False
        if wanted:
            quiet, path = subprocess.DEVNULL, {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
            with suppress(OSError, TypeError):  # An embedded Python may have no program to run.
                self.process = subprocess.Popen(
                    self._command, env=os.environ | path, stdin=quiet, stdout=quiet, stderr=quiet
                )

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def running_beside_compiler(script: str) -> Iterator[None]:
    """If the block compiles, run a script that fills the kernel cache too, and wait for it. It may fail."""
    starter = _Starter(script)
    try:
        with event.install_listener("numba:compile", starter):
            yield
        if starter.process:
            starter.process.wait()
    finally:
        if starter.process:
            starter.process.kill()
            starter.process.wait()
