"""What the server keeps in the user's data folder: the page's records, and the token.

A record is a value of the page's, with the revision that the page gave it. It is replaced only by a page that names
the revision it replaces, so a stale page overwrites nothing.
"""

import json
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_data_path

from dudo._errors import DudoError
from dudo._storage.atomic import atomic_write, check_writable, explain
from dudo._web.page import to_json

VERSION = 1
RECORDS_FILE, TOKEN_FILE = "evening.json", "token.json"
RECORD_TYPES = {"evening": list, "styles": dict, "notes": dict, "practice": dict}
_LOCK_SECONDS = 2.0  # to wait for another server, before going on without the lock

Records = dict[str, dict[str, Any]]


def data_folder() -> Path:
    """`DUDO_DATA_DIR`, or the system's place for a user's data."""
    chosen = os.environ.get("DUDO_DATA_DIR")
    return Path(chosen).expanduser() if chosen else user_data_path("dudo", appauthor=False)


class Store:
    """The files of one folder, which several servers may share. `say` hears each of the `notices` once."""

    def __init__(self, folder: Path, say: Callable[[str], object]) -> None:
        self.folder, self._say = folder, say
        self.notices: list[str] = []
        self._unsaved: Records | None = None  # while the file cannot be written
        self._unreadable = False  # What could not be read is not overwritten.
        self._lock = threading.Lock()
        self.saved = True  # whether the records would outlast the server
        with self._noticing_failure():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            check_writable(folder)
        self.records()

    def records(self) -> Records:
        with self._locked():
            return self._current()

    def replace(self, name: str, old_revision: str | None, record: dict[str, Any]) -> bool:
        """Keep `record` in place of that revision. Returns False if the one that is kept is another."""
        if not _are_records({name: record}):
            raise DudoError(f"that is none of the records that the server keeps: {', '.join(RECORD_TYPES)}")
        with self._locked():
            records = self._current()
            if records.get(name, {}).get("revision") not in (old_revision, record["revision"]):
                return False
            self._unsaved = records | {name: record}
            if not self._unreadable:
                with self._noticing_failure():
                    self._write(RECORDS_FILE, self._unsaved)
                    self._unsaved, self.saved = None, True
            return True

    def token(self) -> str:
        """The lasting token. Where none can be kept, one for this run."""
        token = None
        with self._locked(), self._noticing_failure():
            token = self._read(TOKEN_FILE, lambda kept: isinstance(kept, str) and kept.isascii() and len(kept) >= 16)
            if token:
                (self.folder / TOKEN_FILE).chmod(0o600)
            else:
                token = self.new_token()
        return token or secrets.token_urlsafe(16)

    def new_token(self) -> str:
        """Replace the token. This fails loudly, or the old one would come back at the next start."""
        self._write(TOKEN_FILE, token := secrets.token_urlsafe(16))
        return token

    def _current(self) -> Records:
        if self._unsaved is None:
            with self._noticing_failure():
                return self._read(RECORDS_FILE, _are_records) or {}
            self._unsaved, self._unreadable = {}, True
        return self._unsaved

    def _read(self, name: str, is_sound: Callable[[Any], bool]) -> Any:
        """What a file keeps, or None. A damaged or newer file is set aside."""
        path, fault = self.folder / name, "is damaged"
        try:
            content = json.loads(path.read_bytes())
            if content["version"] > VERSION:
                fault = "was written by a newer dudo"
            elif content["version"] == VERSION and is_sound(content["kept"]):
                return content["kept"]
        except FileNotFoundError:
            return None
        except (ValueError, TypeError, KeyError, RecursionError):
            pass
        aside = path.rename(path.with_stem(f"{path.stem}-{time.strftime('%Y-%m-%d')}-{secrets.token_hex(4)}"))
        self._notice(f"{path} {fault}, so it is set aside as {aside.name}")
        return None

    def _write(self, name: str, kept: Any) -> None:
        with atomic_write(self.folder / name) as file:
            os.chmod(file.name, 0o600)
            file.write(to_json({"version": VERSION, "kept": kept}))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._lock, ExitStack() as stack:
            with suppress(OSError, NotImplementedError):  # a read-only folder, or a file system without locks
                stack.enter_context(FileLock(self.folder / ".lock", timeout=_LOCK_SECONDS))
            yield

    @contextmanager
    def _noticing_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, DudoError) as error:
            self.saved = False
            cause, start = error.__cause__ or error, f"nothing can be saved in {self.folder}"
            if not any(notice.startswith(start) for notice in self.notices):
                why = explain(cause) if isinstance(cause, OSError) else cause
                self._notice(f"{start} ({why}), so the evening goes on in the browser")

    def _notice(self, text: str) -> None:
        self.notices.append(text)
        self._say(text)


def _are_records(records: Any) -> bool:
    try:
        to_json(records)  # which refuses NaN and infinity
        return all(
            isinstance(record["revision"], str) and isinstance(record["value"], RECORD_TYPES[name])
            for name, record in records.items()
        )
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        return False
