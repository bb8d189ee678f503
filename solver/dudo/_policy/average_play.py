"""A strategy's play at each standing bid, added up over the ways in which the bidding comes there."""

from collections import defaultdict

import numpy as np

from dudo._game.game import Game, bidding_of, trace
from dudo._game.odds import Floats, matching_dice
from dudo._policy.strategy import Strategy

_LEAST_CHANCE = 1e-4  # Rarer histories are many, add little, and are the least well solved.

# By seat and bidding state, then by move id, `[hand]`: the chance that a round has that hand make that move there.
AveragePlay = dict[tuple[int, int], dict[int, Floats]]


def average_play(strategy: Strategy) -> AveragePlay:
    """What happens when every seat follows `strategy`. States that play hardly ever reaches are left out."""
    game, ids = strategy.game, bidding_of(strategy.game).ids
    play: AveragePlay = defaultdict(dict)
    for history, table, chance in strategy.decisions(_LEAST_CHANCE):
        seat = len(history) % game.seats
        made, reach = play[seat, trace(game, history)[1]], chance * strategy.ranges(history)[seat]
        for move, shares in zip(table.moves, np.transpose(table.probabilities), strict=True):
            made[ids[move]] = made.get(ids[move], 0.0) + reach * shares
    return dict(play)


def weigh_calls(game: Game, play: AveragePlay, dice: int) -> Floats:
    """`[is a call, state, dice held for the bid]`: how often the players who have this many `dice` answer so."""
    bidding = bidding_of(game)
    weights = np.zeros((2, len(bidding.standing), dice + 1))
    for (seat, state), moves in play.items():
        if state and game.dice[seat] == dice:
            for move, made in moves.items():
                weights[int(move == bidding.bids), state] += np.bincount(
                    matching_dice(game, seat, state), made, dice + 1
                )
    return weights
