"""What following a sheet wins from people, and what it gives away. Payoffs are a round's, averaged over the seats."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dudo._game.game import bidding_of, deal_of
from dudo._game.odds import Floats, ending_values
from dudo._sheet.sheet import Sheet
from dudo._sheet.trial import Trial, deal_hands

# These trade the wait against the figures: standard errors of about 0.003 and 0.01, and how tight the bound is.
_ROUNDS, _INFORMED_ROUNDS, _QUERIES = 120_000, 1680, 6000


class Estimate(NamedTuple):
    mean: float
    error: float  # standard
    rounds: int


class Results(NamedTuple):
    wins: Estimate  # from people, on other deals than the fit's
    keeps_dice: float  # the share of those rounds in which the reader loses no die
    others_keep_dice: float  # the same for the other players, on average
    exploitability: float = 0.0  # of every seat following the sheet
    is_exact: bool = False  # If not, `exploitability` is a proved lower bound.
    informed_wins: Estimate | None = None  # At a full table that bound is about zero, and this takes its place.


def measure(
    sheet: Sheet, rounds: int = _ROUNDS, queries: int = _QUERIES, progress: Callable[[str], object] | None = None
) -> Results:
    game, trial = sheet.game, Trial(sheet.game, rounds // sheet.game.seats, seed=1)
    payoffs, changes = trial.play(sheet)
    keeps, is_reader = changes >= 0, trial.reader[:, None] == np.arange(game.seats)
    results = Results(_estimate(payoffs, game.seats), keeps[is_reader].mean(), keeps[~is_reader].mean())
    if game.seats == 2 or bidding_of(game).count_histories() <= queries:
        from dudo._evaluate.evaluate import evaluate  # imports Numba

        report = evaluate(game, sheet, queries=queries, progress=progress)
        return results._replace(exploitability=report.exploitability_bounds[0], is_exact=report.exact)
    if progress:
        progress("playing against someone who knows the sheet")
    deals = deal_hands(game, min(rounds, _INFORMED_ROUNDS) // game.seats * game.seats, np.random.default_rng(2))
    won = [play_informed(sheet, number % game.seats, hands) for number, hands in enumerate(deals.T.tolist())]
    return results._replace(informed_wins=_estimate(np.array(won), game.seats))


def _estimate(payoffs: np.ndarray, seats: int) -> Estimate:
    """From the payoffs of rounds that take the seats in turn."""
    laps = payoffs.reshape(-1, seats).mean(axis=1)
    return Estimate(float(laps.mean()), float(laps.std(ddof=1)) / math.sqrt(len(laps)), payoffs.size)


def play_informed(sheet: Sheet, seat: int, hands: Sequence[int]) -> float:
    """One round's payoff to a `seat` that knows the sheet: it reads `hands` from bids, and looks one move ahead."""
    game, bidding = sheet.game, bidding_of(sheet.game)
    ranges = [deal_of(game, each).prior for each in range(game.seats)]
    following = (seat + 1) % game.seats

    def when_called(bidder: int, state: int, ranges: list[Floats]) -> float:
        return float(ending_values(game, bidder % game.seats, state, 0, seat, ranges)[hands[seat]])

    def best_move(state: int) -> int:
        bids, is_called = _raises_and_calls(sheet, following, state)
        callers = is_called * (ranges[following] / ranges[following].sum())  # [bid, hand]
        chances = callers.sum(axis=1)
        if not chances.all():
            return bids[chances.argmin()]  # a bid that is sure to pass
        worth = (1 - chances) / (game.seats - 1)  # If a bid passes, another player probably loses.
        for n, bid in enumerate(bids):
            called = [*ranges[:following], callers[n], *ranges[following + 1 :]]
            worth[n] += chances[n] * when_called(seat, bidding.next_state.item(state, bid), called)
        if state and when_called(seat - 1, state, ranges) >= worth.max(initial=-np.inf):
            return bidding.bids
        return bids[worth.argmax()]

    state = mover = 0
    while True:
        if mover == seat:
            move = best_move(state)
        else:
            moves = sheet.moves(mover, state)
            move = moves.item(hands[mover])
            ranges[mover] = ranges[mover] * (moves == move)
        if move == bidding.bids:
            return when_called(mover - 1, state, ranges)
        state, mover = bidding.next_state.item(state, move), (mover + 1) % game.seats


@lru_cache(maxsize=1024)
def _raises_and_calls(sheet: Sheet, following: int, state: int) -> tuple[list[int], np.ndarray]:
    """The lowest bid on each face, highest first; and `[bid, hand]`: whether the `following` seat calls it."""
    bidding, hands = bidding_of(sheet.game), len(sheet.game.hands(following))
    bids = [bidding.ids[bid] for bid in reversed(bidding.lowest_on_each_face(state))]
    answers = [sheet.moves(following, bidding.next_state.item(state, bid)) for bid in bids]
    return bids, np.reshape(answers, (len(bids), hands)) == bidding.bids
