"""When a grown duel settles: its restricted strategies get no new moves, and learn to play those that they have.

A new move pays only after a while, and until then it costs time and a little exploitability. So it is of no use just
before the end of a solve.
"""

from collections.abc import Sequence

import numpy as np

Curve = Sequence[tuple[int, float, float]]

_YOUNGEST = 100  # iterations
_LAST_SHARE = 0.35  # of a limit in seconds
# Multiples of the iterations at which it begins: the target must be in sight by the first, it gives up at the second,
# and it may begin again at the third.
_IN_SIGHT, _GIVE_UP, _AGAIN = 1.7, 1.7, 2.0


class Settling:
    """Decides for one run."""

    def __init__(self, target: float | None) -> None:
        self._target, self._began = target, 0

    def is_due(self, age: int, curve: Curve, share_left: float) -> bool:
        """The curve's last figure is for trees that have had `age` iterations. `share_left` is of the time allowed."""
        if age < max(_YOUNGEST, self._began):  # New trees start afresh.
            self._began = 0
            return False
        if self._target and age >= _AGAIN * self._began and _forecast(curve, age) <= self._target:
            self._began = age
        return share_left < _LAST_SHARE or age < _GIVE_UP * self._began


def _forecast(curve: Curve, age: int) -> float:
    """The exploitability after `_IN_SIGHT` times the iterations, if it falls as it did in the last doubling."""
    iterations, _, figures = np.array(curve).T
    earlier = np.interp(iterations[-1] - age / 2, iterations, figures)
    return float(figures[-1] * (figures[-1] / max(earlier, figures[-1], 1e-30)) ** np.log2(_IN_SIGHT))
