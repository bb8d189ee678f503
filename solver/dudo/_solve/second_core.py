"""Compiling on two cores. Numba compiles one function at a time, so that takes a second process."""

from __future__ import annotations

import multiprocessing
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numba
from numba.core import event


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
