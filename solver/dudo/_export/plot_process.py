"""Draw a solve's convergence in a second process. Importing Matplotlib takes longer than solving a small game."""

from __future__ import annotations

import gc
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Self

from dudo._export.figures import figure_bytes
from dudo._storage.atomic import atomic_write

if TYPE_CHECKING:
    from dudo._policy.table import Curve


class PlotProcess:
    """Enter it before the solve, `draw` when the curve is known, and `save` when there is nothing else to do."""

    def __enter__(self) -> Self:
        self._process: subprocess.Popen[bytes] | None = None
        if "matplotlib" not in sys.modules and not getattr(sys, "frozen", False):
            path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
            with suppress(OSError, TypeError):  # An embedded Python may have no program to run.
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],
                    env=os.environ | path,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()

    def draw(self, curve: Curve, label: str, title: str) -> None:
        self._job = curve, label, title
        if self._process and self._process.stdin:
            with suppress(OSError):
                pickle.dump(self._job, self._process.stdin)
                self._process.stdin.flush()

    def save(self, path: Path) -> None:
        """Write the PNG. If the other process has failed, or Ctrl-C has ended it, this one draws."""
        image = b""
        if self._process and self._process.stdout:
            with suppress(EOFError, pickle.UnpicklingError):
                image = pickle.load(self._process.stdout)
        with atomic_write(path, "wb") as file:
            file.write(image or _png(*self._job))


def _png(curve: Curve, label: str, title: str) -> bytes:
    from dudo._export.convergence import convergence_figure

    return figure_bytes(convergence_figure([curve], [label], title), "png")


if __name__ == "__main__":
    gc.disable()  # This process is short, and Matplotlib makes many objects.
    import_module("dudo._export.convergence")  # and with it Matplotlib, while the solve runs
    pickle.dump(_png(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
    sys.stdout.flush()
