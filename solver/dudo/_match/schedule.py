"""What to ask of each round in the next sweep.

It assumes that a round's gap falls with the square root of the time spent on it, which is about true of large tables
and pessimistic for small ones, and that each table's gap, which must meet the target, is a weighted sum of these.
"""

from typing import NamedTuple

import numpy as np

from dudo._match.results import Effort
from dudo._match.seating import Seating
from dudo._match.values import MatchValues

_FIRST_SWEEP_SECONDS = 0.05  # for each round. Longer shows better how hard it is, and delays the first results.
_LEAST_SWEEP_SECONDS, _LEAST_ROUND_SECONDS = 2.0, 0.005  # Shorter ones would be mostly overhead.
_STEP = 2**0.5  # A round's time is multiplied by this at each step of the sharing. Smaller is finer, and slower.
# With three seats the worst round may never improve, so this part of the budget goes wherever progress is cheapest.
_FOR_ALL = 0.25
_ROUNDING = 1e-13  # No work shrinks a gap below this.
# A sweep may take this many times all before it. Further than that, the rounds' costs cannot be foreseen.
_GROWTH = 4.0
_AIM = 0.97  # Of the target, so that a slight miss does not cost another sweep.
# A round continues its solve while its payoffs have drifted by at most this many times the exploitability aimed at.
# A drift of d adds at most d to a gain, and usually a small part of that.
_TOLERANCE = 3.0
_DRIFTED = 1.15  # It starts over if the drift has multiplied its exploitability by more than this.
_RETRY_AIM = 0.8  # Of the exploitability of an attempt that was no gain, so that the next one goes further.


class Allowance(NamedTuple):
    """What one round gets in a sweep. A schedule has one for each round that is to be solved."""

    seconds: float | None  # Expected.
    target: float | None  # In the round's own payoffs.
    tolerance: float = 0.0  # See `Task`.


def first_allowance(values: MatchValues, target: float | None, worker_seconds: float) -> Allowance:
    """A short solve, which gives a round some strategy and shows how hard it is."""
    return Allowance(min(_FIRST_SWEEP_SECONDS, worker_seconds / 10 / len(values.seatings)), sure_target(values, target))


def sure_target(values: MatchValues, target: float | None) -> float | None:
    """An exploitability that meets the match's target if every round has it, whatever the payoffs."""
    if target is None:
        return None
    dice = values.seatings[-1].dice
    return target / (sum(dice) - 1 if values.two_players else len(dice))


def next_schedule(
    values: MatchValues, efforts: dict[Seating, Effort], target: float | None, worker_seconds: float
) -> dict[Seating, Allowance]:
    """The schedule that should bring the worst table's gap down most in one sweep, but no further than the target."""
    seatings = values.seatings
    spent = np.array([max(efforts[seating].seconds, _LEAST_ROUND_SECONDS) for seating in seatings])
    # A round's payoffs move when its smaller tables are solved again. It starts over once that shows in its gains.
    now = np.array([_exploitability(values, seating) for seating in seatings])
    steady = now <= [_DRIFTED * efforts[seating].exploitability for seating in seatings]
    continues = steady & [efforts[seating].kept for seating in seatings]
    restart = np.where(continues, 0.0, spent) + [efforts[seating].overhead for seating in seatings]

    budget = max(_GROWTH * (spent + restart).sum() / 2, _GROWTH * spent.sum(), _LEAST_SWEEP_SECONDS)
    if worker_seconds < 2.5 * budget:  # What this would leave is too little to improve on it.
        budget = worker_seconds
    gaps = np.array([values.gap(values.gains(seating)) for seating in seatings])
    seconds, wanted = share_time(gaps, spent, restart, values.influence(), _AIM * (target or 0.0), budget)

    schedule = {}
    for index in np.flatnonzero(seconds).tolist():
        seating = seatings[index]
        aim = min(now[index] * wanted[index] / gaps[index], _RETRY_AIM * efforts[seating].to_beat)
        tolerance = _TOLERANCE * aim if steady[index] and not values.is_binary(seating) else 0.0
        schedule[seating] = Allowance(float(seconds[index]), float(aim), float(tolerance))
    return schedule


def _exploitability(values: MatchValues, seating: Seating) -> float:
    """A round's mean gain at the present continuation values, in the payoffs that it is solved with."""
    gain = float(values.gains(seating).mean())
    if not values.is_binary(seating):
        return gain
    return 2 * gain / max(float(np.ptp(values.continuation(seating).win[:, 0])), np.finfo(float).eps)


def share_time(
    gaps: np.ndarray, spent: np.ndarray, restart: np.ndarray, influence: np.ndarray | None, goal: float, budget: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each round's seconds (0 to leave it alone), and the gap that it should reach with them.

    A round's present gap took `spent` seconds, and getting back to that point takes `restart`.
    `influence[table, round]` weighs the rounds' gaps into the tables'; with None, they are the same. Time goes, a step
    at a time, to whichever round helps the worst table most for each second, until the goal or the budget is met.
    """
    gaps, spent, seconds = gaps.copy(), spent.copy(), np.zeros(len(gaps))
    table_gaps = gaps if influence is None else influence @ gaps
    goal, left = max(goal, _ROUNDING), budget
    while table_gaps[worst := int(table_gaps.argmax())] > goal:
        if influence is not None:
            chosen = int((influence[worst] * gaps / spent).argmax())
        elif left > (1 - _FOR_ALL) * budget:
            chosen = int(((gaps > goal) * gaps / spent).argmax())
        else:
            chosen = worst
        price = spent[chosen] * (_STEP - 1) + (0 if seconds[chosen] else restart[chosen])
        if price > left and seconds.any():
            break
        left -= price
        seconds[chosen] += price
        spent[chosen] *= _STEP
        fall = gaps[chosen] * (1 - _STEP**-0.5)
        gaps[chosen] -= fall
        if influence is not None:
            table_gaps -= influence[:, chosen] * fall
    return seconds, gaps
