"""One chart of when to call: every standing bid, against how many of one's own dice count for it."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dudo._advice.advisor import Advisor, spot_of
from dudo._export.move_table import SOLVED, VISIBLE, source_note
from dudo._export.move_table_grid import Grid, Row
from dudo._game.game import Game, bidding_of
from dudo._game.moves import CALL, Move
from dudo._game.notation import describe_dice
from dudo._game.odds import Floats, chance_true, matching_dice
from dudo._game.situation import Situation
from dudo._opponents.baselines import BASELINES
from dudo._policy.average_play import average_play, weigh_calls
from dudo._policy.solution import Solution

_ODDS = "odds"
_LEAST_CHANCE = 2e-5  # of rounds: a cell that solved play reaches less often is not solved well enough to show
_IN_DOUBT = 0.02, 0.95  # A bid whose chance is outside this range for every hand is not worth a solve.


class _Calls(NamedTuple):
    dice: int  # that the player who hears the bid has
    bid: Move
    chances: Floats  # [dice held for the bid]: of calling, or NaN if no hand holds that many
    statuses: np.ndarray  # [dice held]: "solved", "re-solved" or "odds"


def call_chart(advisor: Advisor, progress: Callable[[str], object] | None = None) -> Grid:
    """The mean of solved play where the advisor follows a solved round, and else its answer to each bid alone."""
    game, situation, rows = advisor.game, Situation.after(advisor.game, ()), []
    spot = spot_of(advisor, situation, cached=True)
    if spot.source == SOLVED:
        mean = "Each figure is the mean over all the ways in which play comes to that bid."
        return _grid(_solved_calls(advisor.solution), f"{source_note(advisor, situation, spot)} {mean}")
    for bid, (state, *_) in _states(game, 0).items():
        if progress:
            progress(f"after {bid}")
        is_true, calls, status = chance_true(game, 0, state), _calls_by_odds(game, 0, state), _ODDS
        if is_true.max() > _IN_DOUBT[0] and is_true.min() < _IN_DOUBT[1]:
            spot = spot_of(advisor, situation := Situation.after_last(game, [bid]), cached=True)
            calls, status = _by_held(game, 0, state, spot.probabilities[:, spot.moves.index(CALL)]), spot.source
        rows.append(_Calls(game.dice[0], bid, calls, np.full(len(calls), status)))
    return _grid(rows, f"{source_note(advisor, situation, spot)} It is for the first player that --dice names.")


def _solved_calls(solution: Solution) -> list[_Calls]:
    game, play, rows = solution.game, average_play(solution.strategy), []
    for dice in dict.fromkeys(game.dice):
        seat, weights = game.dice.index(dice), weigh_calls(game, play, dice)
        for bid, states in _states(game, seat).items():
            raises, calls = weights[:, states].sum(axis=1)
            solved = raises + calls > _LEAST_CHANCE
            shares = np.divide(calls, raises + calls, out=_calls_by_odds(game, seat, states[0]), where=solved)
            # The odds must not make a hand call more often than solved play does with fewer dice.
            shares = np.where(solved | np.isnan(shares), shares, np.fmin.accumulate(shares))
            rows.append(_Calls(dice, bid, shares, np.where(solved, SOLVED, _ODDS)))
    return rows


def _states(game: Game, seat: int) -> dict[Move, list[int]]:
    """For each bid that `seat` can face, by face: the state that remembers least, and those that count alike."""
    bidding, states = bidding_of(game), defaultdict[Move, list[int]](list)
    for state, standing in sorted(enumerate(bidding.standings), key=lambda each: (each[1].face, each[1])):
        if state and standing.mover == seat % len(bidding.raising.rights):
            alike = states[Move(standing.quantity, standing.face)]
            if not alike or bidding.count_row[state] == bidding.count_row[alike[0]]:
                alike.append(state)
    return states


def _calls_by_odds(game: Game, seat: int, state: int) -> Floats:
    return _by_held(game, seat, state, BASELINES[_ODDS](game, seat, state) == bidding_of(game).bids)


def _by_held(game: Game, seat: int, state: int, calls: np.ndarray) -> Floats:
    """`[dice held]`: the mean of `calls` `[hand]`. NaN where no hand holds that many."""
    held, prior, counts = matching_dice(game, seat, state), game.prior(seat), game.dice[seat] + 1
    dealt = np.bincount(held, prior, counts)
    return np.divide(np.bincount(held, prior * calls, counts), dealt, out=np.full(counts, np.nan), where=dealt > 0)


def _grid(chart: list[_Calls], note: str) -> Grid:
    """A group of rows for each face, and a column for each number of dice held."""
    counts, is_mixed = {each.dice for each in chart}, any((each.statuses != _ODDS).any() for each in chart)
    columns, rows = [f"hold {held}" for held in range(max(counts) + 1)], []
    records: list[list[object]] = [["dice", "bid", "held", "status", CALL]]
    for dice, bid, chances, statuses in chart:
        cells, shades = [""] * len(columns), np.zeros(len(columns))
        for held in np.flatnonzero(~np.isnan(chances)):
            mark, shades[held] = "*" if is_mixed and statuses[held] == _ODDS else "", chances[held]
            cells[held] = f"{mark}{100 * chances[held]:.0f}" if mark or chances[held] >= VISIBLE else ""
            records.append([dice, bid, held, statuses[held], chances[held]])
        whose = f", if you have {describe_dice(dice)}" if len(counts) > 1 else ""
        rows.append(Row(f"Bids on {bid.face}s{whose}", str(bid), cells, shades))
    legend = ["Percent of the time to call, by how many of your dice count for the bid, wild dice included."]
    if any("*" in cell for row in rows for cell in row.cells):
        legend.append("* By the odds alone, where the case is too rare or too clear to solve.")
    return Grid("When to call", [note], legend, "bid", columns, rows, records)
