"""Replace a set of files in a folder together, so that an old result and a new one are never mixed."""

from __future__ import annotations

import errno
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from dudo._errors import DudoError
from dudo._storage.atomic import check_writable

_NO_LOCKS = (errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS)


def check_replaceable(folder: Path, names: Sequence[str]) -> None:
    """Find out before a long run whether `replacing_together` will be able to put these files in the folder."""
    check_writable(folder)
    for name in names:
        if (folder / name).is_dir():
            raise DudoError(f"cannot write {folder / name}: it is a folder")


@contextmanager
def replacing_together(folder: Path, names: Sequence[str]) -> Iterator[Path]:
    """Yield an empty folder to write in. If the block succeeds, its files take the place of all of `names`.

    Any of `names` that was not written again is removed. Other files in `folder` are left alone.
    """
    with temporary_folder(".writing-", folder) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        old.mkdir()
        try:
            yield new
        except DudoError as error:
            raise DudoError(str(error).replace(str(new), str(folder))) from error
        # Everything old leaves before anything new arrives, so even a kill between renames mixes nothing.
        moves = [(folder / name, old / name) for name in names if os.path.lexists(folder / name)]
        moves += [(file, folder / file.name) for file in sorted(new.iterdir())]
        with _ignoring_ctrl_c():
            _rename_all(moves)


@contextmanager
def only_run(folder: Path, name: str = ".lock") -> Iterator[bool]:
    """Hold a folder for this run, and refuse it if another has it. The system lets go when a process dies.

    Yields whether it is held: some network disks have no locks.
    """
    from filelock import FileLock, Timeout  # slow to import

    with ExitStack() as stack:
        held = False
        try:
            held = stack.enter_context(FileLock(folder / name, timeout=0)).is_locked
        except Timeout as error:
            raise DudoError(f"another run is using the checkpoint {folder}") from error
        except (NotImplementedError, OSError) as error:
            if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
                raise
        try:
            yield held
        finally:
            with suppress(OSError):  # While it is still held. Windows refuses, and removes it on release.
                (folder / name).unlink()


@contextmanager
def temporary_folder(prefix: str, parent: Path) -> Iterator[Path]:
    """Yield a new folder, and remove it afterwards. Those that a killed run left are removed first."""
    for other in parent.glob(f"{prefix}*"):
        with suppress(DudoError, OSError):  # It is in use, or another user's.
            if not other.is_symlink():
                with only_run(other) as is_abandoned:  # Without locks there is no telling.
                    pass
                if is_abandoned:
                    shutil.rmtree(other, ignore_errors=True)
    with tempfile.TemporaryDirectory("", prefix, parent, ignore_cleanup_errors=True) as folder, only_run(Path(folder)):
        yield Path(folder)


def _rename_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Make every move or none. One can fail where a spreadsheet holds the old file open."""
    for done, (source, target) in enumerate(moves):
        try:
            os.replace(source, target)
        except OSError:
            for origin, moved in reversed(moves[:done]):
                os.replace(moved, origin)
            raise


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield  # Only the main thread is ever interrupted.
        return
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
