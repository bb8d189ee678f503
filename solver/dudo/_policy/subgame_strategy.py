"""A strategy for a round with a given start, given ranges or locked decisions. Its histories stay whole."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from dudo._game.game import Game, bidding_of, hand_index, trace
from dudo._game.moves import Move
from dudo._policy.automaton import Bids, Decision
from dudo._policy.strategy import Strategy
from dudo._policy.table import Mix, Table
from dudo._policy.tree import NONE, PolicyTree


def free_hands(lock: Decision) -> np.ndarray:
    """`[hand]`: whether the lock leaves it free. Such a hand has a probability of zero for every move."""
    return np.asarray(~lock[1].any(axis=0))


def with_lock(lock: Decision, moves: Sequence[int], shares: np.ndarray) -> tuple[tuple[int, ...], np.ndarray]:
    """Move ids and their `shares` `[move, hand]`, with the locked hands' play in place of their own."""
    rows = np.zeros((max(*lock[0], *moves) + 1, shares.shape[1]))
    rows[list(moves)] = shares * free_hands(lock)
    rows[list(lock[0])] += lock[1]
    played = np.flatnonzero(rows.any(axis=1))
    return tuple(played.tolist()), rows[played]


def table_with_lock(game: Game, table: Table, lock: Decision | None) -> Table:
    """`with_lock` for a table, which stays as it is where there is no lock."""
    if lock is None:
        return table
    bidding = bidding_of(game)
    moves, shares = with_lock(lock, [bidding.ids[move] for move in table.moves], table.probabilities.T)
    return replace(table, moves=tuple(bidding.moves[move] for move in moves), probabilities=shares.T)


class Givens(NamedTuple):
    """What a solve was told to assume. Moves are ids, and histories count from the opening bid."""

    start: Bids
    ranges: tuple[np.ndarray, ...] | None  # for each seat [hand], summing to 1
    locks: Mapping[Bids, Decision]

    def lock_table(self, game: Game, bids: Bids) -> Table:
        """The locked hands alone."""
        (moves, shares), hands = self.locks[bids], game.hands(len(bids) % game.seats)
        rows = np.flatnonzero(~free_hands(self.locks[bids]))
        names = tuple(bidding_of(game).moves[move] for move in moves)
        return Table(tuple(hands[row] for row in rows), names, shares.T[rows])

    def locks_from_opening(self, game: Game) -> dict[Bids, Decision]:
        """The locks, and one more for each bid of the start, which every hand makes."""
        locks = dict(self.locks)
        for turn, bid in enumerate(self.start):
            locks[self.start[:turn]] = (bid,), np.ones((1, len(game.hands(turn % game.seats))))
        return locks

    def pack(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """A JSON-safe description, and the members of a file."""
        locks = [[list(bids), list(moves)] for bids, (moves, _) in self.locks.items()]
        arrays = {f"range{seat}": row for seat, row in enumerate(self.ranges or ())}
        arrays["locks"] = np.concatenate([[], *(shares.ravel() for _, shares in self.locks.values())])
        return {"start": list(self.start), "locks": locks}, arrays

    @classmethod
    def unpack(cls, game: Game, meta: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Givens:
        ranges = tuple(arrays[f"range{seat}"] for seat in range(game.seats)) if "range0" in arrays else None
        locks, numbers = {}, arrays["locks"]
        for bids, moves in meta["locks"]:
            shares, numbers = np.split(numbers, [len(moves) * len(game.hands(len(bids) % game.seats))])
            locks[tuple(bids)] = tuple(moves), shares.reshape(len(moves), -1)
        return cls(tuple(meta["start"]), ranges, locks)


class SubgameStrategy(Strategy):
    """Before the start, every hand makes the given bids. A lock holds even where the seat's own play never leads."""

    def __init__(self, game: Game, policies: Sequence[PolicyTree], givens: Givens) -> None:
        super().__init__(game, policies)
        self._givens = givens

    def table(self, history: Iterable[Move | str] | str = ()) -> Table:
        bids = tuple(trace(self.game, history)[0])
        table = super().table([bidding_of(self.game).moves[bid] for bid in bids])
        return table_with_lock(self.game, table, self._givens.locks.get(bids))

    def probabilities(self, hand: Sequence[int] | str, history: Iterable[Move | str] | str = ()) -> Mix:
        bids = [bidding_of(self.game).moves[bid] for bid in trace(self.game, history)[0]]
        table, row = self.table(bids), hand_index(self.game, len(bids) % self.game.seats, hand)
        return dict(zip(table.moves, table.probabilities[row].tolist(), strict=True))

    def locks_of(self, seat: int) -> dict[Bids, Decision]:
        return {bids: lock for bids, lock in self._givens.locks.items() if len(bids) % self.game.seats == seat}

    def _prior(self, seat: int) -> np.ndarray:
        return super()._prior(seat) if self._givens.ranges is None else self._givens.ranges[seat]


def strategy_of(game: Game, policies: Sequence[PolicyTree], givens: Givens | None) -> Strategy:
    """From policy trees that begin at the opening."""
    return Strategy(game, policies) if givens is None else SubgameStrategy(game, policies, givens)


def from_opening(
    policies: Sequence[PolicyTree], givens: Givens | None, seats: Sequence[int] | None = None
) -> tuple[PolicyTree, ...]:
    """Trees that begin after the given start, with its bids put in front. `seats` says whose they are."""
    if givens is None or not givens.start:
        return tuple(policies)
    bids, longer = np.array(givens.start, np.int32), []
    turns = np.arange(len(bids), dtype=np.int32)
    for seat, policy in zip(seats or range(len(policies)), policies, strict=True):
        own_row = np.where(turns % len(policies) == seat, len(policy.weights), NONE).astype(np.int32)
        longer.append(
            PolicyTree(
                first=np.append(turns, policy.first + len(bids)),
                row=np.append(own_row, policy.row),
                move=np.append(bids, policy.move),
                child=np.append(turns + 1, np.where(policy.child == NONE, policy.child, policy.child + len(bids))),
                mass=np.append(np.ones(len(bids)), policy.mass),
                weights=np.pad(policy.weights, ((0, 1), (0, 0)), constant_values=1),
            )
        )
    return tuple(longer)
