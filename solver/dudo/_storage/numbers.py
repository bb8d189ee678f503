"""Whole numbers from 0 up, compressed. Most are small, so each takes a byte and the large ones follow the rest."""

from __future__ import annotations

import lzma
from collections.abc import Iterable

import numpy as np

_LARGE = 255  # stands for a number that does not fit in a byte
_LARGE_TYPE = np.dtype("<i4")
_COUNT_BYTES = 8
_FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 6, "lc": 4, "lp": 0, "pb": 0}]


def compress(parts: Iterable[np.ndarray]) -> np.ndarray:
    """The bytes from which a `NumberReader` gives the parts back, flattened."""
    numbers = np.concatenate([np.zeros(0, _LARGE_TYPE), *(part.ravel().astype(_LARGE_TYPE) for part in parts)])
    small, large = np.minimum(numbers, _LARGE).astype(np.uint8), numbers[numbers >= _LARGE]
    content = len(small).to_bytes(_COUNT_BYTES, "little") + small.tobytes() + large.tobytes()
    return np.frombuffer(lzma.compress(content, filters=_FILTERS), np.uint8)


class NumberReader:
    """Reads what `compress` wrote, in order. Raises `ValueError` if that is damaged or has over `most` numbers."""

    def __init__(self, compressed: np.ndarray, most: int) -> None:
        decompressor = lzma.LZMADecompressor()
        try:
            content = decompressor.decompress(compressed.tobytes(), _COUNT_BYTES + most * (1 + _LARGE_TYPE.itemsize))
        except lzma.LZMAError as error:
            raise ValueError("the compressed numbers are damaged") from error
        if not decompressor.eof:
            raise ValueError("the compressed numbers are cut short, or too many")
        count = int.from_bytes(content[:_COUNT_BYTES], "little")
        self._small = np.frombuffer(content, np.uint8, count, _COUNT_BYTES)
        self._large = np.frombuffer(content, _LARGE_TYPE, offset=_COUNT_BYTES + count)

    def read(self, count: int) -> np.ndarray:
        """The next `count` numbers."""
        if count > len(self._small):
            raise ValueError("too few numbers are stored")
        numbers, self._small = self._small[:count].astype(np.int32), self._small[count:]
        places = np.flatnonzero(numbers == _LARGE)
        numbers[places], self._large = self._large[: len(places)], self._large[len(places) :]
        return numbers
