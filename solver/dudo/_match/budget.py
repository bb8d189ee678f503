"""Decide which rounds get the next stretch of time.

The model: a round's gap falls with the square root of the time spent on it, which is about true of large tables and
pessimistic for small ones, and each figure that must meet the goal is a weighted sum of gaps.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

_STEP = 2**0.5  # Time is handed out in multiples of what a round has had.
# With three seats the worst round may never improve, so this part of the budget goes wherever progress is cheapest.
_FOR_ALL = 0.25
_ROUNDING = 1e-13  # No work shrinks a gap below this.


class Costs(NamedTuple):
    """Seconds, for each round."""

    spent: np.ndarray  # What its present gap took.
    restart: np.ndarray  # What it takes to get back to that point: loading, and solving again if nothing was kept.


def share_time(
    gaps: np.ndarray, costs: Costs, influence: np.ndarray | None, goal: float, budget: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each round's seconds (0 to leave it alone), and the gap that it should reach with them.

    `influence[figure, round]` weighs the gaps into figures; with None, each gap is a figure. Time goes, a step at a
    time, to whichever round shrinks the worst figure most for each second, until the goal or the budget is met.
    """
    gaps, spent, seconds = gaps.copy(), costs.spent.copy(), np.zeros(len(gaps))
    figures = gaps if influence is None else influence @ gaps
    goal, left = max(goal, _ROUNDING), budget
    while figures[worst := int(figures.argmax())] > goal:
        if influence is not None:
            chosen = int((influence[worst] * gaps / spent).argmax())
        elif left > (1 - _FOR_ALL) * budget:
            chosen = int(((gaps > goal) * gaps / spent).argmax())
        else:
            chosen = worst
        price = spent[chosen] * (_STEP - 1) + (0 if seconds[chosen] else costs.restart[chosen])
        if price > left and seconds.any():
            break
        left -= price
        seconds[chosen] += price
        spent[chosen] *= _STEP
        fall = gaps[chosen] * (1 - _STEP**-0.5)
        gaps[chosen] -= fall
        if influence is not None:
            figures -= influence[:, chosen] * fall
    return seconds, gaps
