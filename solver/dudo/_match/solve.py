"""Solve a whole match."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from concurrent.futures import Executor

from dudo._errors import DudoError
from dudo._game.game import Game
from dudo._match.match import Match
from dudo._match.results import MatchProgress
from dudo._match.seating import Seating, list_seatings, map_match
from dudo._solve.limits import Limits, check_limits, check_memory
from dudo._solve.setup import check_game

# With four or more players, a match is solved whole unasked only if the product of their dice is at most this.
_SMALL_MATCH = 32


def solve_match(
    game: Game,
    *,
    target: float | None = None,
    seconds: float | None = None,
    iterations: int | None = None,
    executor: Executor | None = None,
    whole: bool | None = None,
    memory: int | str | None = None,
    progress: bool | Callable[[MatchProgress], object] | None = False,
    resume: str | os.PathLike[str] | None = None,
) -> Match:
    """Solve every table of the match that starts with the round `game`, for every opener.

    It stops at the first limit that is met; with none given, `target=1e-4, seconds=60`. Every table gets a strategy
    and true figures however little time there is. Ctrl-C returns the best match so far.

    Args:
        target: With two players, half the width of the widest `win_bounds`. With more, the `largest_gain`.
        seconds: The time for this call, compiling left out. It is for all the rounds together.
        iterations: For each round. Without `seconds`, the result then repeats exactly, on any executor.
        executor: Any `concurrent.futures` executor, or a Dask client. By default rounds run here, on all cores.
        whole: False solves only the first table now, and others when they are asked for, each within the same
            limits, and with each player's share of the dice as their chance at the later tables. That is the default
            for a large match of four or more players, unless there is an executor.
        memory: The budget for each round that is being solved, in bytes or as text such as "2GB".
        progress: True for a progress bar, or a function. It gets an object with the `seconds` so far, how many of the
            `tables` are `solved`, the `gap` that the target applies to, and the first table's `bounds`.
        resume: A folder for checkpoints. A match that is already there is continued.
    """
    from dudo._match.run import solve_tables  # slow to import, and a look-up in a saved match does not need it

    limits, memory = check_request(game, target, seconds, iterations, memory, whole)
    if not isinstance(resume, str | os.PathLike | None):
        raise DudoError(f"resume must be the path of a folder for checkpoints, not {resume!r}")
    if whole is None:
        whole = game.seats <= 3 or executor is not None or math.prod(game.dice) <= _SMALL_MATCH
    starts = {Seating(game.dice, game.palifico)} | (list_seatings(game, game.seats) if whole else set())
    outcomes = map_match(game, starts, onward=whole)
    entries, summary = solve_tables(game, outcomes, limits, memory, executor, progress, resume)
    return Match(game, entries, summary, limits, memory, whole)


def check_request(
    game: Game,
    target: float | None,
    seconds: float | None,
    iterations: int | None,
    memory: int | str | None,
    whole: bool | None,
) -> tuple[Limits, int | None]:
    """Refuse bad arguments before any work, and return the limits, with their defaults, and the memory in bytes."""
    check_game(game)
    if whole not in (None, True, False):
        raise DudoError(f"whole must be True, False or None, not {whole!r}")
    if whole is not None and not whole and game.seats == 2:
        raise DudoError("a two-player match is always solved whole: its bounds rest on every later table")
    if game.palifico and game.dice[0] != 1:
        raise DudoError("a palifico round is opened by the player who has dropped to one die: list that player first")
    limits = check_limits(target, seconds, iterations, None, None)
    # A default budget is left to each worker, which knows its own machine.
    return limits, None if memory is None else check_memory(memory)
