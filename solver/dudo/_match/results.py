"""What solving a match reports, as plain data."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Entry(NamedTuple):
    """One solved table."""

    win: tuple[float, ...]  # [seat]
    bounds: tuple[float, float] | None
    gain: float  # The most winning chance that any seat adds by a best response in this one round.
    packed: np.ndarray  # Its solution file's bytes.


@dataclass
class Effort:
    """What the attempts at one round have cost."""

    seconds: float
    overhead: float = 0.0  # The seconds that went on saving and proving, after the last iteration.
    proving: float = 0.0  # The part of those that a later change of payoffs will cost again.
    kept: bool = False  # Whether the next attempt can continue from a checkpoint.
    exploitability: float = math.inf  # Of the latest attempt, for the payoffs that it was solved with.
    to_beat: float = math.inf  # The exploitability of an attempt that turned out no better than the one before.


class Summary(NamedTuple):
    """How the run ended."""

    converged: bool
    stopped: str
    seconds: float
    residual: float


class MatchProgress(NamedTuple):
    """How far a match has come."""

    seconds: float
    solved: int  # Tables that have a strategy,
    tables: int  # of this many.
    gap: float | None  # What the target applies to, as of the last sweep. None during the first.
    bounds: tuple[float, float] | None  # Two players: on the opener's chance of winning from the starting table.

    def __str__(self) -> str:
        if self.gap is None:
            return f"first sweep: {self.solved} of {self.tables} tables"
        if self.bounds is None:
            return f"largest gain in a round {self.gap:.2e}"
        return "opener wins {:.5f} to {:.5f}, widest interval ±{:.2e}".format(*self.bounds, self.gap)
