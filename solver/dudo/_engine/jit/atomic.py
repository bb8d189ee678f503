"""Counters that threads share. Whoever sees a counter change also sees what was written before it changed."""

import ctypes
import sys
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from dudo._engine.jit.simd import Typed

_YIELD = ctypes.CDLL("kernel32").SwitchToThread if sys.platform == "win32" else ctypes.CDLL(None).sched_yield
binding.add_symbol("dudo_yield", ctypes.cast(_YIELD, ctypes.c_void_p).value)


@intrinsic
def read(_: Any, counter: types.CPointer) -> Typed:
    return types.int64(counter), lambda context, builder, signature, values: builder.load_atomic(
        values[0], "acquire", 8
    )


@intrinsic
def add(_: Any, counter: types.CPointer, amount: types.Integer) -> Typed:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.atomic_rmw("add", values[0], values[1], "acq_rel")

    return types.void(counter, types.int64), lower


@intrinsic
def claim(_: Any, counter: types.CPointer, number: types.Integer) -> Typed:
    """Add one to the counter if it still holds `number`, and say whether it did."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        following = builder.add(values[1], values[1].type(1))
        return builder.extract_value(builder.cmpxchg(values[0], values[1], following, "acq_rel", "acquire"), 1)

    return types.boolean(counter, types.int64), lower


@intrinsic
def pause(_: Any) -> Typed:
    """Offer the core to another thread, which on a busy machine may be the one that is being waited for."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        shape = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, shape, "dudo_yield"), [])

    return types.void(), lower
