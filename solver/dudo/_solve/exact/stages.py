"""The two stages of an exact solve: CFR finds the likely moves, and linear programs finish from there."""

import math
from collections.abc import Callable
from typing import Any

from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._policy.solution import Solution
from dudo._solve.limits import DEFAULT_TARGET, check_limits
from dudo._solve.progress import Interrupt, progress_callback

MOST_BIDS = 24  # dice times faces; the number of histories doubles with each one more
_DEFAULT_SECONDS = 600.0
_CFR_SHARE = 0.2  # of the time. More gives the linear programs a better start, and less time.
_TINY_BIDS, _TINY_TARGET = 12, 1e-3  # In so small a game, the programs find the remaining moves sooner than CFR.


def solve_exactly(
    game: Game, run_cfr: Callable[..., Solution], target: Any, seconds: Any, iterations: Any, progress: Any
) -> Solution:
    """The limits are those of both stages together. `run_cfr` takes limits and `progress`, as `solve` does."""
    if game.seats != 2:
        raise DudoError(f"an exact solve is for two players, not {game.seats}: with more, a game has no single value")
    if (bids := sum(game.dice) * game.faces) > MOST_BIDS:
        raise DudoError(
            f"this game is too large for an exact solve: {sum(game.dice)} dice times {game.faces} faces is {bids}, "
            f"and the limit is {MOST_BIDS}; an ordinary solve proves bounds on its value"
        )
    limits = check_limits(target, _DEFAULT_SECONDS if seconds is None and iterations is None else seconds, iterations)
    cfr_target = max(limits.target or 0, _TINY_TARGET if bids <= _TINY_BIDS else DEFAULT_TARGET)
    cfr_seconds = None if limits.seconds is None else limits.seconds * _CFR_SHARE
    with progress_callback(progress, "solving") as report:
        start = run_cfr(target=cfr_target, seconds=cfr_seconds, iterations=limits.iterations, progress=report)
        with Interrupt(held=False):
            from dudo._solve.exact.finish import finish_exactly  # Not at the top: it needs Numba and HiGHS.
        # `start.seconds` also counts the time of a run that was resumed.
        left = math.inf if limits.seconds is None else limits.seconds - min(start.seconds, limits.seconds * _CFR_SHARE)
        return finish_exactly(start, limits, left, report)
