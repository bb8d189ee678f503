"""A subgame as the kernels see it: tables of hands, legal bids and payoffs. No kernel knows a rule by name."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from dudo._engine.jit.struct import Struct, aligned_empty
from dudo._game.game import Game, bidding_of, deal_of
from dudo._policy.automaton import Automaton, Model
from dudo._policy.tree import NONE, ROW_MULTIPLE, padded

_FACTS = np.dtype(
    [
        (name, np.int64)
        for name in ("seats", "faces", "count_rows", "dice", "bids", "lowest_is_best", "state", "seat", "modelled")
    ]
)


class GameTables(Struct):
    """Rows over hands are padded to `width[seat]` with hands that are never dealt.

    The arrays whose names start with `lock_` and `model_` are those of an `Automaton`, and empty if there is none.
    """

    def __init__(
        self,
        game: Game,
        dtype: Any,
        payoffs: np.ndarray,
        ranges: Sequence[np.ndarray],
        start: tuple[int, int],
        locks: Automaton,
        model: Model | None,
    ) -> None:
        """`start` is the bidding state and the seat to move."""
        bidding, seats = bidding_of(game), game.seats
        deals = [deal_of(game, seat) for seat in range(seats)]
        width = np.array([padded(len(deal.hands)) for deal in deals], np.int64)
        count_rows = len(deals[0].matches)

        def by_seat(rows: Sequence[np.ndarray], shape: tuple[int, ...], kind: Any) -> np.ndarray:
            array = aligned_empty((seats, *shape, width.max()), kind)
            array.fill(0)
            for target, source in zip(array, rows, strict=False):
                target[..., : source.shape[-1]] = source
            return array.reshape(-1, width.max())

        by_outcome = np.zeros((seats, seats, 2, payoffs.shape[2] + ROW_MULTIPLE), dtype)
        by_outcome[..., :-ROW_MULTIPLE] = payoffs.transpose(3, 0, 1, 2)
        # If a bidder is never worse off for more matching dice, the lowest of the called bids on a face is the best.
        lowest_is_best = all((np.diff(payoffs[seat, 0, :, seat]) >= 0).all() for seat in range(seats))
        facts = seats, game.faces, count_rows, sum(game.dice), bidding.bids, lowest_is_best, *start, model is not None
        fixed = model.automaton if model else Automaton(*(array[:0] for array in locks))
        holds = np.zeros((len(locks.row), width.max()), dtype)
        for node, rows in enumerate(locks.row):
            holds[node] = locks.weights[rows[rows != NONE]].any(axis=0)
        super().__init__(
            facts=np.array(facts, _FACTS),
            dice=np.array(game.dice, np.int64),
            hands=np.array([len(deal.hands) for deal in deals], np.int64),
            width=width,
            prior=by_seat(ranges, (), dtype),  # [seat, hand]
            matches=by_seat([deal.matches for deal in deals], (count_rows,), np.int32),  # [seat and count row, hand]
            payoffs=by_outcome.reshape(seats * seats * 2, -1),  # [seat and bidder and ending, surplus of dice]
            # [seat and bidder and ending]: the payoff if the dice cannot change it, as for most onlookers, or NaN
            fixed_payoff=np.where(np.ptp(payoffs, axis=2) == 0, payoffs[:, :, 0], np.nan).transpose(2, 0, 1).ravel(),
            quantity=bidding.quantity,  # [bid]
            next_state=bidding.next_state,  # [state, bid]
            standing=bidding.standing,  # [state]
            surplus=sum(game.dice) - bidding.quantity[bidding.standing],  # [state]: the surplus with no matching dice
            count_row=bidding.count_row,  # [state]
            endings=(bidding.standing != NONE).astype(np.int32) + bidding.may_exact,  # [state]: none, call, or both
            lock_next=locks.next,
            lock_row=locks.row,
            lock_weights=locks.weights.astype(dtype),
            lock_holds=holds,  # [lock node, hand]: 1 if the hand is locked there, and 0 if it is free
            lock_hands=holds.sum(axis=1).astype(np.int64),
            model_next=fixed.next,
            model_row=fixed.row,
            model_weights=fixed.weights.astype(dtype, copy=False),
            model_range=by_seat(model.ranges if model else (), (), dtype),  # [seat, hand]
            after_raise=_after_raise(payoffs, fixed) if model else np.empty((0, 0, 0)),
        )


class HasTables(Protocol):
    """A subgame, as far as the engine knows one."""

    def tables(self, dtype: Any) -> GameTables: ...


def _after_raise(payoffs: np.ndarray, model: Automaton) -> np.ndarray:
    """`[model node, raiser, seat]`: a rough payoff once a model raises past the end of a tree.

    Each later turn is a call with one chance, which is higher the likelier a call is already. A called bid is as
    likely to hold as to fall short.
    """
    seats, exactly, calls = len(payoffs), payoffs.shape[2] // 2, model.row[:, -2]
    called = np.zeros(len(calls))
    called[calls != NONE] = np.sqrt(model.weights[calls[calls != NONE]].mean(axis=1))
    turns_on = (np.arange(seats) - np.arange(seats)[:, None]) % seats
    last_bidder = (1 - called.clip(0, 0.7))[:, None, None] ** turns_on
    by_bidder = payoffs[:, 0, [exactly - 1, exactly + 1]].mean(axis=1)
    return np.ascontiguousarray(last_bidder / last_bidder.sum(axis=2, keepdims=True) @ by_bidder)
