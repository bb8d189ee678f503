"""Bounds on what each of an opponent's hands may get, as in safe re-solving (Burch, Johanson and Bowling, 2014).

Each hand enters the subgame with a weight that rises while it gets more than its cap, and falls while it gets less.
The weights are Lagrange multipliers, moved by projected gradient steps.
"""

import numpy as np

from dudo._engine.tables import GameTables

STEP = 30.0
MOST = 1000.0  # times a hand's even share. Under a low ceiling it pays to break a cap.


class Gadget:
    """Changes the seat's row of `tables.prior`, whose first weights stay the least."""

    def __init__(self, tables: GameTables, seat: int, value_bounds: np.ndarray) -> None:
        self.seat, self._value_bounds = seat, value_bounds.astype(tables.prior.dtype)
        self._weights = tables.prior[seat, : len(value_bounds)]
        self._least, self._share = self._weights.copy(), 1 / len(value_bounds)

    def update(self, values: np.ndarray) -> None:
        """Take one step, given the counterfactual value `[hand]` that each hand has just got."""
        self._weights += (values[: len(self._value_bounds)] - self._value_bounds) * (STEP * self._share)
        np.maximum(self._weights, self._least, out=self._weights)
        np.minimum(self._weights, self._least + MOST * self._share, out=self._weights)
