"""The chances of a showdown, given what each seat is believed to hold.

A bid is named by the bidding state after it, since which dice count for it can depend on the earlier bids.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dudo._game.game import Game, bidding_of, deal_of, hand_index, payoffs_of, wild_of

Floats = NDArray[np.float64]
# Weights over each seat's hands, at any scale. None, or a seat's weights being all zero, means a fair roll.
Beliefs = Sequence[Floats] | None


def matching_dice(game: Game, seat: int, state: int) -> NDArray[np.int32]:
    """``[hand]``: how many of `seat`'s dice count for the bid that stands in `state`."""
    matches: NDArray[np.int32] = deal_of(game, seat).matches[bidding_of(game).count_row[state]]
    return matches


def count_dice(game: Game, state: int, hands: Sequence[Sequence[int] | None]) -> int:
    """How many dice count for the bid that stands in `state`, in each seat's hand that is known."""
    rows = {seat: hand_index(game, seat, hand) for seat, hand in enumerate(hands) if hand}
    return sum(matching_dice(game, seat, state).item(row) for seat, row in rows.items())


def count_distribution(game: Game, *, row: int, beliefs: Beliefs = None, without_seat: int | None = None) -> Floats:
    """``[k]``: the chance that the seats but `without_seat` hold exactly k dice that count.

    `row` is a row of `Deal.matches`, as `Bidding.count_row` gives it for a state.
    """
    distribution = np.ones(1)
    for seat in range(game.seats):
        if seat == without_seat:
            continue
        deal = deal_of(game, seat)
        weights = beliefs[seat] if beliefs is not None and beliefs[seat].sum() > 0 else deal.prior
        own = np.bincount(deal.matches[row], weights, minlength=game.dice[seat] + 1)
        distribution = np.convolve(distribution, own / own.sum())
    return distribution


def chance_true(game: Game, seat: int, state: int, beliefs: Beliefs = None) -> Floats:
    """``[hand]``: the chance that the bid that stands in `state` holds, for each hand of `seat`."""
    total = sum(game.dice)
    holds = (np.arange(-total, total + 1) >= 0).astype(np.float64)
    bidding = bidding_of(game)
    proved = matching_dice(game, seat, state) >= bidding.quantity[bidding.standing[state]]
    return np.where(proved, 1.0, np.minimum(_expected(game, seat, state, beliefs, holds), 1.0))  # A sum may fall short.


def ending_values(
    game: Game,
    bidder: int,
    state: int,
    ending: int,
    seat: int,
    beliefs: Beliefs = None,
    payoffs: Floats | None = None,
) -> Floats:
    """``[hand]``: `seat`'s expected payoff when `bidder`'s bid, standing in `state`, meets a call (0) or exact (1)."""
    table = payoffs_of(game) if payoffs is None else payoffs
    return _expected(game, seat, state, beliefs, table[bidder, ending, :, seat])


def _expected(game: Game, seat: int, state: int, beliefs: Beliefs, by_surplus: Floats) -> Floats:
    bidding, total = bidding_of(game), sum(game.dice)
    others = count_distribution(game, row=bidding.count_row[state], beliefs=beliefs, without_seat=seat)
    by_count = by_surplus[total - bidding.quantity[bidding.standing[state]] :][: total + 1]
    by_own_count: Floats = np.correlate(by_count, others, mode="valid")
    return by_own_count[matching_dice(game, seat, state)]


def best_faces(game: Game, seat: int) -> tuple[np.ndarray, np.ndarray]:
    """`[hand]`: the ordinary face that most dice count for at the opening (the higher of equals), and how many do."""
    faces = np.array([face for face in range(game.faces, 0, -1) if face != wild_of(game)])
    matches = deal_of(game, seat).matches[faces - 1]
    return faces[matches.argmax(axis=0)], matches.max(axis=0)
