"""Exact evaluation: of a whole strategy by the engine, or of `markov` policies turn by turn."""

import functools
import heapq
import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from dudo._evaluate.bounds import BoundedEvaluation
from dudo._evaluate.queries import Queries, Visit
from dudo._game.game import bidding_of, trace
from dudo._game.odds import ending_values
from dudo._opponents.checked import Bids, Play
from dudo._policy.automaton import lock_automaton
from dudo._policy.strategy import Strategy, reach_of, trees_of
from dudo._policy.subgame_strategy import Givens
from dudo._policy.tree import NONE
from dudo._solve.givens import named_locks, subgame_to_measure

_MOST_NUMBERS = 50_000_000  # in memory; a larger game is walked history by history
_HISTORIES_KEPT = 8  # for each turn, to check that the policy plays alike after them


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


def suits_markov(queries: Queries, budget: int | None) -> bool:
    """Whether all policies are `markov`, and a chance for each deal at each turn fits the memory and the budget."""
    game = queries.game
    turns = len(bidding_of(game).standing) * game.seats
    deals = math.prod(len(game.hands(seat)) for seat in range(game.seats))
    fits = turns * deals <= _MOST_NUMBERS and turns <= (budget or turns)
    return fits and not queries.locks and all(policy.markov for policy in queries.policies)


class MarkovEvaluation(BoundedEvaluation):
    """The exact values of `markov` policies, however many histories they can play, with no best response.

    Histories that end in the same bidding state with the same seat to move have the same future, so their chances are
    added up, deal by deal.
    """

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
