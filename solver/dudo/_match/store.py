"""The folder that holds a match while it is solved. It keeps the rounds out of memory, and it is the checkpoint.

checkpoint.npz          which match this is
running                 a token of the latest run, and whether that has stopped
rounds/5v4.npz          the best strategy so far for each table
solving/5v4.npz         the engine's checkpoint of a longer solve, beside the payoffs that it was given
"""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dudo._errors import DudoError
from dudo._game.game import Game, game_from_dict
from dudo._match.seating import Seating
from dudo._match.values import BinaryBounds, RoundResult
from dudo._policy.solution import Solution
from dudo._storage.archive import read_archive, refusing_damage, write_archive
from dudo._storage.atomic import atomic_write, check_writable, explain, only_run, temporary_folder
from dudo._storage.solution import unpack_solution

_IDENTITY, _RUNNING, _ROUNDS, _SOLVING = "checkpoint.npz", "running", "rounds", "solving"
_IDENTITY_KIND, _ROUND_KIND, _PAYOFFS_KIND = "match checkpoint", "round of a match", "list of payoffs"
_ALIGNMENT = 64  # bytes, as of the arrays within a solution file


class Problem(NamedTuple):
    """What a round is solved for. It must stay the same for the engine to continue from its checkpoint."""

    payoffs: np.ndarray  # [outcome, seat]
    tree: str


@dataclass(frozen=True)
class RoundFiles:
    """A worker's view of the folder, for one round."""

    folder: Path
    name: str
    token: str

    @property
    def checkpoint(self) -> Path:
        return self.folder / _SOLVING / f"{self.name}.npz"

    @property
    def _payoffs(self) -> Path:
        return self.folder / _SOLVING / f"{self.name}-payoffs.npz"

    def is_shared(self) -> bool:
        """Whether this is the run's own folder. Another machine may have nothing at its path, or an old one."""
        return self._status().startswith(self.token)

    def run_has_stopped(self) -> bool:
        return self._status() != self.token

    def _status(self) -> str:
        try:
            return (self.folder / _RUNNING).read_text(errors="replace")
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return ""

    def earlier(self) -> Problem | None:
        """The problem of the solve that can be continued, if there is one."""
        if not (self.checkpoint.exists() and self._payoffs.exists()):
            return None
        _, meta, arrays = read_archive(self._payoffs, _PAYOFFS_KIND)
        with refusing_damage(self._payoffs):
            return Problem(arrays["payoffs"], meta["tree"])

    def start_over(self, problem: Problem) -> None:
        self.checkpoint.unlink(missing_ok=True)
        write_archive(self._payoffs, _PAYOFFS_KIND, {"tree": problem.tree}, {"payoffs": problem.payoffs})


class CheckpointStore:
    def __init__(self, folder: Path, match: Game, resumable: bool) -> None:
        """Take the folder for a new run, unless it is another match's."""
        self.folder, self.resumable, self._match, self._token = folder, resumable, match, os.urandom(8).hex()
        identity = folder / _IDENTITY
        if identity.exists():
            with refusing_damage(identity):
                self._check_match(folder, read_archive(identity, _IDENTITY_KIND)[1]["match"])
        else:
            write_archive(identity, _IDENTITY_KIND, {"match": self._match.to_dict()}, {})
        for leftover in folder.rglob(".*.partial"):
            with suppress(OSError):
                leftover.unlink()
        with atomic_write(folder / _RUNNING) as file:
            file.write(self._token)

    def files(self, seating: Seating) -> RoundFiles:
        return RoundFiles(self.folder, seating.name, self._token)

    def save(self, seating: Seating, solved: RoundResult, packed: np.ndarray) -> None:
        meta: dict[str, object] = {"match": self._match.to_dict(), "table": seating.name, "duel": solved.binary}
        meta |= {"seconds": solved.seconds, "iterations": solved.iterations}
        write_archive(self._path(seating), _ROUND_KIND, meta, {"chances": solved.chances, "solution": packed})

    def load(self, seating: Seating, outcomes: int) -> RoundResult | None:
        """A round from an earlier run, checked from end to end."""
        path = self._path(seating)
        if not path.exists():
            return None
        _, meta, arrays = read_archive(path, _ROUND_KIND)
        with refusing_damage(path):
            self._check_match(path, meta["match"])
            game = unpack_solution(arrays["solution"], path, check=True).game
            if meta["table"] != seating.name or game != seating.game(self._match):
                raise DudoError(f"{path} holds the round of another table")
            chances, binary = arrays["chances"].reshape(outcomes), meta["duel"] and BinaryBounds(*meta["duel"])
            return RoundResult(chances, float(meta["seconds"]), int(meta["iterations"]), binary)

    def was_cut_off(self, seating: Seating) -> bool:
        """Whether an earlier run left work on this round that never reached the stored strategy."""
        checkpoint, stored = self.files(seating).checkpoint, self._path(seating)
        return checkpoint.exists() and (not stored.exists() or stored.stat().st_mtime < checkpoint.stat().st_mtime)

    def packed(self, seating: Seating) -> np.ndarray:
        return read_archive(self._path(seating), _ROUND_KIND, lazy=True, check=False)[2]["solution"]

    def solution(self, seating: Seating) -> Solution:
        return unpack_solution(self.packed(seating), self._path(seating))

    def gather(self, seatings: Sequence[Seating]) -> list[np.ndarray]:
        """Each round's solution file, in memory that is read from disk as needed and outlives the folder.

        They are copied into one file first, because every mapped file stays open, and a match may have thousands.
        """
        places = []
        try:
            with tempfile.TemporaryFile(dir=self.folder) as file:
                for seating in seatings:
                    start = file.seek(-file.tell() % _ALIGNMENT, os.SEEK_CUR)
                    places.append(slice(start, start + file.write(self.packed(seating).data)))
                whole = np.asarray(np.memmap(file, mode="r+"))
        except OSError as error:
            raise DudoError(f"cannot write in {self.folder}: {explain(error)}") from error
        return [whole[place] for place in places]

    def stop_workers(self) -> None:
        # Appended, which needs no new block on a full disk.
        with suppress(OSError), open(self.folder / _RUNNING, "a") as file:
            file.write(" stopped")

    def _check_match(self, place: Path, stored: dict[str, object]) -> None:
        other = game_from_dict(stored)
        if other != self._match:
            raise DudoError(f"{place} is a checkpoint of the match from {other}, not {self._match}")

    def _path(self, seating: Seating) -> Path:
        return self.folder / _ROUNDS / f"{seating.name}.npz"


@contextmanager
def open_store(folder: str | os.PathLike[str] | None, match: Game) -> Iterator[CheckpointStore]:
    """The store in `folder`, which one run may use at a time, or else in a temporary folder."""
    with ExitStack() as stack:
        if folder is None:
            path = stack.enter_context(temporary_folder("dudo-rounds-", Path(tempfile.gettempdir())))
        else:
            check_writable(folder)
            path = Path(folder).absolute()
            stack.enter_context(only_run(path))
        store = CheckpointStore(path, match, resumable=folder is not None)
        stack.callback(store.stop_workers)
        yield store


def clear_store(folder: Path) -> None:
    """Forget the match in a checkpoint folder, and touch no other file."""
    if folder.is_dir():
        with only_run(folder):
            for path in [*folder.glob(f"{_SOLVING}/*.npz"), *folder.glob(f"{_ROUNDS}/*.npz"), folder / _IDENTITY]:
                path.unlink(missing_ok=True)
