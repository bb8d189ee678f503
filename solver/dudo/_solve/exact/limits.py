"""Which games can be solved exactly, and how the time is shared. This needs neither Numba nor HiGHS."""

from __future__ import annotations

import math
from typing import Any

from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._solve.limits import DEFAULT_TARGET, Limits, check_limits
from dudo._solve.setup import check_game

MOST_BIDS = 24  # dice times faces; the number of histories doubles with each one more
_DEFAULT_SECONDS = 600.0
_CFR_SHARE = 0.2  # of the time. More gives the linear programs a better start, and less time.
_TINY_BIDS, _TINY_TARGET = 12, 1e-3  # In so small a game, the programs find the remaining moves sooner than CFR.


def check_exact(game: Game) -> None:
    """Refuse a game that has no single value, or is too large."""
    check_game(game)
    if game.seats != 2:
        raise DudoError(f"an exact solve is for two players, not {game.seats}: with more, a game has no single value")
    if (bids := sum(game.dice) * game.faces) > MOST_BIDS:
        raise DudoError(
            f"this game is too large for an exact solve: {sum(game.dice)} dice times {game.faces} faces is {bids}, "
            f"and the limit is {MOST_BIDS}; an ordinary solve proves bounds on its value"
        )


def exact_limits(target: Any, seconds: Any, iterations: Any) -> Limits:
    """The limits of the whole solve."""
    unlimited = seconds is None and iterations is None
    return check_limits(target, _DEFAULT_SECONDS if unlimited else seconds, iterations, None, None)


def cfr_limits(game: Game, limits: Limits) -> dict[str, Any]:
    """Those of its first stage, as arguments. CFR only has to find the likely moves."""
    seconds = None if limits.seconds is None else limits.seconds * _CFR_SHARE
    target = _TINY_TARGET if sum(game.dice) * game.faces <= _TINY_BIDS else DEFAULT_TARGET
    return {"target": max(limits.target or 0, target), "seconds": seconds, "iterations": limits.iterations}


def seconds_left(limits: Limits, spent: float) -> float:
    """For the second stage. `spent` is CFR's time, which also counts that of a run that it resumed."""
    return math.inf if limits.seconds is None else limits.seconds - min(spent, limits.seconds * _CFR_SHARE)
