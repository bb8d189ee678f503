"""A user's regret rule, compiled so that the engine can call it by address."""

import math
from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core.errors import NumbaError

from dudo._errors import DudoError


def compile_update(update: Callable[[float, float, float], float], dtype: Any) -> Any:
    """The rule, applied along a row. Keep the result alive for as long as its `address` is in use.

    Numba freezes the globals that the rule reads, so each solve compiles it afresh.
    """
    row = types.CPointer(numba.from_dtype(dtype))
    try:
        rule = numba.njit("float64(float64, float64, float64)", error_model="numpy")(getattr(update, "py_func", update))
    except (NumbaError, TypeError) as error:
        lines = [line.strip() for line in str(error).splitlines() if line.strip() and "Failed in" not in line]
        raise DudoError(
            "update must be a function (regret, instant_regret, t) -> number that Numba can compile: " + lines[0]
        ) from error

    @numba.njit
    def guarded(regret: float, instant: float, iteration: int) -> float:
        try:
            return rule(regret, instant, iteration)
        except Exception:
            return math.nan

    @numba.cfunc(types.void(row, row, types.int64, types.int64), error_model="numpy")
    def along_row(regrets: Any, instant: Any, width: int, iteration: int) -> None:
        for hand in range(width):
            if regrets[hand] < math.inf:  # A failure stays in the row, where the solver looks for it.
                regrets[hand] = guarded(regrets[hand], instant[hand], iteration)

    return along_row
