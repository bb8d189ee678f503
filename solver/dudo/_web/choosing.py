"""Which spots the offline page holds: those that rounds are likeliest to reach, best first."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from dudo._game.game import bidding_of, deal_of
from dudo._game.moves import Move
from dudo._game.odds import Floats
from dudo._opponents.style import STYLES, person_at
from dudo._policy.strategy import Strategy

LEAST_CHANCE = 1e-4  # that a round comes to a spot, for it to be worth solving
_STORED = 0.1  # the chance that a seat plays the stored strategy
_STATES_KEPT = 32
_STRAY = 0.005  # the share of turns at which someone makes any legal bid


def likeliest_histories(strategy: Strategy) -> Iterator[tuple[Move, ...]]:
    """The histories that rounds reach at least `LEAST_CHANCE` of the time, likeliest first.

    Each seat keeps one of the named styles all round, or else plays `strategy`.
    """
    game, bidding = strategy.game, bidding_of(strategy.game)
    shares = np.append(np.full(len(STYLES), (1 - _STORED) / len(STYLES)), _STORED)
    people = [person_at(game, style) for style in STYLES.values()]

    @lru_cache(maxsize=_STATES_KEPT)
    def habits(seat: int, state: int) -> Floats:
        """`[move id, style, hand]`: how often each style makes each move."""
        play = np.zeros((len(bidding.moves), len(people), len(game.hands(seat))), np.float32)
        for style, person in enumerate(people):
            moves, rows = person.rows(seat, state)
            play[moves, style] = rows
        return play

    # For each seat, [kind of player, hand]: the chance of being that player with that hand, and of bidding so.
    start = [np.outer(shares, deal_of(game, seat).prior) for seat in range(game.seats)]
    queue: list[tuple[float, tuple[Move, ...], int, list[Floats]]] = [(-1.0, (), 0, start)]
    while queue:
        priority, history, state, reach = heapq.heappop(queue)
        yield history
        seat, table = len(history) % game.seats, strategy.table(history)
        legal = np.flatnonzero(bidding.next_state[state] >= 0)
        stored = np.zeros((len(bidding.moves), 1, len(table.hands)), np.float32)
        stored[[bidding.ids[move] for move in table.moves], 0] = table.probabilities.T
        play = np.concatenate([habits(seat, state)[legal], stored[legal]], axis=1)
        onward = reach[seat] * ((1 - _STRAY) * play + _STRAY / max(len(legal), 1))
        chances = -priority * onward.sum(axis=(1, 2)) / reach[seat].sum()
        for place in np.flatnonzero(chances >= LEAST_CHANCE):
            bid, reaches = legal[place], [*reach[:seat], onward[place].copy(), *reach[seat + 1 :]]
            later = bidding.next_state.item(state, bid)
            heapq.heappush(queue, (-chances[place], (*history, bidding.moves[bid]), later, reaches))
