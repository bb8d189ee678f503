"""Exact values and best responses against a strategy, from the engine."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from dudo._evaluate.leaks import Visit
from dudo._game.game import bidding_of, trace
from dudo._game.odds import ending_values
from dudo._opponents.checked import Bids, Play
from dudo._policy.strategy import Strategy
from dudo._policy.tree import padded
from dudo._solve.subgame import Subgame

if TYPE_CHECKING:
    from dudo._engine.best_response import BestResponder

Ids = tuple[int, ...]  # a history, as the ids of its bids


class ExactFigures:
    """The figures of a whole strategy, in which the low and the high bound are the same."""

    exact = True

    def __init__(self, strategy: Strategy, payoffs: np.ndarray | None) -> None:
        from dudo._engine.best_response import BestResponder  # Not at the top: bad input is refused without Numba.

        self.game, self._strategy, self._payoffs = strategy.game, strategy, payoffs
        self._responder = BestResponder(Subgame(strategy.game, payoffs), strategy._policies)
        self._responses: dict[int, float] = {}
        self.table, self.reach = strategy.table, strategy._reach

    def __reduce__(self) -> tuple[Any, ...]:
        return ExactFigures, (self._strategy, self._payoffs)  # A responder holds addresses, which do not travel.

    @cached_property
    def _values(self) -> list[float]:
        return [self._responder.twin().value(seat, False) for seat in range(self.game.seats)]

    def value(self, seat: int) -> tuple[float, float]:
        return self._values[seat], self._values[seat]

    def response(self, seat: int) -> tuple[float, float]:
        if seat not in self._responses:
            self._responses[seat] = self._responder.twin().value(seat, True)
        return self._responses[seat], self._responses[seat]

    def visits(self) -> Iterator[Visit]:
        ids = bidding_of(self.game).ids
        for history, table, chance in self._strategy.decisions():
            play = Play(tuple(ids[move] for move in table.moves), table.probabilities.T)
            yield history, chance, play, self.reach(history)[len(history) % self.game.seats]

    def move_values(
        self, history: Bids, reach: list[np.ndarray] | None = None, locks: Collection[Ids] = ()
    ) -> dict[int, np.ndarray]:
        """The counterfactual value `[hand]` of every legal move, with a best response after it.

        At the histories `locks`, the best response must play as the strategy does.
        """
        bids, state = trace(self.game, history)
        seat, reach = len(bids) % self.game.seats, reach or self.reach(history)
        own_locks = {lock for lock in locks if len(lock) % self.game.seats == seat}
        response = _Response(self._strategy, self._responder.twin(), self._payoffs, seat, own_locks)
        return {move: response.value(tuple(bids), state, move, reach) for move in bidding_of(self.game).legal(state)}


class _Response(NamedTuple):
    """One seat's best response from the middle of a round."""

    strategy: Strategy
    responder: BestResponder
    payoffs: np.ndarray | None
    seat: int
    locks: set[Ids]

    def value(self, bids: Ids, state: int, move: int, reach: list[np.ndarray]) -> np.ndarray:
        """`[hand]`: the counterfactual value once `move` is made after `bids`."""
        game, bidding, seat = self.strategy.game, bidding_of(self.strategy.game), self.seat
        if move >= bidding.bids:
            chance = math.prod(row.sum() for other, row in enumerate(reach) if other != seat)
            ending = (len(bids) - 1) % game.seats, state, move - bidding.bids
            return chance * ending_values(game, *ending, seat, reach, self.payoffs)
        bids, state = (*bids, move), bidding.next_state.item(state, move)
        if any(lock[: len(bids)] == bids for lock in self.locks):
            return self._value_before_lock(bids, state, reach)
        rows = np.zeros((game.seats, padded(max(map(len, reach)))))
        for row, part in zip(rows, reach, strict=True):
            row[: len(part)] = part
        nodes = [policy.locate(bids) for policy in self.strategy._policies]
        return self.responder.best_values(seat, nodes, rows, state, len(bids) % game.seats)[: len(reach[seat])]

    def _value_before_lock(self, bids: Ids, state: int, reach: list[np.ndarray]) -> np.ndarray:
        """The engine knows no locks from the middle of a round, so the turns that lead to one are taken here."""
        bidding, mover = bidding_of(self.strategy.game), len(bids) % len(reach)
        if mover == self.seat and bids not in self.locks:
            return np.max([self.value(bids, state, move, reach) for move in bidding.legal(state)], axis=0)
        table, total = self.strategy.table([bidding.moves[bid] for bid in bids]), np.zeros(len(reach[self.seat]))
        for move, shares in zip(table.moves, table.probabilities.T, strict=True):
            if mover == self.seat:
                total += shares * self.value(bids, state, bidding.ids[move], reach)
            elif (onward := reach[mover] * shares).any():
                total += self.value(bids, state, bidding.ids[move], [*reach[:mover], onward, *reach[mover + 1 :]])
        return total
