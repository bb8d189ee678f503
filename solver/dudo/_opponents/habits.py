"""The formulas behind a `Style`. They take many cases at once, since one at a time is mostly Python's overhead."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from dudo._game.game import Game, bidding_of, deal_of
from dudo._game.odds import Floats

_PULL = 1.5  # of each matching die above the average, on the wish to bid that face
_JUMP = 0.08  # the weight of a raise that is one higher than it need be
_OPENING_SPREAD = 1.3  # in dice, around one less than the fair count
_LEAST_STEP = 0.05


def considered_bids(game: Game, states: np.ndarray) -> tuple[np.ndarray, Floats]:
    """`[state, choice]` twice: the bids that come to mind, and a weight for each that does not depend on the dice.

    A state with fewer choices than the others is padded with weights of 0.
    """
    bidding, deal = bidding_of(game), deal_of(game, 0)
    legal = bidding.next_state[states] >= 0
    above_lowest = np.cumsum(legal.reshape(len(states), -1, game.faces), axis=1).reshape(legal.shape) - 1
    steps = _JUMP**above_lowest
    if (opening := states == 0).any():
        fair = (deal.matches @ deal.prior)[bidding.count_row[bidding.next_state[0]]] / game.dice[0]
        usual = np.maximum(fair * sum(game.dice) - 1, bidding.quantity - above_lowest[opening])
        steps[opening] = np.exp(-0.5 * ((bidding.quantity - usual) / _OPENING_SPREAD) ** 2)
    steps *= legal & (steps >= _LEAST_STEP)
    bids = np.argsort(steps == 0, axis=1, kind="stable")[:, : max(1, np.count_nonzero(steps, axis=1).max())]
    return bids, np.take_along_axis(steps, bids, axis=1)


def play_by_habits(
    game: Game, seat: int, habits: Floats, states: np.ndarray, bids: np.ndarray, steps: Floats, dtype: Any = np.float64
) -> np.ndarray:
    """`[case, choice, hand]`: the chance of each of the `bids`, and last that of the call.

    A case is a row of `habits` (bluffs, calls, stays), and of the `states` with their `considered_bids`.
    """
    bidding, deal = bidding_of(game), deal_of(game, seat)
    bluffs, calls, stays = habits.astype(dtype).T[..., None]
    cases, counts = np.arange(len(states)), np.arange(game.dice[seat] + 1)

    # Powers are slow, so they are taken for each number of matching dice and then spread over the hands.
    rows = bidding.count_row[bidding.next_state[states[:, None], bids]]
    missing = np.maximum(bidding.quantity[bids][..., None] - counts, 0)
    by_count = _at_least(game, seat)[rows[..., None], missing] * (steps > 0)[..., None]
    care = 8 / (1 + 4 * bluffs[..., None])  # those who seldom bluff also keep closer to their likeliest bid
    pull = _PULL ** (counts - (deal.matches @ deal.prior)[rows][..., None])
    appeal = steps[..., None] * (by_count**care + 1e-30) * pull
    places = deal.matches[rows] + len(counts) * np.arange(rows.size).reshape(*rows.shape, 1)
    chances, raises = by_count.astype(dtype).take(places), appeal.astype(dtype).take(places)

    can_raise = steps.any(axis=1, keepdims=True)
    raises /= np.where(can_raise, raises.sum(axis=1), 1)[:, None]
    blind = raises @ deal.prior.astype(dtype)
    raises *= 1 - bluffs[..., None]
    raises += (bluffs * blind)[..., None]

    is_same = (bids == bidding.standing[states, None] + game.faces) & (steps > 0) & (states[:, None] > 0)
    same = is_same.argmax(axis=1)
    stay = stays * _logistic(20 * (chances[cases, same] - 0.2)) * is_same.any(axis=1, keepdims=True)
    standing = own_chances(game, seat, states)
    call = _logistic(12 * (calls - standing.astype(dtype)) + 4 * (0.4 - chances.max(axis=1)))
    call = np.where(can_raise, call * ((standing < 1) & (states[:, None] > 0)), 1)
    raises *= ((1 - stay) * (1 - call))[:, None]
    raises[cases, same] += stay * (1 - call)
    return np.concatenate([raises, call[:, None]], axis=1)


def chances_of_move(game: Game, seat: int, habits: Floats, state: int, move: int) -> Floats:
    """`[row of habits, hand]`: the chance of a call or a bid. Any quantity counts as the usual one for its face."""
    bidding, states = bidding_of(game), np.full(len(habits), state)
    (bids,), (steps,) = considered_bids(game, states[:1])
    if is_bid := move < bidding.bids:
        others = bidding.face[bids] != bidding.face[move]
        steps = steps[others] / max(1.0, steps.sum() / game.faces)  # so that one face's add up to about 1
        bids, steps = np.append(move, bids[others]), np.append(1.0, steps)
    repeated = len(habits), 1
    play = play_by_habits(game, seat, habits, states, np.tile(bids, repeated), np.tile(steps, repeated))
    return play[:, 0 if is_bid else -1]


def own_chances(game: Game, seat: int, states: np.ndarray) -> Floats:
    """`[state, hand]`: the chance that each state's standing bid is true, from the seat's own dice alone."""
    bidding = bidding_of(game)
    rows = bidding.count_row[states]
    missing = bidding.quantity[bidding.standing[states], None] - deal_of(game, seat).matches[rows]
    return _at_least(game, seat)[rows[:, None], np.maximum(missing, 0)]


@lru_cache(maxsize=64)
def _at_least(game: Game, seat: int) -> Floats:
    """`[count row, k]`: the chance that the other seats' dice hold k matches or more."""
    deal, total = deal_of(game, seat), sum(game.dice)
    each = (deal.matches @ deal.prior / game.dice[seat]).round(12)[:, None]
    exactly = np.eye(1, total + 1).repeat(len(each), axis=0)
    for _ in range(total - game.dice[seat]):
        exactly = exactly * (1 - each) + np.roll(exactly, 1, axis=1) * each
    at_least = np.cumsum(exactly[:, ::-1], axis=1)[:, ::-1].clip(0, 1)
    at_least[:, 0] = 1
    return at_least


def _logistic(x: Floats) -> Floats:
    return 1 / (1 + np.exp(-x))
