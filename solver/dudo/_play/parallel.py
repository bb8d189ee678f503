"""Matches or moves side by side, on every core."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from queue import SimpleQueue
from typing import Any, TypeVar

import loky
import psutil

from dudo._match import Match
from dudo._opponents.baselines import Baseline
from dudo._opponents.kinds import Policy
from dudo._opponents.style import Style
from dudo._policy.solution import Solution
from dudo._policy.strategy import Strategy
from dudo._solve.limits import check_count
from dudo._storage.loading import LoadedStrategy

Result = TypeVar("Result")

# A process takes seconds to load the kernels, so it is started only if more work than this is left.
_WORTH_A_PROCESS_SECONDS = 5.0
_BYTES_A_PROCESS = 800_000_000  # with its solved spots and unpacked tables
_IDLE_SECONDS = 60  # after which a process ends, even if its parent was killed
_STATELESS = str | os.PathLike | Style | Baseline | Strategy | Solution | Match | LoadedStrategy

_work_of_this_process: Callable[[int], Any]


def count_workers(workers: int | None, policies: Iterable[Policy]) -> int:
    """One for each core by default. A user's own code may keep state, so with any of that there is only one."""
    if workers is None:
        is_a_worker = multiprocessing.parent_process() is not None  # The other cores are taken.
        fit = psutil.virtual_memory().available // _BYTES_A_PROCESS
        workers = 1 if is_a_worker else max(min(loky.cpu_count(), fit), 1)
    workers = check_count("workers", workers)
    return workers if all(isinstance(policy, _STATELESS) for policy in policies) else 1


def share_out(
    work: Callable[[int], Result], jobs: int, workers: int, in_processes: bool = False
) -> Iterator[tuple[int, Result]]:
    """Each number below `jobs` with its result, as they finish. The caller's thread is one of the workers.

    Threads start at once and share what has been solved, but only the kernels run side by side. Processes also run
    Python side by side. A job that fails in a helper is done again by the caller, where its error shows.
    """
    waiting, left = iter(range(jobs)), jobs
    began = None
    for job in waiting:  # alone at first, so that the kernels are compiled once
        yield job, work(job)
        left, began = left - 1, began or time.monotonic()
        seconds_left = (time.monotonic() - began) / max(job, 1) * left
        if workers > 1 and (not in_processes or seconds_left >= _WORTH_A_PROCESS_SECONDS):
            break
    if (helpers := min(workers, left) - 1) < 1:
        yield from ((job, work(job)) for job in waiting)
        return

    finished: SimpleQueue[tuple[int, list[Result]]] = SimpleQueue()  # the list is empty if the job failed
    stop = threading.Event()

    def help_out(run: Callable[[int], Result]) -> None:
        while not stop.is_set() and (job := next(waiting, None)) is not None:
            try:
                finished.put((job, [run(job)]))
            except BaseException:
                finished.put((job, []))
                return

    with _processes(work, helpers) if in_processes else nullcontext(work) as run:
        try:
            for _ in range(helpers):
                threading.Thread(target=help_out, args=(run,), name="dudo", daemon=True).start()
            for _ in range(left):
                own = next(waiting, None) if finished.empty() else None
                job, results = finished.get() if own is None else (own, [])
                yield job, results[0] if results else work(job)
        finally:
            stop.set()


@contextmanager
def _processes(work: Callable[[int], Result], count: int) -> Iterator[Callable[[int], Result]]:
    """`work`, done in other processes. Unlike the standard library's, they do not run the user's script again."""
    pool = loky.ProcessPoolExecutor(count, timeout=_IDLE_SECONDS, initializer=_start_process, initargs=(work,))

    def run(job: int) -> Result:
        if hasattr(signal, "pthread_sigmask"):  # A new process inherits this, so Ctrl-C cannot catch it starting.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        return pool.submit(_do, job).result()

    try:
        yield run
    finally:
        pool.shutdown(kill_workers=True)


def _start_process(work: Callable[[int], Any]) -> None:
    global _work_of_this_process
    _work_of_this_process = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends this process


def _do(job: int) -> Any:
    return _work_of_this_process(job)
