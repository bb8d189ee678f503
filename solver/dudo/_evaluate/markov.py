"""Exact values of `markov` policies, however many histories they can play.

Histories that end in the same bidding state with the same seat to move have the same future, so their chances are
added up, deal by deal.
"""

from __future__ import annotations

import functools
import heapq
import math

import numpy as np

from dudo._evaluate.bounds import BoundedEvaluation
from dudo._evaluate.queries import Queries
from dudo._game.game import bidding_of
from dudo._opponents.checked import Bids

_MOST_NUMBERS = 50_000_000  # in memory; a larger game is walked history by history
_HISTORIES_KEPT = 8  # for each turn, to check that the policy plays alike after them


def suits_markov(queries: Queries, budget: int | None) -> bool:
    """Whether all policies are `markov`, and a chance for each deal at each turn fits the memory and the budget."""
    game = queries.game
    turns = len(bidding_of(game).standing) * game.seats
    deals = math.prod(len(game.hands(seat)) for seat in range(game.seats))
    fits = turns * deals <= _MOST_NUMBERS and turns <= (budget or turns)
    return fits and not queries.locks and all(policy.markov for policy in queries.policies)


class MarkovEvaluation(BoundedEvaluation):
    """The values alone, with no best response."""

    exact = True

    def __init__(self, queries: Queries) -> None:
        super().__init__(queries, ())
        game, bidding, seats = queries.game, bidding_of(queries.game), range(queries.game.seats)
        self._values = np.zeros(game.seats)
        # For each bidding state and seat to move: some histories that lead there, and `[hand, hand, ...]` of them all.
        turns: dict[tuple[int, int], tuple[list[Bids], np.ndarray]] = {}
        turns[0, 0] = [()], functools.reduce(np.multiply.outer, queries.ranges)
        waiting = [(0, 0)]
        while waiting:
            state, mover = turn = heapq.heappop(waiting)  # A bid always leads to a later state.
            (*alike, history), chances = turns.pop(turn)
            others = tuple(seat for seat in seats if seat != mover)
            play = queries.ask(history, state, reach := chances.sum(axis=others))
            for other in alike:
                queries.recheck.note(queries.policies[mover], other, state, reach, play)
            for move, shares in zip(play.moves, play.shares, strict=True):
                after, onward = (*history, bidding.moves[move]), chances * np.expand_dims(shares, others)
                if move >= bidding.bids:
                    self._values += np.tensordot(onward, game.showdown(after), game.seats)
                elif onward.any():
                    key = bidding.next_state.item(state, move), (mover + 1) % game.seats
                    if key not in turns:
                        heapq.heappush(waiting, key)
                    histories, earlier = turns.get(key, ([], 0.0))
                    turns[key] = [*histories[:_HISTORIES_KEPT], after], onward + earlier

    def value(self, seat: int) -> tuple[float, float]:
        return self._values.item(seat), self._values.item(seat)
