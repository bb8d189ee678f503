"""The user's cache folder. It only ever saves time: a damaged entry is made again, and no folder means no saving."""

import hashlib
import json
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import TypeVar

from dudo._errors import DudoError
from dudo._storage.atomic import explain
from dudo._version import __version__

ROUNDS = "rounds"
SPOTS = "spots"
MOST_BYTES = 500_000_000  # More disk saves solving old rounds again.

_VERSION = 2
_DIGEST_LENGTH = 16
_DIGEST = "[0-9a-f]" * _DIGEST_LENGTH
_CHECKED = "checked"
_ALWAYS_CHECK_BYTES = 4_000_000  # A smaller file takes only milliseconds.
_MOST_CHECKED = 200  # files that are remembered as sound
_MOST_ENTRIES = 2000  # Adding an entry lists them all, so more would slow it.
_SILENT_SECONDS, _PATIENT_SECONDS = 2, 15  # of waiting for another process, before saying so and after

Entry = TypeVar("Entry")


def cache_folder() -> Path:
    """`DUDO_CACHE_DIR`, or the system's place for a user's caches."""
    if chosen := os.environ.get("DUDO_CACHE_DIR"):
        return Path(chosen).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("dudo", appauthor=False)


def entry_path(section: str, label: str, key: object) -> Path:
    """Where the entry for `key` (JSON-safe) belongs. Another release of dudo uses another file."""
    return cache_folder() / section / f"{label}-{_digest(key)}.npz"


def fetch(
    path: Path, read: Callable[[Path], Entry], make: Callable[[], Entry], write: Callable[[Entry, Path], None]
) -> Entry:
    """Read an entry, or make and store it. Of two processes that want the same one, the second waits a while."""
    with suppress(DudoError):
        return read(path)
    with _locked(path):
        with suppress(DudoError):
            return read(path)
        entry = make()
        with suppress(DudoError):
            write(entry, path)
            _evict(keep=path)
            return read(path)  # so that the first answer and later ones come from the very same numbers
        return entry


def stamp_of(path: Path) -> str:
    """Changes whenever the file is written to or replaced."""
    try:
        status = path.stat()
    except OSError as error:
        raise DudoError(f"cannot read {path}: {explain(error)}") from error
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@contextmanager
def checking_once(path: Path) -> Iterator[bool]:
    """Yield whether a stored file needs checking. A large one that has passed, and has not changed since, does not."""
    stamp = stamp_of(path)
    if int(stamp.split()[0]) < _ALWAYS_CHECK_BYTES:
        yield True
        return
    record = cache_folder() / _CHECKED / _digest([os.path.realpath(path), stamp])
    passed = os.path.exists(record)
    yield not passed
    if not passed:
        with suppress(OSError):  # without the record, the file is only checked again
            record.parent.mkdir(parents=True, exist_ok=True)
            record.touch()
            for old, _ in _oldest_first(f"{_CHECKED}/{_DIGEST}")[:-_MOST_CHECKED]:
                old.unlink()


def entries(*sections: str) -> list[tuple[Path, int]]:
    """The entries of some sections, by default of all, with their sizes in bytes, oldest first."""
    return _oldest_first(*(f"{section}/*-{_DIGEST}.npz" for section in sections or (ROUNDS, SPOTS)))


def clear() -> tuple[int, int]:
    """Delete every entry, and nothing of the user's that the folder holds. Returns how many entries and bytes went."""
    found = entries()
    # A writer that was killed leaves these. One that is still at work does without its entry.
    left_over = (f"{section}/.*-{_DIGEST}.npz.{kind}" for section in (ROUNDS, SPOTS) for kind in ("*.partial", "lock"))
    for path, _ in found + _oldest_first(f"{_CHECKED}/{_DIGEST}", *left_over):
        _remove(path)
    return len(found), sum(size for _, size in found)


def _digest(key: object) -> str:
    text = json.dumps([_VERSION, __version__, key], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]


def _oldest_first(*patterns: str) -> list[tuple[Path, int]]:
    found = []
    for path in chain.from_iterable(map(cache_folder().glob, patterns)):
        with suppress(OSError):  # another process may be clearing
            status = path.stat()
            found.append((status.st_mtime, path, status.st_size))
    return [(path, size) for _, path, size in sorted(found)]


def _evict(keep: Path) -> None:
    """Remove the oldest entries until the rest fit."""
    total = 0
    for count, (path, size) in enumerate(reversed(entries())):
        total += size
        if (total > MOST_BYTES or count >= _MOST_ENTRIES) and path != keep:
            with suppress(OSError):
                _remove(path)


def _remove(path: Path) -> None:
    path.unlink(missing_ok=True)
    for kind in ("verified", "lock"):  # Version 0.1.0 kept the first beside each entry.
        with suppress(OSError):  # if the lock is in use, at worst two processes make the same entry
            _beside(path, kind).unlink()


def _beside(path: Path, kind: str) -> Path:
    return path.with_name(f".{path.name}.{kind}")


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # slow to import, and a hit does not need it

    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # a read-only folder, or a file system without locks
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(_beside(path, "lock"))
            for seconds, news in (
                (_SILENT_SECONDS, f"another process is solving this too: waiting up to {_PATIENT_SECONDS} s for it"),
                (_PATIENT_SECONDS, "the other process has not finished: solving here instead"),
            ):
                with suppress(Timeout):
                    stack.enter_context(lock.acquire(seconds))
                    break
                warnings.warn(news, RuntimeWarning, stacklevel=1)
        yield
