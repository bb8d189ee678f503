"""The figures of the tablebase's rounds, and those of the two-player match that follow from them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dudo._errors import DudoError
from dudo._evaluate.evaluate import evaluate_with
from dudo._game.game import Game
from dudo._game.rules import Rules
from dudo._match.seating import FINISHED, Seating, list_outcomes, map_match
from dudo._match.values import Bounds, Continuation, MatchValues, Proof, RoundResult, prove
from dudo._policy.solution import Solution
from dudo._storage.tablebase import (
    COVERAGE,
    MOST_DICE,
    covers,
    damaged,
    read_table,
    shipped_game,
    shipped_games,
    table_path,
)

_SAME_FIGURE = 1e-9  # Processors add up in different orders.


class TableFigures(NamedTuple):
    """What is proved of one table. Values and chances are the opener's."""

    rules: str
    dice: tuple[int, ...]
    exploitability: float
    value: float  # of the round, +1 for winning it and -1 for losing it, when both follow the table
    bounds: Bounds  # on its value under perfect play
    seconds: float  # that solving it took
    match_win: float | None = None  # when both follow the tables. None if the match has a round that is not covered.
    match_bounds: Bounds | None = None  # on that chance under perfect play


def list_tables(
    rules: Rules, verify: bool = False, progress: Callable[[str], object] | None = None
) -> list[TableFigures]:
    """The tables that the tablebase has for these rules. `verify` measures each again, and refuses one that differs."""
    games = [game for game in shipped_games(rules) if covers(game)]
    if not games:
        raise DudoError(f"the {rules.name} rules are not covered: {COVERAGE}. Solve them with `dudo match`")
    match, tables = Game((MOST_DICE, MOST_DICE), rules), {}
    values = MatchValues(map_match(match, [Seating(game.dice) for game in games], onward=False))
    for game in games:
        seating = Seating(game.dice)
        if progress:
            progress(f"{rules.name} {seating}")
        solution = read_table(game, check=verify)
        if verify:
            _verify(solution)
        figures = solution.exploitability, solution.value, solution.bounds, solution.seconds
        tables[seating] = TableFigures(rules.name, game.dice, *figures)
        won = int(list_outcomes(match, seating)[1][0, 0, -1])  # The opener's bid is called, and holds.
        values.rounds[seating] = RoundResult.of_binary(solution, won)

    def measure(seating: Seating, continuation: Continuation) -> Proof:
        return prove(read_table(seating.game(match)).strategy, list_outcomes(match, seating)[1], continuation)

    for seating in values.seatings:  # Backward induction, wherever every later round is covered too.
        if all(later == FINISHED or later in values.win for later, _ in values.outcomes[seating]):
            values.back_up(seating, measure)
            win, bounds = float(values.win[seating][0]), values.bounds[seating]
            tables[seating] = tables[seating]._replace(match_win=win, match_bounds=bounds)
    return list(tables.values())


def _verify(solution: Solution) -> None:
    report, shipped = evaluate_with(solution.game, solution.strategy, None), shipped_game(solution.game)
    stated, measured = ([*each.values, *each.gains, each.exploitability] for each in (solution, report))
    if not np.allclose(stated, measured, rtol=0, atol=_SAME_FIGURE):
        assert shipped is not None
        raise damaged(
            f"{table_path(shipped)} states the value {solution.value:+.9f} and the exploitability "
            f"{solution.exploitability:.9f}, but exact best responses give {report.value:+.9f} and "
            f"{report.exploitability:.9f}"
        )
