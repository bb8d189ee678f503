"""The format of every stored solution, match and checkpoint: an uncompressed .npz with a JSON header.

`numpy.load` opens these files. The member `header` holds UTF-8 JSON with the format's name and version, the kind of
content and its description; the other members are arrays of numbers. Nothing is ever pickled.
"""

import io
import json
import math
import mmap
import os
import struct
import sys
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from dudo._errors import DudoError
from dudo._storage.atomic import atomic_write, explain

FORMAT = "dudo-solver"
VERSION = 1

_HEADER = "header"
_MAP_FROM_BYTES = 1 << 14  # A smaller array is read sooner than it is mapped.
# Windows cannot replace a mapped file, so there only one that may not fit in memory is mapped.
_WINDOWS_MAPS_FROM = 1 << 30
_MOST_INFLATED_BYTES = 500_000_000  # of members that another tool has compressed, and that cannot be mapped
_CHECK_BYTES = 1 << 18  # read at a time, to compare a checksum
_ALIGNMENT = 64  # of a mapped array, for the kernels' vectors
_ZIP_MAGIC = b"PK\x03\x04"
_ZIP_ENTRY = struct.Struct("<26xHH")  # what precedes a member, ending in the lengths of its name and extra field
_ZIP64_FIELD_BYTES = 20
_PADDING_FIELD = struct.Struct("<HH")
_PADDING_ID = 0xD935  # the extra field that other zip tools use for alignment

Content = tuple[str, dict[str, Any], dict[str, np.ndarray]]  # kind, description, arrays


def write_archive(
    path: str | os.PathLike[str], kind: str, meta: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    """Store `meta` (JSON-safe) and `arrays` atomically. Equal content gives equal bytes."""
    with atomic_write(path, "wb") as file:
        _write(file, kind, meta, arrays)


def pack_archive(kind: str, meta: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> np.ndarray:
    """The bytes that `write_archive` would store: for sending to another machine, or nesting in another archive."""
    file = io.BytesIO()
    _write(file, kind, meta, arrays)
    return np.frombuffer(file.getbuffer(), np.uint8)


def read_archive(
    path: str | os.PathLike[str], kind: str | None = None, lazy: bool = False, check: bool = True
) -> Content:
    """Return the kind, description and arrays of a file, which must be of `kind` if that is given.

    With `lazy`, large arrays are mapped into memory instead of read. Only then can `check=False` skip their checksums.
    """
    try:
        with open(path, "rb") as file:
            least = _WINDOWS_MAPS_FROM if sys.platform == "win32" else 1
            whole = _map(file) if lazy and os.fstat(file.fileno()).st_size >= least else None
            return _read(file, whole, path, kind, check)
    except OSError as error:
        raise DudoError(f"cannot read {path}: {explain(error)}") from error


def unpack_archive(packed: np.ndarray, name: str | os.PathLike[str], kind: str) -> Content:
    """The reverse of `pack_archive`. Large arrays share the memory of `packed`; `name` is for error messages."""
    memory = np.require(packed, requirements="W").data  # The kernels take only writeable arrays.
    return _read(_MemoryFile(memory), memory, name, kind, check=False)


@contextmanager
def refusing_damage(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn whatever goes wrong while making sense of a file's content into one clear line."""
    try:
        yield
    except DudoError:
        raise
    except (
        zipfile.BadZipFile, zlib.error, struct.error, EOFError, RuntimeError, ArithmeticError,
        ValueError, TypeError, LookupError, AttributeError,
    ) as error:  # fmt: skip
        raise DudoError(f"{path} is damaged or cut short") from error


class _MemoryFile(io.BufferedIOBase):
    """As much of a file as `zipfile` needs, over existing memory, which `io.BytesIO` would copy."""

    def __init__(self, memory: memoryview) -> None:
        self._memory, self._position = memory, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, len(self._memory))[whence])
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        piece = self._memory[self._position :][: None if size == -1 else size]
        self._position += len(piece)
        return bytes(piece)


def _write(file: IO[bytes], kind: str, meta: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    if _HEADER in list(arrays):
        raise ValueError(f"an array cannot be named {_HEADER!r}")
    header = json.dumps({"format": FORMAT, "version": VERSION, "kind": kind, "meta": meta, "arrays": list(arrays)})
    with zipfile.ZipFile(file, "w") as archive:
        # One at a time, because `arrays` may fetch each from disk.
        for name, array in chain([(_HEADER, np.frombuffer(header.encode(), np.uint8))], arrays.items()):
            with archive.open(_aligned_entry(f"{name}.npy", file.tell()), "w", force_zip64=True) as member:
                npy.write_array(member, np.asarray(array, order="C"), version=(1, 0), allow_pickle=False)


def _map(file: IO[bytes]) -> memoryview:
    """A private mapping, whose arrays are writeable like any others; or a read-only one, which reserves no memory."""
    try:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    except OSError:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def _read(
    file: io.BufferedIOBase, whole: memoryview | None, path: str | os.PathLike[str], kind: str | None, check: bool
) -> Content:
    """Large arrays become views of `whole`, the file's bytes, where that is given."""
    if not _ZIP_MAGIC.startswith(file.read(len(_ZIP_MAGIC))):
        raise _foreign(path)
    with refusing_damage(path), zipfile.ZipFile(file) as archive:
        inflated = sum(each.file_size for each in archive.infolist() if each.compress_type != zipfile.ZIP_STORED)
        if inflated > _MOST_INFLATED_BYTES:
            raise DudoError(f"{path} would unpack to {inflated / 1e6:,.0f} MB: use the file as dudo saved it")
        header = _read_header(archive, path)
        if kind is not None and header["kind"] != kind:
            raise DudoError(f"{path} holds a {header['kind']}, not a {kind}")
        arrays = {}
        for name in header["arrays"]:
            entry = archive.getinfo(f"{name}.npy")
            if whole is not None and entry.file_size >= _MAP_FROM_BYTES and entry.compress_type == zipfile.ZIP_STORED:
                arrays[name] = _view_member(archive, entry, whole, check)
            else:
                arrays[name] = _read_member(archive, entry)
        return str(header["kind"]), dict(header["meta"]), arrays


def _foreign(path: str | os.PathLike[str]) -> DudoError:
    return DudoError(f"{path} is not a file that dudo saved")


def _aligned_entry(name: str, position: int) -> zipfile.ZipInfo:
    """An entry padded so that its array can be mapped at an aligned address."""
    entry = zipfile.ZipInfo(name)
    start = position + _ZIP_ENTRY.size + len(name.encode()) + _PADDING_FIELD.size + _ZIP64_FIELD_BYTES
    padding = -start % _ALIGNMENT
    entry.extra = _PADDING_FIELD.pack(_PADDING_ID, padding) + bytes(padding)
    return entry


def _read_header(archive: zipfile.ZipFile, path: str | os.PathLike[str]) -> dict[str, Any]:
    if f"{_HEADER}.npy" not in archive.namelist():
        raise _foreign(path)
    header = json.loads(_read_member(archive, archive.getinfo(f"{_HEADER}.npy")).tobytes())
    if header["format"] != FORMAT:
        raise _foreign(path)
    if header["version"] > VERSION:
        raise DudoError(
            f"{path} was saved by a newer dudo (format {header['version']}; this one reads up to {VERSION}): "
            "upgrade dudo-solver"
        )
    return dict(header)


def _layout(member: IO[bytes], entry: zipfile.ZipInfo) -> tuple[tuple[int, ...], np.dtype]:
    """Read an array's own header, and check it against the member's size before any memory is taken."""
    npy.read_magic(member)
    try:
        shape, fortran_order, dtype = npy.read_array_header_1_0(member)
    except Exception as error:  # NumPy lets the errors of Python's tokenizer and parser through
        raise ValueError(f"{entry.filename} has no readable header") from error
    if fortran_order or dtype.hasobject or member.tell() + math.prod(shape) * dtype.itemsize != entry.file_size:
        raise ValueError(f"{entry.filename} is not a plain array of the size that it states")
    return shape, dtype


def _read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(entry) as member:
        _layout(member, entry)
        member.seek(0)
        return npy.read_array(member, allow_pickle=False)


def _view_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, whole: memoryview, check: bool) -> np.ndarray:
    with archive.open(entry) as member:
        shape, dtype = _layout(member, entry)
        start = entry.header_offset + _ZIP_ENTRY.size + sum(_ZIP_ENTRY.unpack_from(whole, entry.header_offset))
        array = np.frombuffer(whole, dtype, math.prod(shape), start + member.tell()).reshape(shape)
        while check and member.read(_CHECK_BYTES):  # zipfile compares the checksum at the member's end.
            pass
        return array
