"""Matches or moves side by side, on every core."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.pool import ThreadPool
from typing import Any, TypeVar

import loky
import psutil

from dudo._errors import DudoError
from dudo._match.match import Match
from dudo._opponents.baselines import Baseline
from dudo._opponents.style import Style
from dudo._policy.solution import Solution
from dudo._policy.strategy import Strategy
from dudo._solve.limits import check_count
from dudo._storage.loading import LoadedStrategy

Result = TypeVar("Result")

_WORTH_PROCESSES_SECONDS = 8.0  # A process takes seconds to load the kernels, so less work than this is not shared.
_SECONDS_A_BATCH = 0.1  # Longer batches cost less to hand out, but show progress more seldom.
_BYTES_A_PROCESS = 800_000_000  # with its solved spots and unpacked tables
_IDLE_SECONDS = 60  # after which a process ends, even if its parent was killed
_STATELESS = str | os.PathLike | Style | Baseline | Strategy | Solution | Match | LoadedStrategy

_work_of_this_process: Callable[[int], Any]


def count_workers(workers: int | None, policies: Iterable[object]) -> int:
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
    """Each number below `jobs` with its result, in order.

    Threads start at once and share what has been solved, but only the kernels run side by side. Processes also run
    Python side by side.
    """
    began = 0.0
    for job in range(jobs):  # alone at first, so that the kernels are compiled once and the jobs can be timed
        yield job, work(job)
        began, rest = began or time.monotonic(), range(job + 1, jobs)
        seconds_each = (time.monotonic() - began) / max(job, 1)
        if min(workers, len(rest)) > 1 and not in_processes:
            with ThreadPool(min(workers, len(rest))) as threads:
                yield from zip(rest, threads.imap(work, rest), strict=True)
            return
        if min(workers, len(rest)) > 1 and seconds_each * len(rest) >= _WORTH_PROCESSES_SECONDS:
            batch = max(1, min(int(_SECONDS_A_BATCH / (seconds_each or 1)), len(rest) // workers))
            yield from zip(rest, _in_processes(work, rest, min(workers, len(rest)), batch), strict=True)
            return


def _in_processes(work: Callable[[int], Result], jobs: range, count: int, batch: int) -> Iterator[Result]:
    """Unlike the standard library's processes, loky's do not run the user's script again."""
    pool = loky.ProcessPoolExecutor(count, timeout=_IDLE_SECONDS, initializer=_start_process, initargs=(work,))
    try:
        # The processes inherit the mask of the thread that starts them, so Ctrl-C cannot catch one starting.
        with ThreadPool(1, _block_interrupts) as starter:
            results = starter.apply(pool.map, (_do, jobs), {"chunksize": batch})
        yield from results
    except loky.BrokenProcessPool:
        raise DudoError("a worker process was ended, perhaps for lack of memory: try fewer workers") from None
    finally:
        pool.shutdown(kill_workers=True)


def _block_interrupts() -> None:
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _start_process(work: Callable[[int], Any]) -> None:
    global _work_of_this_process
    _work_of_this_process = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends this process


def _do(job: int) -> Any:
    return _work_of_this_process(job)
