"""Call a function in a fresh process, on the present code or on the latest release from the git history."""

from __future__ import annotations

import io
import os
import pickle
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import dudo

T = TypeVar("T")

COMMIT = "38e4f0d"
ROOT = Path(__file__).parents[1]
PRESENT = ROOT / "solver"

_CHILD = """
import pathlib, pickle, sys
file = pathlib.Path(sys.argv[1])
file.write_bytes(pickle.dumps(pickle.loads(file.read_bytes())()))
"""


def release_source() -> Path:
    """The folder of the release's package. It is unpacked into build/ once, and keeps its compiled kernels there."""
    folder = ROOT / "build" / f"release-{COMMIT}"
    if not folder.exists():
        try:
            packed = subprocess.run(["git", "archive", f"{COMMIT}:solver"], cwd=ROOT, capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            raise SystemExit(
                f"cannot compare with the release: that needs git, and a clone whose history holds commit {COMMIT} "
                "(in a shallow clone, run `git fetch --unshallow`)"
            ) from None
        folder.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as aside:
            with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
                archive.extractall(Path(aside, "source"), filter="data")
            Path(aside, "source").rename(folder)
    return folder


def run_on(source: Path, function: Callable[[], T]) -> T:
    """What `function` returns in a fresh process that imports dudo from `source`.

    The function, usually a `functools.partial`, travels by pickle. To run on the release, its module may import only
    names that the release has, and it must return plain data. Its arguments may include games under preset rules.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "call.pickle")
        with path.open("wb") as file:
            _Pickler(file).dump(function)
        env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (source, ROOT)))}
        subprocess.run([sys.executable, "-c", _CHILD, path], env=env, check=True)
        return pickle.loads(path.read_bytes())


def beside_release(function: Callable[[], T], repeats: int = 1) -> tuple[list[T], list[T]]:
    """The results of `function` on the present code and on the release. They take turns, so drift falls on both."""
    release = release_source()
    pairs = [(run_on(PRESENT, function), run_on(release, function)) for _ in range(repeats)]
    return [present for present, _ in pairs], [released for _, released in pairs]


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Send a game as its arguments, because its private fields differ between versions."""
        if isinstance(value, dudo.Game):
            return dudo.Game, (value.dice, value.rules.name, value.faces, value.palifico)
        return NotImplemented
