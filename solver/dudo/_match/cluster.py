"""Reach a Dask cluster, and check that it can solve rounds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from dudo._errors import DudoError
from dudo._version import __version__

_CONNECT_SECONDS, _FIRST_WORKER_SECONDS = 5, 30  # Longer waits suit a slow cluster, and report a mistake later.


@contextmanager
def dask_client(address: str) -> Iterator[Any]:
    """A client of the scheduler at `address`, once that has a worker."""
    try:
        from distributed import Client
    except ImportError as error:
        raise DudoError("a scheduler needs Dask: in a clone of dudo, pip install '.[dask]'") from error
    if not address.strip():
        raise DudoError("the scheduler's address is empty: give one such as tcp://10.0.0.5:8786")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise DudoError(f"cannot reach a Dask scheduler at {address}: no answer in {_CONNECT_SECONDS} s") from error
    except (ValueError, TypeError, RuntimeError) as error:
        reason = str(error).partition("\n")[0]
        raise DudoError(f"cannot use {address} as a Dask scheduler's address: {reason}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError as error:
            raise DudoError(f"the Dask scheduler at {address} has no workers: run `dask worker {address}`") from error
        check_versions(client, client.nthreads())
        yield client


def check_versions(client: Any, workers: Iterable[str]) -> None:
    """Refuse a cluster whose scheduler, or one of whose `workers`, lacks this version of dudo."""

    def version() -> str | None:  # Nested, so that it is sent whole, to machines that may not have this module.
        from importlib import import_module

        try:
            return str(import_module("dudo").__version__)
        except (ImportError, AttributeError):
            return None

    found = {"the Dask scheduler": client.run_on_scheduler(version)}
    if addresses := list(workers):
        replies = client.run(version, workers=addresses, on_error="ignore")  # One may just have left.
        found |= {f"the Dask worker {address}": reply for address, reply in replies.items()}
    for machine, theirs in found.items():
        if theirs != __version__:
            problem = "cannot import dudo" if theirs is None else f"has dudo {theirs}"
            raise DudoError(f"{machine} {problem}: install version {__version__} on the scheduler and every worker")
