"""How kernels are compiled and cached."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import caching

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts. Strict arithmetic keeps results repeatable.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def _source_stamp() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


_STAMP = _source_stamp()


class _EngineCache(caching.FunctionCache):
    """Numba's own cache watches one file, and would serve stale code after a callee in another file changed."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _STAMP

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            super().save_overload(signature, result)
        except OSError:
            pass  # A full disk costs a later compile, not this solve.


def _cache_for(function: Callable[..., Any]) -> caching._Cache:
    try:
        return _EngineCache(function)
    except RuntimeError:  # A read-only install, and no writable cache folder.
        return caching.NullCache()


def kernel(function: Function) -> Function:
    """An entry point: called from Python, and cached on disk together with everything that it calls."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = _cache_for(function)
    return compiled


def routine(function: Function) -> Function:
    """Compiled code that only other compiled code calls."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """A routine that is small or hot enough to be copied into its callers."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
