"""Named arrays that reach a kernel as one pointer.

Numba passes a tuple of arrays by value, seven words or more for each, which costs more than the work at a small node.
"""

import ctypes
import functools
import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, from_dtype, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    type_callable,
    unbox,
)

_MOST_AXES = 4
_WORDS = 1 + _MOST_AXES  # a field is its address and its shape
_ALIGNMENT = 64
_WORD = ir.IntType(64)
_BOUND_TO_ADDRESSES = ("_header", "address", "_numba_type_")


class FieldType(types.Type):
    """A struct's array in a kernel: a pointer to its address and shape, which compiles far sooner than an array.

    It has `len`, and items with one index for each axis. Negative indices do not count from the end.
    """

    def __init__(self, dtype: types.Type, ndim: int) -> None:
        self.dtype, self.ndim = dtype, ndim
        super().__init__(f"Field[{dtype}, {ndim}]")


class _StructType(types.Type):
    def __init__(self, title: str, fields: tuple[tuple[str, np.dtype, int], ...]) -> None:
        self.fields = {name: (index, from_dtype(dtype), axes) for index, (name, dtype, axes) in enumerate(fields)}
        floats = sorted({str(dtype) for _, dtype, _ in fields if dtype.kind == "f"})
        self._key = (title, fields)
        super().__init__(f"{title}[{','.join(floats)}]")

    @property
    def key(self) -> Any:
        return self._key

    def field_type(self, name: str) -> types.Type:
        _, element, axes = self.fields[name]
        return FieldType(element, axes) if axes else element


_struct_type = functools.cache(_StructType)


class Struct:
    """C-contiguous arrays, as attributes in Python and in kernels. One with no axes must be a record."""

    def __init__(self, **arrays: np.ndarray) -> None:
        words = [word for array in arrays.values() for word in _describe(array)]
        header = np.array(words, np.int64)
        layout = tuple([(name, array.dtype, array.ndim) for name, array in arrays.items()])
        vars(self).update(arrays, _names=list(arrays), _header=header, address=address_of(header))
        self._numba_type_ = _struct_type(type(self).__name__, layout)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in _BOUND_TO_ADDRESSES}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy, even a shallow one, gets arrays of its own, and a header that points at those."""
        vars(self).update(state)
        arrays = {name: aligned_empty(state[name].shape, state[name].dtype) for name in self._names}
        for name, array in arrays.items():
            array[...] = state[name]
        Struct.__init__(self, **arrays)

    def replace(self, name: str, array: np.ndarray) -> None:
        """Swap one array for another of the same type. No kernel may be running on the struct."""
        start = self._names.index(name) * _WORDS
        self._header[start : start + _WORDS] = _describe(array)
        setattr(self, name, array)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)


def address_of(array: np.ndarray) -> int:
    """The first field of an array in NumPy's C interface. `array.ctypes.data` takes an eighth of a tiny solve."""
    return ctypes.c_size_t.from_address(id(array) + object.__basicsize__).value


def aligned_empty(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = np.dtype(dtype).itemsize * math.prod(shape)
    raw = np.empty(size + _ALIGNMENT, np.uint8)
    start = -address_of(raw) % _ALIGNMENT
    return raw[start : start + size].view(dtype).reshape(shape)


def _describe(array: np.ndarray) -> tuple[int, ...]:
    if not array.flags.c_contiguous:
        raise TypeError("a struct holds only C-contiguous arrays")
    return (address_of(array), *array.shape, 0, 0, 0, 0)[:_WORDS]


register_model(_StructType)(models.OpaqueModel)
register_model(FieldType)(models.OpaqueModel)


@unbox(_StructType)
def _unbox(_: _StructType, struct: Any, context: Any) -> NativeValue:
    address = context.pyapi.object_getattr_string(struct, "address")
    pointer = context.pyapi.long_as_voidptr(address)
    context.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = _StructType

    def generic_resolve(self, struct: _StructType, name: str) -> types.Type | None:
        return struct.field_type(name) if name in struct.fields else None


@lower_getattr_generic(_StructType)
def _lower_field(context: Any, builder: Any, struct: _StructType, pointer: Any, name: str) -> Any:
    # Code that reads a struct is a routine, which stays a call unless it is `inlined`. Numba has no option for that,
    # and left to itself LLVM makes the walk ten times as long, which takes most of the time of a first run.
    if "alwaysinline" not in builder.function.attributes:
        builder.function.attributes.add("noinline")
    index, element, axes = struct.fields[name]
    field = builder.gep(pointer, [_WORD(index * _WORDS * 8)], inbounds=True)
    return field if axes else builder.inttoptr(_word(builder, field, 0), context.get_value_type(element))


def _word(builder: Any, field: Any, index: int) -> Any:
    word = builder.load(builder.gep(builder.bitcast(field, _WORD.as_pointer()), [_WORD(index)], inbounds=True))
    # The header never changes while a kernel runs, so one load can serve many uses.
    word.set_metadata("invariant.load", builder.module.add_metadata([]))
    return word


def item_pointer(context: Any, builder: Any, array: FieldType, field: Any, indices: list[Any]) -> Any:
    """A pointer to an item. Missing indices are zero."""
    offset = _WORD(0)
    for axis in range(array.ndim):
        if axis:
            offset = builder.mul(offset, _word(builder, field, 1 + axis))
        if axis < len(indices):
            if config.BOUNDSCHECK:
                cgutils.do_boundscheck(context, builder, indices[axis], _word(builder, field, 1 + axis), axis)
            offset = builder.add(offset, indices[axis]) if axis else indices[axis]
    data = builder.inttoptr(_word(builder, field, 0), context.get_data_type(array.dtype).as_pointer())
    return builder.gep(data, [offset])


def _indexed(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, index = signature.args[:2]
    given = (
        zip(cgutils.unpack_tuple(builder, values[1]), index, strict=True) if array.ndim > 1 else [(values[1], index)]
    )
    return item_pointer(
        context, builder, array, values[0], [context.cast(builder, *each, types.intp) for each in given]
    )


def _takes(array: types.Type, index: types.Type) -> bool:
    indices = index.types if isinstance(index, types.BaseTuple) else (index,)
    whole = all(isinstance(each, types.Integer) for each in indices)
    return isinstance(array, FieldType) and len(indices) == array.ndim and whole


type_callable(operator.getitem)(lambda _: lambda array, index: array.dtype if _takes(array, index) else None)
type_callable(operator.setitem)(lambda _: lambda array, index, item: types.none if _takes(array, index) else None)
type_callable(len)(lambda _: lambda array: types.intp if isinstance(array, FieldType) else None)


@lower_builtin(operator.getitem, FieldType, types.Any)
def _get_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.unpack_value(builder, signature.args[0].dtype, _indexed(context, builder, signature, values))


@lower_builtin(operator.setitem, FieldType, types.Any, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, _, given = signature.args
    item = context.cast(builder, values[2], given, array.dtype)
    context.pack_value(builder, array.dtype, item, _indexed(context, builder, signature, values))
    return context.get_dummy_value()


@lower_builtin(len, FieldType)
def _length(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _word(builder, values[0], 1)


@intrinsic
def struct_at(_: Any, like: _StructType, address: types.Integer) -> Any:
    """The struct with this `address`, which must have the same fields as `like`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[1], context.get_value_type(like))

    return like(like, types.int64), lower
