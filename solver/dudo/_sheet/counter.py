"""What a player who knows the sheet can win from a table that follows it, where a best response is out of reach."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from dudo._game.game import bidding_of, deal_of
from dudo._game.odds import Floats, ending_values
from dudo._sheet.sheet import Sheet


def play_counter(sheet: Sheet, seat: int, hands: Sequence[int]) -> float:
    """One round's payoff to a `seat` that reads the others' `hands` from their bids, and looks one move ahead."""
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
