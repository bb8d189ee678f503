"""The limits of a solve, and checks of the game, limits and memory that a user gives."""

import functools
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._game.notation import quote

DEFAULT_TARGET = 1e-4
DEFAULT_SECONDS = 60.0
_DEFAULT_MEMORY = 3_500_000_000  # With Python and the kernels, a solve then stays under 4 GB.
_LEAST_MEMORY = 1_000_000
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")  # cgroup 2 and 1
_SIZE = re.compile(r"(\d+(?:\.\d*)?|\.\d+)\s*(?:([kmgt])(i?))?b?")


@dataclass(frozen=True)
class Limits:
    """When a solve stops. `work` counts operations in units of about a second, so unlike `seconds` it repeats."""

    target: float | None = None
    seconds: float | None = None
    iterations: int | None = None
    work: float | None = None
    measure_at: list[int] | None = None
    last_iterate: bool = False  # whether to measure the current strategy too

    @property
    def free_schedule(self) -> bool:
        """Whether the clock may prompt a measurement, which would make the result depend on it."""
        return self.iterations is None and self.work is None and self.measure_at is None


def check_game(game: Any) -> None:
    if not isinstance(game, Game):
        raise DudoError(f"expected a dudo.Game, such as Game(dice=(2, 1)), not a {type(game).__name__}")


def check_limits(target: Any, seconds: Any, iterations: Any, work: Any = None, measure_at: Any = None) -> Limits:
    target, seconds, work = check_amount("target", target), check_amount("seconds", seconds), check_amount("work", work)
    iterations = None if iterations is None else check_count("iterations", iterations)
    if seconds is None and iterations is None and work is None:
        if target is None:
            target, seconds = DEFAULT_TARGET, DEFAULT_SECONDS
        elif target == 0:
            raise DudoError("a target of 0 may never be met: give a positive target, or a limit in seconds as well")
    if measure_at is not None:
        if isinstance(measure_at, str) or not isinstance(measure_at, Iterable):
            raise DudoError(f"measure_at must be a list of iteration numbers, not {measure_at!r}")
        measure_at = sorted({check_count("each of measure_at", iteration) for iteration in measure_at})
    return Limits(target, seconds, iterations, work, measure_at)


def check_amount(name: str, value: Any) -> float | None:
    """A target or a time: None, or a finite number from zero up."""
    if value is None:
        return None
    if not _is_finite_from(0, value):
        raise DudoError(f"{name} must be a finite number, zero or more, not {quote(value)}")
    return float(value)


def _is_finite_from(least: float, value: Any) -> bool:
    """A whole number may be too large for a float, so it is compared as it is."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return is_number and least <= value <= sys.float_info.max


def check_count(name: str, value: Any, least: int = 1) -> int:
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or value < least:
        raise DudoError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return int(value)


def check_memory(memory: Any) -> int:
    """Bytes, from a number or from text such as "2GB". The default leaves half of what this process may use free."""
    if memory is None:
        return min(_DEFAULT_MEMORY, _machine_memory() // 2, _worker_memory() // 2)
    size = memory
    if isinstance(memory, str) and (parts := _SIZE.fullmatch(memory.strip().lower())):
        number, prefix, binary = parts.groups()
        size = float(number) * (1024 if binary else 1000) ** (" kmgt".index(prefix) if prefix else 0)
    if not _is_finite_from(_LEAST_MEMORY, size):
        raise DudoError(f"memory must be a size of at least 1MB, such as 500MB or 2GB, not {quote(memory)}")
    return int(float(size))


def describe_size(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB", "TB", "PB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} EB"


@functools.cache
def _machine_memory() -> int:
    """The machine's memory, or its container's limit, which psutil does not see."""
    import psutil  # slow to import, and a stored answer does not need it

    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # There is no container, or it has no limit.
            limits.append(int(Path(path).read_text()))
    return min(limits)


def _worker_memory() -> int:
    """Inside a Dask worker, one task's share of its limit."""
    if "distributed" in sys.modules:
        with suppress(ValueError):  # This is no worker.
            worker = sys.modules["distributed"].get_worker()
            return (worker.memory_manager.memory_limit or sys.maxsize) // worker.state.nthreads
    return sys.maxsize
