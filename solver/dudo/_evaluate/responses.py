"""Exact values and best responses against a strategy, from the engine."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from dudo._evaluate.leaks import Visit
from dudo._game.game import bidding_of, trace
from dudo._game.odds import ending_values
from dudo._opponents.checked import Bids, Play
from dudo._policy.automaton import lock_automaton
from dudo._policy.strategy import Strategy, reach_of, trees_of
from dudo._policy.subgame_strategy import Givens
from dudo._policy.tree import NONE
from dudo._solve.givens import named_locks, subgame_to_measure


class ExactEvaluation:
    """Of a whole strategy, so that each low bound is also the high one. Best responses keep the locks of `givens`."""

    exact = True

    def __init__(self, strategy: Strategy, payoffs: np.ndarray | None = None, givens: Givens | None = None) -> None:
        from dudo._engine.best_response import BestResponder  # Not at the top: bad input is refused without Numba.

        self.game, self._strategy, self._payoffs, self._givens = strategy.game, strategy, payoffs, givens
        subgame = subgame_to_measure(self.game, payoffs, givens)
        self._responder = BestResponder(subgame, trees_of(strategy))
        self._lock_next = lock_automaton(self.game, subgame.locks).next
        self._responses: dict[int, float] = {}
        self.locks = named_locks(self.game, givens)
        self.table, self.reach = strategy.table, partial(reach_of, strategy)

    def __reduce__(self) -> tuple[Any, ...]:
        # A responder holds addresses, which mean nothing in another process.
        return ExactEvaluation, (self._strategy, self._payoffs, self._givens)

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

    def move_values(self, history: Bids, reach: list[np.ndarray] | None = None) -> dict[int, np.ndarray]:
        """The counterfactual value `[hand]` of every legal move, with a best response after it."""
        game, bidding, responder = self.game, bidding_of(self.game), self._responder.twin()
        bids, state = trace(game, history)
        seat, reach = len(bids) % game.seats, reach or self.reach(history)
        chance = math.prod(row.sum() for other, row in enumerate(reach) if other != seat)
        rows = np.array([np.pad(row, (0, responder.width - len(row))) for row in reach])
        values = {}
        for move in bidding.legal(state):
            if move >= bidding.bids:
                ending = (seat - 1) % game.seats, state, move - bidding.bids
                values[move] = chance * ending_values(game, *ending, seat, reach, self._payoffs)
            else:
                nodes = [tree.locate([*bids, move]) for tree in trees_of(self._strategy)]
                turn = bidding.next_state.item(state, move), (seat + 1) % game.seats
                best = responder.best_values(seat, nodes, rows, *turn, self._lock_node([*bids, move]))
                values[move] = best[: len(reach[seat])]
        return values

    def _lock_node(self, bids: Sequence[int]) -> int:
        """Where a history leads in the automaton of locks. NONE if no lock lies ahead."""
        node = 0 if self.locks else NONE
        for bid in bids:
            node = NONE if node == NONE else self._lock_next.item(node, bid)
        return node
