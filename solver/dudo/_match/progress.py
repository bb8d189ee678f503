"""How far a match has come."""

from __future__ import annotations

from typing import NamedTuple


class MatchProgress(NamedTuple):
    seconds: float
    solved: int  # Tables that have a strategy,
    tables: int  # of this many.
    gap: float | None  # What the target applies to, as of the last sweep. None during the first.
    bounds: tuple[float, float] | None  # Two players: on the opener's chance of winning from the starting table.

    def __str__(self) -> str:
        if self.gap is None:
            return f"first look at {self.solved} of {self.tables} tables"
        if self.bounds is None:
            return f"largest gain in a round {self.gap:.2e}"
        return "opener wins {:.5f} to {:.5f}, widest interval ±{:.2e}".format(*self.bounds, self.gap)
