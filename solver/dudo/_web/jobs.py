"""Answers are worked out in threads, so that a solve holds up neither the page nor another question."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future

MOST_JOBS = 16  # More would serve more browsers at once, each more slowly.
MOST_LONG_JOBS = 2  # those that report progress: a duel's round, or a review
_ABANDONED_SECONDS = 30.0  # with nobody asking, before work is dropped: less would punish a phone that dozes

Report = Callable[[str], None]


class BusyError(Exception):
    """No more work fits now. The same question may be asked again."""


class Job:
    def __init__(self) -> None:
        self.answer: Future[str] = Future()
        self.is_long: Future[None] = Future()  # done at the first news of progress
        self.progress: str | None = None
        self.began = self.asked = time.monotonic()


class Jobs:
    """The work under way. Everyone who asks the same question waits on one job."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, Job] = {}
        self._lock = threading.Lock()

    def find_or_start(self, question: Hashable, work: Callable[[Report], str]) -> Job:
        """The job for a question. `work` gets a function that takes news of its progress."""
        with self._lock:
            now = time.monotonic()
            for key, job in list(self._jobs.items()):
                if job.answer.done() and now - job.asked > _ABANDONED_SECONDS:
                    del self._jobs[key]
            if question not in self._jobs:
                if len(self._running()) >= MOST_JOBS:
                    raise BusyError
                job = self._jobs[question] = Job()
                # A daemon, so that Ctrl-C does not wait for a solve.
                threading.Thread(target=self._run, args=(job, work), daemon=True).start()
            self._jobs[question].asked = now
            return self._jobs[question]

    def forget(self, question: Hashable) -> None:
        """Drop a job whose answer has been given."""
        with self._lock:
            self._jobs.pop(question, None)

    def _running(self) -> list[Job]:
        return [job for job in self._jobs.values() if not job.answer.done()]

    def _run(self, job: Job, work: Callable[[Report], str]) -> None:
        def report(progress: str) -> None:
            with self._lock:
                others = sum(each is not job and each.progress is not None for each in self._running())
                if others >= MOST_LONG_JOBS or time.monotonic() - job.asked > _ABANDONED_SECONDS:
                    raise BusyError
                job.progress = progress
                if not job.is_long.done():
                    job.is_long.set_result(None)

        try:
            job.answer.set_result(work(report))
        except Exception as error:
            job.answer.set_exception(error)
