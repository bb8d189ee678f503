"""Write files and folders so that a crash, Ctrl-C or a full disk never leaves half of a result, or mixes two."""

import errno
import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from dudo._errors import DudoError

# A partial file that nobody has written to for this long was left by a process that was killed.
_ABANDONED_SECONDS = 600
_RANDOM_BYTES = 6

_NO_LOCKS = (errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS)


@contextmanager
def atomic_write(path: str | os.PathLike[str], mode: str = "w") -> Iterator[IO[Any]]:
    """Yield a file that takes the place of `path` once the block ends without an error.

    `mode` is "w" (UTF-8, line ends written as given) or "wb". Missing folders are made.
    """
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A pipe or a device must be written to, not replaced. A folder raises here.
            with _open(Path(path), mode) as file:
                yield file
        else:
            with _replacing(Path(os.path.realpath(path)), mode) as file:
                yield file
    except OSError as error:
        raise DudoError(f"cannot write {path}: {explain(error)}") from error


def check_writable(folder: str | os.PathLike[str], names: Sequence[str] = ()) -> None:
    """Make `folder` if need be, and find out before a long solve whether it takes files, and those of these `names`."""
    probe = _partial_name(Path(folder) / "probe")
    try:
        if os.path.exists(folder) and not os.path.isdir(folder):
            raise DudoError(f"cannot write to {folder}: it is a file, not a folder")
        os.makedirs(folder, exist_ok=True)
        probe.write_bytes(b"\0")
    except OSError as error:
        raise DudoError(f"cannot write to {folder}: {explain(error)}") from error
    finally:
        with suppress(OSError):
            probe.unlink()
    for name in names:
        if Path(folder, name).is_dir():
            raise DudoError(f"cannot write {Path(folder, name)}: it is a folder")


def explain(error: OSError) -> str:
    """The system's reason, worded to follow a colon."""
    reason = error.strerror or str(error)
    return reason[:1].lower() + reason[1:]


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


@contextmanager
def _replacing(path: Path, mode: str) -> Iterator[IO[Any]]:
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(path.parent)
    partial = _partial_name(path)
    try:
        with _open(partial, mode) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        with suppress(OSError):
            partial.unlink()


def _open(path: Path, mode: str) -> IO[Any]:
    return open(path, mode) if "b" in mode else open(path, mode, encoding="utf-8", newline="")


def _partial_name(path: Path) -> Path:
    """A name that no other process writing the same file will pick."""
    return path.with_name(f".{path.name}.{os.urandom(_RANDOM_BYTES).hex()}.partial")


def _remove_abandoned(folder: Path) -> None:
    for partial in folder.glob(f".*.{'[0-9a-f]' * 2 * _RANDOM_BYTES}.partial"):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS:
                partial.unlink()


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
