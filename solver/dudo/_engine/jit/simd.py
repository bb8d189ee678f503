"""Eight hands at a time: a vector type for kernels.

Rows are short, so the set-up of an auto-vectorised loop would cost as much as its body, and no compiler turns a
table look-up into one shuffle. With this type every inner loop is vector code by construction. LLVM lowers it for
whatever processor it finds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from dudo._engine.jit.struct import FieldType, item_pointer
from dudo._policy.tree import ROW_MULTIPLE as LANES

_INT = ir.IntType(32)
Typed = tuple[Any, Callable[..., Any]]


def _features() -> str:
    if config.CPU_FEATURES is not None:
        return config.CPU_FEATURES
    try:
        return binding.get_host_cpu_features().flatten() if config.ENABLE_AVX else ""
    except RuntimeError:  # LLVM cannot tell on some systems.
        return ""


PROCESSOR = config.CPU_NAME or binding.get_host_cpu_name(), _features()  # what Numba compiles for
_HAS_AVX2 = "+avx2" in PROCESSOR[1].split(",")


class _Vector(types.Type):
    def __init__(self, element: types.Type) -> None:
        self.element = element
        super().__init__(f"Vector[{element}]")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Vector) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.element).get_value_type(), LANES))


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT, len(order)), order))


def _widen(context: Any, builder: Any, value: Any, given: types.Type, wanted: _Vector) -> Any:
    """A scalar, or lanes of a narrower float, as lanes of the wanted type."""
    vector = context.get_value_type(wanted)
    if isinstance(given, _Vector):
        return value if given == wanted else builder.fpext(value, vector)
    scalar = context.cast(builder, value, given, wanted.element)
    return _shuffle(builder, builder.insert_element(ir.Constant(vector, None), scalar, _INT(0)), [0] * LANES)


def _address(context: Any, builder: Any, row: Any, start: Any, element: types.Type) -> Any:
    return builder.bitcast(builder.gep(row, [start]), context.get_value_type(_Vector(element)).as_pointer())


def _common(*operands: types.Type) -> _Vector | None:
    lanes = [operand for operand in operands if isinstance(operand, _Vector)]
    return max(lanes, key=lambda each: each.element.bitwidth) if lanes else None


def _define(operators: tuple[Any, ...], instruction: str) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return getattr(builder, instruction)(
            *(_widen(context, builder, *pair, signature.return_type) for pair in pairs)
        )

    for each in operators:
        type_callable(each)(lambda _: lambda left, right: _common(left, right))
        for operands in ((_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector)):
            lower_builtin(each, *operands)(lower)


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub,), "fsub")
_define((operator.mul,), "fmul")
_define((operator.truediv,), "fdiv")


@intrinsic
def row_at(_: Any, array: FieldType | types.Array, index: types.Integer) -> Typed:
    """A pointer to `array[index]`: an element of a flat array, or the start of a row."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if isinstance(array, FieldType):
            return item_pointer(context, builder, array, values[0], [values[1]])
        parts = context.make_array(array)(context, builder, values[0])
        offset = values[1]
        for length in cgutils.unpack_tuple(builder, parts.shape)[1:]:
            offset = builder.mul(offset, length)
        return builder.gep(parts.data, [offset])

    return types.CPointer(array.dtype)(array, types.intp), lower


@intrinsic
def is_double(_: Any, row: types.CPointer) -> Typed:
    """Whether a row is float64, as a constant."""
    return types.boolean(row), lambda context, builder, signature, values: ir.IntType(1)(row.dtype == types.float64)


@intrinsic
def shifted(_: Any, row: types.CPointer, offset: types.Integer) -> Typed:
    return row(row, types.intp), lambda context, builder, signature, values: builder.gep(values[0], [values[1]])


@intrinsic
def load(_: Any, row: types.CPointer, start: types.Integer) -> Typed:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, values[0], values[1], row.dtype), align=4)

    return _Vector(row.dtype)(row, types.intp), lower


@intrinsic
def store(_: Any, row: types.CPointer, start: types.Integer, value: types.Type) -> Typed:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = _widen(context, builder, values[2], value, _Vector(row.dtype))
        builder.store(vector, _address(context, builder, values[0], values[1], row.dtype), align=4)

    return types.void(row, types.intp, value), lower


@intrinsic
def spread(_: Any, row: types.CPointer, value: types.Number) -> Typed:
    """`value` in every lane, in the precision of `row`."""
    lanes = _Vector(row.dtype)
    return lanes(row, value), lambda context, builder, signature, values: _widen(
        context, builder, values[1], value, lanes
    )


@intrinsic
def where_above(_: Any, left: _Vector, right: types.Type, then: types.Type, otherwise: types.Type) -> Typed:
    """`then if left > right else otherwise`, lane by lane."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        first, second, *choices = (_widen(context, builder, *pair, signature.return_type) for pair in pairs)
        return builder.select(builder.fcmp_ordered(">", first, second), *choices)

    lanes = _common(left, right, then, otherwise)
    assert lanes is not None
    return lanes(left, right, then, otherwise), lower


@intrinsic
def larger(_: Any, left: _Vector, right: types.Type) -> Typed:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        other = _widen(context, builder, values[1], right, left)
        return builder.select(builder.fcmp_ordered(">", values[0], other), values[0], other)

    return left(left, right), lower


@intrinsic
def where_equal(_: Any, counts: _Vector, count: types.Integer, value: _Vector) -> Typed:
    """`value` in the lanes whose count is `count`, and zero in the rest."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        same = builder.icmp_signed("==", values[0], _widen(context, builder, values[1], count, counts))
        return builder.select(same, values[2], ir.Constant(values[2].type, None))

    return value(counts, count, value), lower


@intrinsic
def any_above(_: Any, lanes: _Vector, bar: types.Number) -> Typed:
    """1 if some lane is above `bar`, or else 0."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        above = builder.fcmp_ordered(">", values[0], _widen(context, builder, values[1], bar, lanes))
        bits = builder.bitcast(above, ir.IntType(LANES))
        return builder.zext(builder.icmp_unsigned("!=", bits, bits.type(0)), ir.IntType(64))

    return types.int64(lanes, bar), lower


@intrinsic
def lowest_bit(_: Any, bits: types.Integer) -> Typed:
    """The place of the lowest bit that is set."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.cttz(
        values[0], cgutils.true_bit
    )


@intrinsic
def total(_: Any, lanes: _Vector) -> Typed:
    """The sum of the lanes, always added in the same order."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, size = values[0], LANES
        while size > 1:
            size //= 2
            halves = (_shuffle(builder, vector, list(range(start, start + size))) for start in (0, size))
            vector = builder.fadd(*halves)
        return builder.extract_element(vector, _INT(0))

    return lanes.element(lanes), lower


@intrinsic
def look_up(_: Any, table: types.CPointer, indices: _Vector) -> Typed:
    """`table[index]` for each lane."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _gather(context, builder, table, *values)

    return _Vector(table.dtype)(table, indices), lower


@intrinsic
def look_up_short(_: Any, table: types.CPointer, first: _Vector, indices: _Vector) -> Typed:
    """`look_up` among the `first` eight entries: a single shuffle, where the processor has one."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if table.dtype != types.float32 or not _HAS_AVX2:
            return _gather(context, builder, table, values[0], values[2])
        shape = ir.FunctionType(values[1].type, [value.type for value in values[1:]])
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, "llvm.x86.avx2.permps"), values[1:])

    return first(table, first, indices), lower


def _gather(context: Any, builder: Any, table: types.CPointer, entries: Any, indices: Any) -> Any:
    vector = ir.Constant(context.get_value_type(_Vector(table.dtype)), None)
    for lane in map(_INT, range(LANES)):
        entry = builder.load(builder.gep(entries, [builder.extract_element(indices, lane)]))
        vector = builder.insert_element(vector, entry, lane)
    return vector


@intrinsic
def prefetch(_: Any, row: types.CPointer, start: types.Integer) -> Typed:
    """Ask for the cache line at `row[start]`, without waiting for it."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        line = builder.bitcast(builder.gep(values[0], [values[1]]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [line.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [line, _INT(0), _INT(3), _INT(1)])

    return types.void(row, types.intp), lower


@intrinsic
def call_row_function(
    _: Any,
    address: types.Integer,
    row: types.CPointer,
    other: types.CPointer,
    width: types.Integer,
    step: types.Integer,
) -> Typed:
    """Call compiled code by its address, so that a user's function needs no new build of the engine."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        shape = ir.FunctionType(ir.VoidType(), [value.type for value in values[1:]])
        builder.call(builder.inttoptr(values[0], shape.as_pointer()), values[1:])

    return types.void(types.int64, row, other, types.int64, types.int64), lower
