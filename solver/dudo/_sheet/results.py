"""What following a sheet wins from people, and what it gives away to a perfect opponent.

Payoffs are those of a lone round, averaged over the seats.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from dudo._game.game import bidding_of
from dudo._sheet.counter import play_counter
from dudo._sheet.fit import Progress
from dudo._sheet.perfect import Agreement, agreement, perfect_play
from dudo._sheet.sheet import Sheet
from dudo._sheet.trial import Trial, deal_hands

_ROUNDS, _COUNTER_ROUNDS = 120_000, 1680
_QUERIES = 6000


class Estimate(NamedTuple):
    mean: float
    error: float  # standard
    rounds: int


class Results(NamedTuple):
    wins: Estimate  # from people, on other deals than the fit's
    keeps_dice: float  # the share of those rounds in which the reader loses no die
    others_keep_dice: float  # the same for the other players, on average
    exploitability: float = 0.0  # of every seat following the sheet
    is_exact: bool = False  # If not, `exploitability` is a proved lower bound,
    counter_wins: Estimate | None = None  # and at a full table, where that is about zero, this takes its place.
    agreement: Agreement | None = None  # with the tablebase, if it has the game


def measure(sheet: Sheet, rounds: int = _ROUNDS, queries: int = _QUERIES, progress: Progress = None) -> Results:
    game, results = sheet.game, _against_people(sheet, rounds)
    if play := perfect_play(game):
        results = results._replace(agreement=agreement(sheet, play))
    if game.seats == 2 or bidding_of(game).count_histories() <= queries:
        from dudo._evaluate.evaluate import evaluate  # imports Numba

        report = evaluate(game, sheet, queries=queries, progress=progress)
        return results._replace(exploitability=report.exploitability_bounds[0], is_exact=report.exact)
    laps, won = min(rounds, _COUNTER_ROUNDS) // game.seats, []
    for number, hands in enumerate(deal_hands(game, laps * game.seats, np.random.default_rng(2)).T.tolist()):
        if progress:
            progress("playing against someone who knows the sheet")
        won.append(play_counter(sheet, number % game.seats, hands))
    return results._replace(counter_wins=_estimate(np.reshape(won, (laps, game.seats))))


def _against_people(sheet: Sheet, rounds: int) -> Results:
    seats = sheet.game.seats
    trial = Trial(sheet.game, rounds // seats, seed=1)
    payoffs, changes = trial.play(sheet)
    keeps, is_reader = changes >= 0, trial.reader[:, None] == np.arange(seats)
    return Results(_estimate(payoffs.reshape(-1, seats)), keeps[is_reader].mean(), keeps[~is_reader].mean())


def _estimate(payoffs: np.ndarray) -> Estimate:
    """From payoffs `[lap, seat]`."""
    laps = payoffs.mean(axis=1)
    return Estimate(float(laps.mean()), float(laps.std(ddof=1)) / math.sqrt(len(laps)), payoffs.size)
