"""How kernels are compiled and cached, through Numba's supported API."""

import functools
import gc
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np

from dudo._engine.jit.shortcuts import load_quickly, shortcuts
from dudo._engine.jit.simd import PROCESSOR
from dudo._engine.jit.struct import Struct
from dudo._errors import DudoError

Function = TypeVar("Function", bound=Callable[..., Any])

if numba.config.DISABLE_JIT:
    raise DudoError("the solver's kernels run only as compiled code: unset NUMBA_DISABLE_JIT")

_OPTIONS = {"nogil": True, "error_model": "numpy"}  # No fastmath: strict arithmetic keeps results repeatable.
_AS_KERNEL, _AS_ROUTINE = (_OPTIONS | shortcuts(is_kernel) for is_kernel in (True, False))

# Numba compiles a routine again for each integer type and for each literal, and cannot cache a recursion between two
# such versions. So whole numbers and flags are passed through these.
as_int: Callable[[Any], Any] = np.int64
as_bool: Callable[[bool], Any] = np.bool_


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


_ENGINE = Path(__file__).parents[1]
# Every file whose code or constants end up in a kernel. Numba itself watches only the kernel's own file.
_STAMP = _digest(*(path.read_bytes() for path in [*sorted(_ENGINE.rglob("*.py")), _ENGINE.parent / "_policy/tree.py"]))


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The compiler makes millions of objects that last, and searching them for cycles takes a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collecting()
def _compile(function: Any, signature: tuple[Any, ...]) -> Callable[..., Any]:
    """Load or compile one version of a kernel. A cache that cannot be read or written is a cache miss.

    Numba names its cache files after the function. This name stands for all that the machine code depends on, so
    whatever order processes write in, and wherever a write fails, a file never holds another version's code.
    """
    build = _digest(signature, numba.__version__, PROCESSOR, numba.config.BOUNDSCHECK)
    named = FunctionType(function.__code__, function.__globals__)
    named.__qualname__ = f"{function.__name__}-{_STAMP}-{build}"
    for _ in range(2):
        try:
            compiled = numba.njit(cache=True, **_AS_KERNEL)(named)
        except RuntimeError:  # A read-only install, and no writable cache folder.
            break
        load_quickly(compiled)
        try:
            compiled.compile(signature)
        except numba.NumbaError:
            raise
        except Exception:  # A full disk, or whatever unpickling a damaged file raises.
            _discard(compiled, f"{named.__qualname__}-*", lambda name: True)
        if compiled.signatures:
            _discard(compiled, f"{function.__name__}-*", lambda name: _STAMP not in name)
            compiled.disable_compile()
            return compiled
    return numba.njit(signature, **_AS_KERNEL)(named)


def _discard(compiled: Any, pattern: str, is_useless: Callable[[str], bool]) -> None:
    with suppress(OSError):
        for path in Path(compiled.stats.cache_path).glob(f"*.{pattern}.nb[ic]"):
            if is_useless(path.name):
                path.unlink()


def kernel(function: Function) -> Function:
    """An entry point: called from Python, and cached on disk together with everything that it calls.

    It has one version for each combination of struct types, which must settle the types of its array arguments.
    """
    versions: dict[tuple[Any, ...], Callable[..., Any]] = {}

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        key = tuple([id(each._numba_type_) for each in arguments if isinstance(each, Struct)])
        if key not in versions:
            versions[key] = _compile(function, tuple(map(numba.typeof, arguments)))
        return versions[key](*arguments)

    return cast(Function, call)


def routine(function: Function) -> Function:
    """Compiled code that only other compiled code calls."""
    return numba.njit(forceinline=False, **_AS_ROUTINE)(function)  # Unsaid, it would be as in the first caller.


def inlined(function: Function) -> Function:
    """A routine that is small or hot enough to be copied into its callers."""
    return numba.njit(forceinline=True, **_AS_ROUTINE)(function)
