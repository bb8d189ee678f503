"""The figures of the tablebase's rounds, and those of the two-player match that follow from them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from dudo._errors import DudoError
from dudo._evaluate.evaluate import evaluate_with
from dudo._game.game import Game
from dudo._game.rules import Rules
from dudo._match.proof import BinaryBounds, Bounds, Continuation, Proof, prove
from dudo._match.seating import FINISHED, Seating, list_outcomes
from dudo._match.values import MatchValues, RoundResult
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
    tables = {}
    for game in games:
        if progress:
            progress(f"{rules.name} {Seating(game.dice)}")
        solution = read_table(game, check=verify)
        if verify:
            _verify(solution)
        figures = solution.exploitability, solution.value, solution.bounds, solution.seconds
        tables[Seating(game.dice)] = TableFigures(rules.name, game.dice, *figures)
    match = _match_values(Game((MOST_DICE, MOST_DICE), rules), tables)
    return [
        table._replace(match_win=float(match.win[seating][0]), match_bounds=match.bounds[seating])
        if seating in match.win
        else table
        for seating, table in tables.items()
    ]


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


def _match_values(match: Game, tables: Mapping[Seating, TableFigures]) -> MatchValues:
    """Backward induction. Each round is won or lost, so the bounds on its value are bounds on a chance."""
    outcomes = {seating: list_outcomes(match, seating) for seating in tables}
    values = MatchValues({seating: ways for seating, (ways, _) in outcomes.items()})
    values.win[FINISHED] = np.ones(1)

    def measure(seating: Seating, continuation: Continuation) -> Proof:
        return prove(read_table(seating.game(match)).strategy, outcomes[seating][1], continuation)

    for seating in values.seatings:
        ways, outcome_at = outcomes[seating]
        if all(way.seating in values.win for way in ways):
            won = int(outcome_at[0, 0, -1])  # The opener's bid is called, and holds.
            chance, low, high = ((1 + value) / 2 for value in (tables[seating].value, *tables[seating].bounds))
            chances = np.where(np.arange(2) == won, chance, 1 - chance)
            values.rounds[seating] = RoundResult(chances, 0.0, 0, BinaryBounds(won, low, high))
            values.back_up(seating, measure)
    return values
