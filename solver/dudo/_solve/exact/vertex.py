"""The vertex at which HiGHS stopped, in fractions.

The basis is sparse, with tens of thousands of rows, and libraries for exact linear algebra would store it densely.
So HiGHS's own factorisation gives a few more bits at each step, the residual is kept exact in whole numbers, and
continued fractions turn the bits into fractions.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import highspy
import numpy as np

_STEP_BITS = 16  # More would take fewer steps, but need a better conditioned basis.
_FIRST_BITS, _MOST_BITS = 128, 1 << 13  # where to first look for fractions, and where to give up
_SPARE_BITS = 32  # A denominator must be this much shorter than chance would make it.
_LARGEST_STEP = 2.0**50  # Past it, the residual could overflow.


class Entries(NamedTuple):
    """A sparse matrix of whole numbers, as three `[entry]` arrays."""

    row: np.ndarray
    column: np.ndarray
    value: np.ndarray

    @classmethod
    def join(cls, parts: Sequence[Entries]) -> Entries:
        return cls(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))

    def select(self, mask: np.ndarray) -> Entries:
        return Entries(self.row[mask], self.column[mask], self.value[mask])


def exact_vertex(highs: highspy.Highs, matrix: Entries, wanted: np.ndarray) -> np.ndarray | None:
    """`[column]`: a `Fraction` for each `wanted` column, and 0 for the rest. None if the basis is too ill-conditioned.

    Every bound of a column must be a whole number, and every bound of a row zero.
    """
    # The type stubs of highspy leave out its two basis methods.
    basic = highs.getBasicVariables()[1]  # type: ignore[attr-defined]
    is_column = basic >= 0  # the others are -1 - row
    tight = np.ones(len(basic), bool)
    tight[-1 - basic[~is_column]] = False
    matrix = matrix.select(tight[matrix.row])

    step = np.rint(highs.getSolution().col_value).astype(np.int64)
    residual = np.zeros(len(basic), np.int64)
    numerators, bits, enough = step[wanted].astype(object), 0, _FIRST_BITS
    while bits < _MOST_BITS:
        np.subtract.at(residual, matrix.row, matrix.value * step[matrix.column])
        residual <<= _STEP_BITS
        correction = highs.getBasisSolve(residual.astype(np.float64))[1]  # type: ignore[attr-defined]
        if not np.abs(correction).max() < _LARGEST_STEP:
            return None
        step = np.zeros_like(step)
        step[basic[is_column]] = np.rint(correction[is_column])
        numerators, bits = (numerators << _STEP_BITS) + step[wanted].astype(object), bits + _STEP_BITS
        if bits == enough:
            if (fractions := _simplest(numerators, bits)) is not None:
                values = np.zeros(len(step), object)
                values[wanted] = fractions
                return values
            enough *= 2
    return None


def _simplest(numerators: np.ndarray, bits: int) -> list[Fraction] | None:
    """The fraction that each `numerator / 2**bits` stands for, or None if any of them needs more bits."""
    fractions = []
    for numerator in numerators:
        near = Fraction(numerator, 1 << bits)
        fractions.append(near.limit_denominator(1 << (bits // 2 - _SPARE_BITS)))
        if abs(fractions[-1] - near) * (1 << bits) > 1 << _SPARE_BITS:
            return None
    return fractions
