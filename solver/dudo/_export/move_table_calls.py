"""One chart of when to call: every standing bid, against how many of one's own dice count for it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dudo._advice.advisor import Advisor, spot_of
from dudo._export.move_table import SOLVED, VISIBLE, describe_opponents, describe_solution
from dudo._export.move_table_grid import Grid
from dudo._game.game import Game, bidding_of
from dudo._game.moves import CALL, Move
from dudo._game.notation import describe_dice
from dudo._game.odds import Floats, chance_true, matching_dice
from dudo._game.situation import Situation
from dudo._opponents.baselines import BASELINES
from dudo._policy.average_play import average_play, weigh_calls

_ODDS = "odds"
_LEAST_CHANCE = 2e-5  # of rounds: a cell that solved play reaches less often is not solved well enough to show
_IN_DOUBT = 0.02, 0.95  # A bid whose chance is outside this range for every hand is not worth a solve.


class CallRow(NamedTuple):
    dice: int  # that the player who hears the bid has
    bid: Move
    calls: Floats  # [dice held for the bid]: the chance of calling
    statuses: np.ndarray  # [dice held]: "solved", "re-solved" or "odds"


class CallChart(NamedTuple):
    rows: list[CallRow]  # by dice, then face, then quantity
    note: str


def call_chart(advisor: Advisor, progress: Callable[[str], object] | None = None) -> CallChart:
    """The mean of solved play where the advisor follows a solved round, and else its answer to each bid alone."""
    game = advisor.game
    if spot_of(advisor, cached=True).source == SOLVED:
        note = (
            f"{describe_solution(advisor)} Each figure is the mean over all the ways in which play comes to that bid; "
            "the earlier bids can change the answer."
        )
        return CallChart(_from_solved_play(advisor), note)
    rows = []
    for state in _states(game, 0):
        bid, chances = _standing(game, state), chance_true(game, 0, state)
        if progress:
            progress(f"after {bid}")
        calls, status = _calls_by_odds(game, 0, state), _ODDS
        if chances.max() > _IN_DOUBT[0] and chances.min() < _IN_DOUBT[1]:
            spot = spot_of(advisor, Situation.after_last(game, [bid]), cached=True)
            calls, status = _by_held(game, 0, state, spot.probabilities[:, spot.moves.index(CALL)]), spot.source
        rows.append(CallRow(game.dice[0], bid, calls, np.full(len(calls), status)))
    note = "Source: the odds alone. Nothing was solved."
    if any((row.statuses != _ODDS).any() for row in rows):
        note = (
            f"Source: the advisor against {describe_opponents(advisor, 0)}, for the first player that --dice names, "
            "who knows only the last bid. No proof covers this chart."
        )
    return CallChart(rows, note)


def _from_solved_play(advisor: Advisor) -> list[CallRow]:
    game, play, rows = advisor.game, average_play(advisor.solution.strategy), []
    standings = bidding_of(game).standings
    for dice in dict.fromkeys(game.dice):
        seat, weights = game.dice.index(dice), weigh_calls(game, play, dice)
        for state in _states(game, seat):
            bid, wild_is_off = _standing(game, state), standings[state].wild_is_off
            alike = [
                (each.quantity, each.face, each.wild_is_off) == (bid.quantity, bid.face, wild_is_off)
                for each in standings
            ]
            raises, calls = weights[:, alike].sum(axis=1)
            solved = raises + calls > _LEAST_CHANCE
            shares = np.divide(calls, raises + calls, out=_calls_by_odds(game, seat, state), where=solved)
            # The odds must not make a hand call more often than solved play does with fewer dice.
            shares = np.where(solved | np.isnan(shares), shares, np.fmin.accumulate(shares))
            rows.append(CallRow(dice, bid, shares, np.where(solved, SOLVED, _ODDS)))
    return rows


def _states(game: Game, seat: int) -> list[int]:
    """For each bid that `seat` can face, by face and then quantity: the state that remembers least besides."""
    bidding, first = bidding_of(game), {}
    for state, standing in sorted(enumerate(bidding.standings), key=lambda each: each[1]):
        if state and standing.mover == seat % len(bidding.raising.rights):
            first.setdefault((standing.face, standing.quantity), state)
    return [first[key] for key in sorted(first)]


def _standing(game: Game, state: int) -> Move:
    return bidding_of(game).moves[bidding_of(game).standing[state]]


def _calls_by_odds(game: Game, seat: int, state: int) -> Floats:
    return _by_held(game, seat, state, BASELINES[_ODDS](game, seat, state) == bidding_of(game).bids)


def _by_held(game: Game, seat: int, state: int, calls: np.ndarray) -> Floats:
    """`[dice held]`: the mean of `calls` `[hand]`. NaN where no hand holds that many."""
    held, prior, counts = matching_dice(game, seat, state), game.prior(seat), game.dice[seat] + 1
    dealt = np.bincount(held, prior, counts)
    return np.divide(np.bincount(held, prior * calls, counts), dealt, out=np.full(counts, np.nan), where=dealt > 0)


def call_grid(chart: CallChart) -> Grid:
    """A group of rows for each face, and a column for each number of dice held."""
    counts = {row.dice for row in chart.rows}
    shades, cells, groups = np.zeros((len(chart.rows), max(counts) + 1)), [], dict[str, list[int]]()
    is_mixed = any((row.statuses != _ODDS).any() for row in chart.rows)
    for number, (dice, bid, calls, statuses) in enumerate(chart.rows):
        shades[number, : dice + 1] = np.nan_to_num(calls)
        texts = [_percent(share, is_mixed and status == _ODDS) for share, status in zip(calls, statuses, strict=True)]
        cells.append(texts + [""] * (max(counts) - dice))
        whose = f", if you have {describe_dice(dice)}" if len(counts) > 1 else ""
        groups.setdefault(f"Bids on {bid.face}s{whose}", []).append(number)
    legend = ["Percent of the time to call, by how many of your dice count for the bid, wild dice included."]
    if any(text.startswith("*") for row in cells for text in row):
        legend.append("* By the odds alone, where the case is too rare or too clear to solve.")
    return Grid(
        heading="When to call",
        notes=[chart.note],
        legend=legend,
        corner="bid",
        labels=[str(row.bid) for row in chart.rows],
        groups=[(name, np.array(rows)) for name, rows in groups.items()],
        columns=[f"hold {held}" for held in range(max(counts) + 1)],
        cells=cells,
        shades=shades,
    )


def _percent(share: float, is_marked: bool) -> str:
    if np.isnan(share) or (share < VISIBLE and not is_marked):
        return ""
    return f"{'*' * bool(is_marked)}{100 * share:.0f}"


def call_records(chart: CallChart) -> list[list[object]]:
    """A header, and a row for each bid and number of dice held."""
    records: list[list[object]] = [["dice", "bid", "held", "status", CALL]]
    for dice, bid, calls, statuses in chart.rows:
        records += [[dice, bid, held, statuses[held], calls[held]] for held in np.flatnonzero(~np.isnan(calls))]
    return records
