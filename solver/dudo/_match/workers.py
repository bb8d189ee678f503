"""Run tasks here, on any executor or on a Dask cluster, and see each through whatever happens to the workers."""

import math
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from numba import config

from dudo._errors import DudoError
from dudo._match.task import LEAST_SECONDS, Task, TaskResult, run_task
from dudo._solve.driver import warm_up
from dudo._solve.threads import ThreadPool
from dudo._version import __version__

_ATTEMPTS = 3  # on the executor, before a round is solved here
_POLL_SECONDS = 0.5  # between reports of progress, while waiting for results
_LEAST_COMPILE_SECONDS = 0.01  # Anything shorter found the kernels ready.
# Past the time limit by this much, a worker is taken for lost. It leaves room for a first compile.
_OVERDUE_SECONDS = 120.0
_NO_WORKERS_SECONDS = 60.0  # to wait for an empty cluster to get a worker
_WIND_DOWN_SECONDS = 20.0  # to wait after Ctrl-C, for the rounds that are running
_CONNECT_SECONDS, _FIRST_WORKER_SECONDS = 5, 30  # Longer waits suit a slow cluster, and report a mistake later.


def cores() -> int:
    return int(config.NUMBA_NUM_THREADS)


class Workers:
    """Without an executor, a task runs in the caller's thread when its result is collected."""

    def __init__(self, executor: Any, size: int | None = None) -> None:
        if hasattr(executor, "get_executor"):  # A Dask client, whose own futures are of another kind.
            executor = executor.get_executor(pure=False)
        if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
            raise DudoError(f"executor must be a concurrent.futures executor or a Dask client, not {executor!r}")
        self._executor: Any = executor
        self._size = size
        self._running: dict[Future[TaskResult], tuple[Task, float]] = {}  # with the time at which it was sent
        self._here: list[Task] = []
        self._compiling = self._compiled_until = self._last_start = 0.0
        self._has_warned = False
        self._checked: set[str] | None = None  # The Dask workers that are known to have this version.
        self._last_staffed = time.monotonic()
        self.deadline = math.inf  # By `clock`.
        self.count()

    def clock(self) -> float:
        """Seconds, less those in which a worker or this process was compiling."""
        return time.monotonic() - self._compiling

    def warm_up(self) -> None:
        """Compile in this process, off the clock."""
        began = time.monotonic()
        warm_up(False)
        self._leave_out(began, time.monotonic() - began)

    @property
    def in_this_process(self) -> bool:
        # Not by ThreadPoolExecutor's class, which cannot be imported once the main thread has ended.
        return isinstance(self._executor, ThreadPool | None) or hasattr(self._executor, "_threads")

    @property
    def tasks(self) -> list[Task]:
        """Those started and not yet collected."""
        return [task for task, _ in self._running.values()] + self._here

    def count(self) -> int:
        """How many tasks can run at once. Executors have no public way to say, so this knows the usual ones."""
        if self._executor is None:
            return 1
        if client := getattr(self._executor, "_client", None):
            return max(1, self._dask_threads(client))
        return int(getattr(self._executor, "_max_workers", self._size or cores()))

    def start(self, task: Task) -> None:
        if self._executor is not None and task.attempt < _ATTEMPTS:
            try:
                # The executor runs rounds side by side, so each takes one core.
                sent = time.monotonic()
                self._running[self._executor.submit(run_task, replace(self._in_time(task), threads=1))] = task, sent
                self._last_start = self.clock()
                return
            except Exception as error:
                self._abandon(repr(error))
        self._here.append(task)

    def collect(self, report: Callable[[], None]) -> list[TaskResult]:
        """Wait a moment for results. A task that fails is tried again, and last of all here, where its error shows."""
        if self._here:
            began, result = time.monotonic(), run_task(self._in_time(self._here.pop(0)), report)
            self._leave_out(began, result.compiling)
            return [result]
        wait(self._running, _POLL_SECONDS, FIRST_COMPLETED)
        results = []
        for future in [future for future in self._running if future.done()]:
            if future not in self._running:
                continue  # The executor has just been abandoned.
            task, sent = self._running.pop(future)
            error = None if future.cancelled() else future.exception()
            if not future.cancelled() and error is None:
                results.append(future.result())
                self._leave_out(sent, results[-1].compiling)
            elif isinstance(error, DudoError | KeyboardInterrupt):
                raise error
            else:
                if isinstance(error, BrokenExecutor):
                    self._abandon(repr(error))
                elif task.attempt + 1 == _ATTEMPTS and not self._has_warned:
                    self._has_warned = True
                    cause = "it was cancelled" if error is None else repr(error)
                    _warn(
                        f"the round {task.seating} failed {_ATTEMPTS} times ({cause}): this process solves such rounds"
                    )
                self.start(replace(task, attempt=task.attempt + 1))
        if self._running and self.clock() > max(self.deadline, self._last_start) + _OVERDUE_SECONDS:
            self._abandon("no result came in time")
        return results

    def wind_down(self) -> list[TaskResult]:
        """Drop what has not begun, and give running tasks, which have been told to stop, a moment to hand in."""
        running, self._running, self._here, self._executor = self._running, {}, [], None
        done, late = wait(running, _WIND_DOWN_SECONDS)
        for future in late:
            future.cancel()
        return [future.result() for future in done if not future.cancelled() and future.exception() is None]

    def _in_time(self, task: Task) -> Task:
        if task.seconds is None:
            return task
        return replace(task, seconds=max(min(task.seconds, self.deadline - self.clock()), LEAST_SECONDS))

    def _leave_out(self, began: float, seconds: float) -> None:
        """Take a spell of compiling off the clock. Workers compile side by side, so an overlap counts once."""
        self._compiling += max(began + seconds - max(began, self._compiled_until), 0.0)
        if seconds > _LEAST_COMPILE_SECONDS:
            self._compiled_until = max(self._compiled_until, began + seconds)

    def _dask_threads(self, client: Any) -> int:
        """Also checks the workers that have joined, and gives up on a cluster that has had none for a while."""
        try:
            threads = client.nthreads()
            if self._checked is None or threads.keys() - self._checked:
                _check_versions(client, threads.keys() - (self._checked or set()))
                self._checked = set(threads)
        except Exception as error:  # Dask raises a bare Exception for a closed client.
            if self._checked is None and isinstance(error, DudoError):
                raise
            self._abandon(str(error) or repr(error))
            return 0
        if threads:
            self._last_staffed = time.monotonic()
        elif time.monotonic() - self._last_staffed > _NO_WORKERS_SECONDS:
            self._abandon(f"the cluster has had no workers for {_NO_WORKERS_SECONDS:g} s")
        return sum(threads.values())

    def _abandon(self, reason: str) -> None:
        _warn(f"the executor failed ({reason}): this process solves the rest")
        for future in self._running:
            future.cancel()
        self._here, self._running, self._executor = self.tasks, {}, None


def _warn(message: str) -> None:
    warnings.warn(message, RuntimeWarning, stacklevel=3)


@contextmanager
def dask_client(address: str) -> Iterator[Any]:
    """A client of the scheduler at `address`, once that has a worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise DudoError("a scheduler needs Dask: in a clone of dudo, pip install '.[dask]'") from error
    if not address.strip():
        raise DudoError("the scheduler's address is empty: give one such as tcp://10.0.0.5:8786")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise DudoError(f"cannot reach a Dask scheduler at {address}: no answer in {_CONNECT_SECONDS} s") from error
    except (ValueError, TypeError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        raise DudoError(f"cannot use {address} as a Dask scheduler's address: {reason}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError as error:
            raise DudoError(f"the Dask scheduler at {address} has no workers: run `dask worker {address}`") from error
        _check_versions(client, client.nthreads())
        yield client


def _check_versions(client: Any, workers: Iterable[str]) -> None:
    """Refuse a cluster whose scheduler, or one of whose `workers`, lacks this version of dudo."""

    def version() -> str | None:  # Nested, so that it is sent whole, to machines that may not have this module.
        from importlib import import_module

        try:
            return str(import_module("dudo").__version__)
        except (ImportError, AttributeError):
            return None

    found = {"the Dask scheduler": client.run_on_scheduler(version)}
    if addresses := list(workers):
        replies = client.run(version, workers=addresses, on_error="ignore")  # One may just have left.
        found |= {f"the Dask worker {address}": reply for address, reply in replies.items()}
    for machine, theirs in found.items():
        if theirs != __version__:
            problem = "cannot import dudo" if theirs is None else f"has dudo {theirs}"
            raise DudoError(f"{machine} {problem}: install version {__version__} on the scheduler and every worker")
